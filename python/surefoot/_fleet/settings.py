"""The arguments of a Fleet that decide its results, and what follows from them alone."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from surefoot._fleet.frames import Frame, Layout
from surefoot._forecasting.forecaster import Forecaster
from surefoot._shared.arguments import reals, seed_from, text
from surefoot._shared.arrays import Data
from surefoot._shared.trace import FIELDS
from surefoot._time.arguments import checked_absent, checked_freq
from surefoot._time.keeper import Timekeeper
from surefoot._time.table import Table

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

    def new_model(self, season: Any) -> Forecaster:
        return Forecaster(horizon=self.horizon, season=season, **self.options)

    def new_keeper(self) -> Timekeeper:
        return Timekeeper(self.freq, self.absent, self.duplicates)

    def read_history(self, frame: Data) -> tuple[Layout, Table]:
        """The target is the first column. Its marks go now, before any is merged or scored."""
        marks = self.options.get("missing_values")
        columns = {self.target_col: () if marks is None else reals(marks, "missing_values")}
        columns |= dict.fromkeys(self.exog_cols, ())
        given = Frame(frame, "frame")
        if self.id_col not in (*given.columns, "unique_id", None):
            raise ValueError(
                f"frame lacks the id_col {self.id_col!r}, and has {given.columns[:20]}; correct "
                "the name, or for one series leave id_col out"
            )
        return given.read(self.id_col, self.time_col, columns)

    def read_inputs(self, exog: Data) -> tuple[Layout, Table]:
        columns = dict.fromkeys(self.exog_cols, ())
        return Frame(exog, "exog").read(self.id_col, self.time_col, columns)
