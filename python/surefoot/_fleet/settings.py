"""The arguments of a Fleet that decide its results, and what follows from them alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from surefoot._fleet.compiled import packed
from surefoot._forecasting.forecaster import Forecaster
from surefoot._shared.arguments import seed_from, text
from surefoot._shared.trace import FIELDS
from surefoot._time.arguments import checked_absent, checked_freq
from surefoot._time.keeper import Timekeeper

_MERGES = ("raise", "mean", "sum", "last")
#: Results have these columns beside the id and the time.
_RESERVED = {*FIELDS, "observed", "mean", "median", "naive", "cutoff", "step"}


@dataclass(frozen=True)
class Settings:
    """`Fleet` documents the fields. `options` are its `forecaster_options`."""

    horizon: int
    freq: str | int | None
    season: Any
    id_col: str | Sequence[str]
    time_col: str
    target_col: str
    exog_cols: Sequence[str]
    duplicates: str
    absent: str
    options: dict[str, Any]

    def checked(self) -> Self:
        """With each value in one spelling, so that equal settings compare equal."""
        inputs = (self.exog_cols,) if isinstance(self.exog_cols, str) else self.exog_cols
        inputs = tuple(text(name, "each of exog_cols") for name in inputs)
        several = isinstance(self.id_col, list | tuple) and self.id_col
        ids = tuple(text(name, "id_col") for name in several or [self.id_col])
        names = [*ids, text(self.time_col, "time_col"), text(self.target_col, "target_col")]
        if len({*names, *inputs}) < len(names) + len(inputs) or _RESERVED & {*names[:-1]}:
            raise ValueError(
                f"the columns {[*names, *inputs]} must all differ, and id_col and time_col must "
                f"be none of {sorted(_RESERVED)}, which the results have; rename one"
            )
        if text(self.duplicates, "duplicates") not in _MERGES:
            raise ValueError(f"duplicates is {self.duplicates!r}; pass one of {list(_MERGES)}")

        # One seed for all, so that a series' forecast depends on no other series.
        seed = self.options.get("random_state")
        options = self.options.copy()
        options["random_state"] = 0 if seed is None else seed_from(seed)
        model = replace(self, options=options).new_model(self.season)
        model.update(0.0, np.zeros(len(inputs)) if inputs else None)  # It may refuse so many.
        return replace(
            self,
            horizon=model.horizon,
            season=model.season,
            freq=checked_freq(self.freq),
            absent=checked_absent(self.absent),
            id_col=ids if len(ids) > 1 else ids[0],
            exog_cols=inputs,
            options={name: getattr(model, name) for name in sorted(options)},
        )

    @property
    def id_cols(self) -> tuple[str, ...]:
        return (self.id_col,) if isinstance(self.id_col, str) else tuple(self.id_col)

    @property
    def holidays(self) -> str | None:
        return self.options.get("holidays")

    def new_model(self, season: Any) -> Forecaster:
        """The one-step model is linear unless told otherwise, which takes a seventh of the room."""
        options: dict[str, Any] = {"hidden_layer_sizes": (), **self.options}
        return Forecaster(horizon=self.horizon, season=season, **options)

    def blank_model(self, season: Any) -> NDArray[Any]:
        """Packed, in an array of one."""
        return np.array([packed(self.new_model(season)._core._to_bytes())], object)

    def new_keeper(self) -> Timekeeper:
        return Timekeeper(self.freq, self.absent, self.duplicates)
