"""What a fleet has learned, and how a table of new rows changes that."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from surefoot._fleet.frames import Frame, Layout
from surefoot._fleet.settings import Settings
from surefoot._fleet.threads import Advance
from surefoot._forecasting import stamped
from surefoot._forecasting.forecaster import Forecaster
from surefoot._forecasting.levels import Levels
from surefoot._forecasting.stamped import Columns
from surefoot._forecasting.steps_ahead import StepsAhead, kept_levels
from surefoot._shared.arguments import reals
from surefoot._shared.arrays import Data, Floats
from surefoot._time.calendar import Calendar
from surefoot._time.keeper import Timekeeper
from surefoot._time.stamps import Integers
from surefoot._time.table import Id, Rows, Table
from surefoot._time.track import Track

#: Learning can be stopped after this many new rows, about a tenth of a second.
_PIECE_ROWS = 10_000


@dataclass
class State:
    settings: Settings
    #: That of the last frame.
    layout: Layout
    #: It has a track for each of the models.
    keeper: Timekeeper
    models: dict[Id, Forecaster] = field(default_factory=dict)
    levels: Levels = field(default_factory=Levels)

    @property
    def calendar(self) -> Calendar:
        assert self.keeper.calendar
        return self.keeper.calendar

    def read(
        self, frame: Data, name: str, *, has_target: bool = True
    ) -> tuple[Layout, Table, Levels]:
        """The target is the first column. Its marks go now, before any is merged or scored."""
        settings, levels, given = self.settings, self.levels.copy(), Frame(frame, name)
        marks = settings.options.get("missing_values")
        target = {settings.target_col: () if marks is None else reals(marks, "missing_values")}
        if has_target and settings.id_col not in (*given.columns, "unique_id", None):
            raise ValueError(
                f"frame lacks the id_col {settings.id_col!r}, and has {given.columns[:20]}; "
                "correct the name, or for one series leave id_col out"
            )

        def has_numbers(place: int) -> bool:
            return any(model._has_numbers(place) for model in self.models.values())

        def coded(column: str, cells: Any) -> Floats | None:
            if column not in settings.exog_cols:
                return None
            return levels.read(settings.exog_cols.index(column), column, cells, has_numbers)

        columns = (target if has_target else {}) | dict.fromkeys(settings.exog_cols, ())
        layout, table = given.read(settings.id_col, settings.time_col, columns, coded)
        return layout, table._replace(categories=tuple(levels.names)), levels

    def admit(self, layout: Layout, table: Table, levels: Levels) -> dict[Id, tuple[Track, Rows]]:
        """Check a table, and give what `learn` takes for each series. Nothing fails after this."""
        self.check_ids(table)
        keeper, steps = self.keeper.admit(table) if table.ids else (self.keeper, {})
        keeper, steps = keeper.with_zeros(steps)
        if keeper.calendar:
            stamped.check_dates(keeper.calendar, self.settings.holidays)
        self.keeper, self.levels = replace(keeper, tracks=self.keeper.tracks), levels
        # An empty frame tells no types, so results have those of the last one.
        self.layout = layout if table.ids else self.layout
        return {key: (keeper.tracks[key], rows) for key, rows in steps.items()}

    def learn(self, key: Id, work: tuple[Track, Rows], advance: Advance) -> list[Columns]:
        """Calls for different series may overlap."""
        (track, rows), model, parts = work, self.models.get(key), []
        if model is None or not model.n_seen_:
            season = stamped.season_on(self.calendar, self.settings.season, track, rows)
            model = self.settings.new_model(season)
        self._describe(model, track, rows.positions)
        passed = int(rows.positions.searchsorted(track.last, "right"))
        stops = [
            *range(passed + _PIECE_ROWS, len(rows.positions), _PIECE_ROWS),
            len(rows.positions),
        ]
        for start, stop in zip([0, *stops], stops, strict=False):
            if start < stop:
                piece = rows.take(slice(start, stop))
                track, steps = stamped.learn(
                    model._core, self.calendar, track, piece, self.keeper.absent
                )
                is_shown = steps.pop("is_shown")
                parts.append({name: column[is_shown] for name, column in steps.items()})
            self.models[key], self.keeper.tracks[key] = model, track
            advance(stop - start)
        return parts

    def forecast(
        self,
        key: Id,
        positions: Integers,
        exog: Floats,
        levels: Floats,
        *,
        cumulative: bool = False,
    ) -> StepsAhead:
        """`exog` has a row for each position."""
        model, track = self.models[key], self.keeper.tracks[key]
        self._describe(model, track, positions, is_ahead=True)
        slots = self.calendar.slots(positions, track.base + model._core.next_position())
        fine = kept_levels(model.confidence_level) if cumulative else levels
        ahead = stamped.forecast(model._core, slots, exog, fine, self.settings.horizon)
        return ahead.total(fine, levels, model.confidence_level) if cumulative else ahead

    def _describe(
        self, model: Forecaster, track: Track, positions: Integers, *, is_ahead: bool = False
    ) -> None:
        model._core.set_categories(self.levels.names)
        stamped.date(
            model._core, self.calendar, track, positions, self.settings.holidays, is_ahead=is_ahead
        )

    def instants(self, ids: list[Id], counts: list[int], positions: Integers) -> Integers:
        """The stamps of a result that has `counts[i]` rows of `ids[i]`."""
        shifts = np.repeat([self.keeper.tracks[key].shift for key in ids], counts)
        return self.calendar.instants(positions, shifts) if ids else positions

    def check_ids(self, table: Table) -> None:
        """Or 7 and "7" would be two series, in silence."""
        if self.models and table.ids:
            known, given = next(iter(self.models)), table.ids[0]
            if type(known) is not type(given):
                ids = [
                    "no ids" if key is None else f"ids such as {key!r}" for key in (known, given)
                ]
                raise TypeError(
                    f"the fleet has {ids[0]}, but the frame has {ids[1]} in "
                    f"{self.settings.id_col!r}; give that column the type that it had before"
                )
