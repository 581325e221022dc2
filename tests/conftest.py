import os
import shutil
import signal
import textwrap
from dataclasses import dataclass
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from mvreport.cli import main

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=25,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def root():
    return Path(__file__).parents[1]


@pytest.fixture(scope="session")
def originals():
    """The folder of the published tables that may not ship."""
    if not os.environ.get("MVREPORT_ORIGINALS"):
        pytest.skip("MVREPORT_ORIGINALS does not name the folder of the original data")
    return Path(os.environ["MVREPORT_ORIGINALS"]).resolve()


@pytest.fixture(autouse=True)
def outside_github_actions(monkeypatch):
    monkeypatch.delenv("GITHUB_ACTIONS", raising=False)
    monkeypatch.delenv("GITHUB_STEP_SUMMARY", raising=False)


@pytest.fixture
def ctrl_c():
    """A background job, as CI may be, inherits an ignored Ctrl-C and hands that on to its children."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, previous)


@pytest.fixture
def folder(tmp_path, monkeypatch, root):
    """An empty working folder, but for iris.csv and saratoga.csv."""
    for name in ("iris.csv", "saratoga.csv"):
        shutil.copy(root / "data" / name, tmp_path)
    monkeypatch.chdir(tmp_path)
    return tmp_path


@pytest.fixture
def write(folder):
    def write(name, text):
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(textwrap.dedent(text).lstrip("\n"), "utf-8")
        return path

    return write


@dataclass
class Run:
    status: int
    out: str
    err: str


@pytest.fixture
def command(folder, capsys):
    """Run `mvreport` with these arguments in the working folder."""

    def run(*arguments):
        try:
            status = main([str(each) for each in arguments])
        except SystemExit as stop:
            status = stop.code
        return Run(status, *capsys.readouterr())

    return run
