"""The Forecaster's arguments that are several options to the core, on their way there and back."""

from math import inf
from typing import Any

from surefoot._shared.arguments import Options, integer, reals
from surefoot._shared.marks import split_marks


def _is(value: Any, word: str) -> bool:
    return isinstance(value, str) and value == word


def season_options(season: Any) -> Options:
    expected = 'a whole number, a pair of them such as (24, 168), "auto" or None'
    cycles: list[int | None] = [None, None]
    if isinstance(season, tuple | list) and len(season) == 2:
        cycles = [integer(cycle, "season", expected) for cycle in season]
    elif season is not None and not _is(season, "auto"):
        cycles[0] = integer(season, "season", expected)
    return {"season": cycles[0], "long_season": cycles[1], "find_season": _is(season, "auto")}


def season_argument(options: Options) -> Any:
    if options["long_season"]:
        return options["season"], options["long_season"]
    return options["season"] or ("auto" if options["find_season"] else None)


def plain_season(season: Any) -> Any:
    return season_argument(season_options(season))


def range_options(limits: Any) -> Options:
    if limits is None or _is(limits, "auto"):
        return {"min_value": -inf if limits is None else None, "max_value": inf}
    if not isinstance(limits, tuple | list) or len(limits) != 2:
        raise TypeError(f'value_range must be (low, high), "auto" or None, got {limits!r}')
    ends = [
        open_end if end is None else end for end, open_end in zip(limits, (-inf, inf), strict=True)
    ]
    return dict(zip(("min_value", "max_value"), reals(ends, "value_range"), strict=True))


def range_argument(options: Options) -> Any:
    limits = options["min_value"], options["max_value"]
    return "auto" if limits[0] is None else None if limits == (-inf, inf) else limits


def exog_mark_options(marks: Any) -> Options:
    is_shared = _is(marks, "same")
    own = split_marks(None if is_shared else marks, "exog_missing_values").numbers
    return {"exog_shares_missing_values": is_shared, "exog_missing_values": own}


def exog_mark_argument(options: Options) -> Any:
    return (
        "same" if options["exog_shares_missing_values"] else options["exog_missing_values"] or None
    )
