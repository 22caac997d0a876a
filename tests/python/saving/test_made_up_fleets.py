"""The fuzzer's counterpart for a Fleet's archive, which only Python reads."""

import json
import tracemalloc
import zipfile
from pathlib import Path

import pytest

import surefoot

SAVED = Path(__file__).parents[2] / "saved"
ODD_VALUES = [None, -1, 10**9, 10**30, 1e300, "", [], {}]


def mutations(value):
    """Copies of some JSON, each with one part replaced or one item left out."""
    yield from ODD_VALUES
    if isinstance(value, dict):
        for key in value:
            yield from (value | {key: part} for part in mutations(value[key]))
    elif isinstance(value, list):
        for at, item in enumerate(value):
            yield value[:at] + value[at + 1 :]
            yield from ([*value[:at], part, *value[at + 1 :]] for part in mutations(item))


@pytest.mark.parametrize(
    ("folder", "member"),
    [("format-2", "fleet.json"), ("format-2", "0.json"), ("format-3", "fleet.json")],
)
def test_any_json_opens_or_is_refused_in_little_memory(folder, member, tmp_path):
    saved = SAVED / folder / "fleet.surefoot"
    with zipfile.ZipFile(saved) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}
    surefoot.load(saved)  # Its imports are not counted.
    path, refused = tmp_path / "fleet.surefoot", 0
    for changed in mutations(json.loads(members[member])):
        with zipfile.ZipFile(path, "w") as archive:
            for name, content in (members | {member: json.dumps(changed)}).items():
                archive.writestr(name, content)
        tracemalloc.start()
        try:
            surefoot.load(path)
        except ValueError:
            refused += 1
        finally:
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
        assert peak < 20e6, changed
    assert refused > 100
