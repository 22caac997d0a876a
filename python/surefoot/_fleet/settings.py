"""The arguments of a Fleet that decide its results, and what follows from them alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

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
    id_col: str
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
        names = [text(getattr(self, name), name) for name in ("id_col", "time_col", "target_col")]
        if len({*names, *inputs}) < len(names) + len(inputs) or _RESERVED & {*names[:2]}:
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
        model = Forecaster(horizon=self.horizon, season=self.season, **options)
        model.update(0.0, np.zeros(len(inputs)) if inputs else None)  # It may refuse so many.
        return replace(
            self,
            horizon=model.horizon,
            season=model.season,
            freq=checked_freq(self.freq),
            absent=checked_absent(self.absent),
            exog_cols=inputs,
            options={name: getattr(model, name) for name in sorted(options)},
        )

    @property
    def holidays(self) -> str | None:
        return self.options.get("holidays")

    def new_model(self, season: Any) -> Forecaster:
        return Forecaster(horizon=self.horizon, season=season, **self.options)

    def new_keeper(self) -> Timekeeper:
        return Timekeeper(self.freq, self.absent, self.duplicates)
