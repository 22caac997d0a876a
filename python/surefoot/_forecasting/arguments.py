"""The Forecaster's arguments, and their way to the core's options."""

from collections.abc import Sequence
from dataclasses import KW_ONLY
from math import inf
from typing import Annotated, Any, Literal

from surefoot._shared import marks
from surefoot._shared.arguments import integer, reals
from surefoot._shared.marks import split_marks
from surefoot._shared.options import (
    Arguments,
    MissingValues,
    Options,
    RandomSource,
    Translation,
    lists_arguments,
)


def _is(value: Any, word: str) -> bool:
    return isinstance(value, str) and value == word


def _season_options(season: Any) -> Options:
    expected = 'a whole number, a pair of them such as (24, 168), "auto" or None'
    cycles: list[int | None] = [None, None]
    if isinstance(season, tuple | list) and len(season) == 2:
        cycles = [integer(cycle, "season", expected) for cycle in season]
    elif season is not None and not _is(season, "auto"):
        cycles[0] = integer(season, "season", expected)
    return {"season": cycles[0], "long_season": cycles[1], "find_season": _is(season, "auto")}


def _season_argument(options: Options) -> Any:
    if options["long_season"]:
        return options["season"], options["long_season"]
    return options["season"] or ("auto" if options["find_season"] else None)


def plain_season(season: Any) -> Any:
    return _season_argument(_season_options(season))


def _range_options(limits: Any) -> Options:
    if limits is None or _is(limits, "auto"):
        return {"min_value": -inf if limits is None else None, "max_value": inf}
    if not isinstance(limits, tuple | list) or len(limits) != 2:
        raise TypeError(f'value_range must be (low, high), "auto" or None, got {limits!r}')
    ends = [
        open_end if end is None else end for end, open_end in zip(limits, (-inf, inf), strict=True)
    ]
    return dict(zip(("min_value", "max_value"), reals(ends, "value_range"), strict=True))


def _range_argument(options: Options) -> Any:
    limits = options["min_value"], options["max_value"]
    return "auto" if limits[0] is None else None if limits == (-inf, inf) else limits


_EXOG_MARKS = Translation(
    lambda marks: {
        "exog_shares_missing_values": _is(marks, "same"),
        "exog_missing_values": ()
        if _is(marks, "same")
        else split_marks(marks, "exog_missing_values").numbers,
    },
    lambda options: (
        "same" if options["exog_shares_missing_values"] else options["exog_missing_values"] or None
    ),
)
_SEASON = Translation(_season_options, _season_argument)
_RANGE = Translation(_range_options, _range_argument)


@lists_arguments
class ForecasterArguments(Arguments):
    lags: int = 8
    _: KW_ONLY
    season: Annotated[int | tuple[int, int] | Literal["auto"] | None, _SEASON] = "auto"
    horizon: int = 1
    window: int | Literal["auto"] = "auto"
    holidays: str | None = None
    freq: str | int | None = None
    absent: Literal["auto", "gap", "zero"] = "auto"
    confidence_level: float = 0.9
    missing_values: MissingValues = None
    exog_missing_values: Annotated[marks.MissingValues, _EXOG_MARKS] = "same"
    value_range: Annotated[tuple[float | None, float | None] | Literal["auto"] | None, _RANGE] = (
        "auto"
    )
    max_burst: int = 1
    outlier_threshold: float = 6.0
    dof: float = 4.0
    hidden_layer_sizes: Sequence[int] = (8,)
    random_state: RandomSource = None
