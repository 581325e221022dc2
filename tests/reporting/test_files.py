import errno
import os
import signal
from pathlib import Path

import pytest

import mvreport as mv
from mvreport.reporting.files import write_files


@pytest.fixture
def old(tmp_path):
    paths = [tmp_path / "r.html", tmp_path / "r.json"]
    for path in paths:
        path.write_bytes(b"old")
    return paths


def contents(folder):
    return [path.read_bytes() for path in sorted(folder.iterdir())]


@pytest.mark.parametrize(
    ("fault", "raised"),
    [
        (OSError(errno.ENOSPC, "No space left on device"), mv.MvreportError),
        (KeyboardInterrupt(), KeyboardInterrupt),
    ],
)
def test_a_fault_while_writing_leaves_the_previous_report(old, tmp_path, monkeypatch, fault, raised):
    write_bytes = Path.write_bytes

    def fail_on_the_second(path, content):
        write_bytes(path, content[:2])
        if content == b"second":
            raise fault

    monkeypatch.setattr(Path, "write_bytes", fail_on_the_second)
    with pytest.raises(raised):
        write_files(dict(zip(old, [b"first", b"second"], strict=True)))
    assert contents(tmp_path) == [b"old", b"old"]


def test_ctrl_c_waits_until_all_files_are_in_place(old, tmp_path, monkeypatch, ctrl_c):
    def interrupted_move(path, target):
        os.rename(path, target)  # noqa: PTH104
        signal.raise_signal(signal.SIGINT)

    monkeypatch.setattr(Path, "replace", interrupted_move)
    with pytest.raises(KeyboardInterrupt):
        write_files(dict.fromkeys(old, b"new"))
    assert contents(tmp_path) == [b"new", b"new"]


def test_a_private_report_stays_private(old):
    old[0].chmod(0o600)
    write_files({old[0]: b"new"})
    assert old[0].stat().st_mode & 0o777 == 0o600


def test_a_link_is_written_through(old, tmp_path):
    link = tmp_path / "link.html"
    link.symlink_to(old[0])
    write_files({link: b"new"})
    assert link.is_symlink()
    assert old[0].read_bytes() == b"new"
