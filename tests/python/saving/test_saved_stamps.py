"""A model of an older release goes on from the stamps that it had learned."""

import numpy as np
import pytest

import surefoot
from saved.make_files import HERE, open_file
from saved.make_stamped import LEARNED, rows, run

FILES = sorted(HERE.glob("stamped-*/*"))


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_it_goes_on_from_its_last_stamp(path, tmp_path):
    model, name = open_file(path), path.stem.split("-")[1]
    y = rows(name)
    if isinstance(model, surefoot.Forecaster) and name in ("hours", "months", "numbers"):
        assert list(model.forecast().index) == list(y.index[LEARNED : LEARNED + 3])
    model.save(tmp_path / "again")
    model = surefoot.load(tmp_path / "again")
    overlap = 0 if name in ("numbers", "shop") else 5  # Those two count rows as steps.
    found = run(model, y.iloc[LEARNED - overlap :]).prediction
    assert np.abs(found[overlap:] - y.to_numpy()[LEARNED:]).mean() < 0.15
    if isinstance(model, surefoot.KalmanMLPRegressor):
        assert np.isnan(found[:overlap]).all()
    else:
        assert model.n_seen_ == 200


def test_a_fleet_of_the_first_archive_has_gaps_and_learns_corrections():
    fleet = surefoot.load(HERE / "histories-2" / "fleet_sales.surefoot")
    assert (fleet.absent, fleet.absent_) == ("gap", "gap")
    last = fleet[0].history()["y"].tail(3).rename_axis("ds").reset_index().assign(unique_id=0)
    assert not len(fleet.run(last))
    assert len(fleet.run(last.assign(y=last["y"] + [0, 9, 0]))) == 1
    assert fleet[0].history()["y"].iloc[-2] == last["y"][1] + 9
