"""What a fleet has learned, and how a table of new rows changes that."""

from dataclasses import dataclass, field, replace

import numpy as np

from surefoot._fleet.frames import Layout
from surefoot._fleet.settings import Settings
from surefoot._fleet.threads import Advance
from surefoot._forecasting import stamped
from surefoot._forecasting.forecaster import Forecaster
from surefoot._forecasting.stamped import Columns
from surefoot._shared.arrays import Floats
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

    @property
    def calendar(self) -> Calendar:
        assert self.keeper.calendar
        return self.keeper.calendar

    def admit(self, layout: Layout, table: Table) -> dict[Id, tuple[Track, Rows]]:
        """Check a table, and give what `learn` takes for each series. Nothing fails after this."""
        self.check_ids(table)
        keeper, steps = self.keeper.admit(table) if table.ids else (self.keeper, {})
        keeper, steps = keeper.with_zeros(steps)
        self.keeper = replace(keeper, tracks=self.keeper.tracks)
        # An empty frame tells no types, so results have those of the last one.
        self.layout = layout if table.ids else self.layout
        return {key: (keeper.tracks[key], rows) for key, rows in steps.items()}

    def learn(self, key: Id, work: tuple[Track, Rows], advance: Advance) -> list[Columns]:
        """Calls for different series may overlap."""
        (track, rows), model, parts = work, self.models.get(key), []
        if model is None or not model.n_seen_:
            season = stamped.season_on(self.calendar, self.settings.season, track, rows)
            model = self.settings.new_model(season)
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

    def forecast(self, key: Id, positions: Integers, exog: Floats, levels: Floats) -> Floats:
        """(positions, FORECAST_FIELDS and levels). `exog` has a row for each position."""
        core = self.models[key]._core
        slots = self.calendar.slots(positions, self.keeper.tracks[key].base + core.next_position())
        return stamped.forecast(core, slots, exog, levels, self.settings.horizon)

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
