import io
import sys
import time

import pytest

from mvreport import progress


class Screen(io.StringIO):
    terminal = True

    def isatty(self):
        return self.terminal


@pytest.fixture
def screen(monkeypatch):
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    monkeypatch.delenv("CI", raising=False)
    monkeypatch.setenv("TERM", "xterm")
    return Screen()


def test_long_work_is_named_on_a_terminal(screen, monkeypatch):
    monkeypatch.setattr(sys, "stderr", screen)
    with progress.stage("Outer"), progress.stage("Fitting [bold]"):
        for _ in range(600):
            if "Fitting" in screen.getvalue():
                break
            time.sleep(0.05)
    assert "Fitting [bold]" in screen.getvalue()


@pytest.mark.parametrize("where", ["pipe", "CI"])
def test_nothing_is_shown_elsewhere(screen, monkeypatch, where):
    monkeypatch.setattr(sys, "stderr", screen)
    screen.terminal = where == "CI"
    if where == "CI":
        monkeypatch.setenv("CI", "true")
    with progress.stage("Fitting"):
        time.sleep(0.4)
    assert screen.getvalue() == ""
