"""What users stored with an earlier version still opens. The files in tests/stored are never rebuilt."""

import json
import shutil
from pathlib import Path

import pytest

import mvreport as mv
from mvreport.reporting.writers.record import FORMAT_VERSION
from mvreport.reporting.writeups import check

STORED = Path(__file__).parents[1] / "stored"


@pytest.fixture(params=range(1, FORMAT_VERSION + 1))
def stored(request, tmp_path):
    return shutil.copytree(STORED / f"v{request.param}", tmp_path / "stored")


def names_in(record, path=()):
    for key, value in record.items():
        yield (*path, key)
        if isinstance(value, dict):
            yield from names_in(value, (*path, key))


def test_a_later_version_finds_nothing_changed(stored, monkeypatch):
    monkeypatch.setattr(check, "__version__", "a later one, whose wording may differ")
    assert mv.check(stored).problems == []


def test_a_rebuild_keeps_every_name_in_the_json(stored):
    path = stored / "built/houses.json"
    before = json.loads(path.read_bytes())
    assert mv.build(stored).ok
    assert set(names_in(before)) <= set(names_in(json.loads(path.read_bytes())))
