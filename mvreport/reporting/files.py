"""Writing outputs so that a failure leaves the previous ones whole."""

import os
import shutil
import signal
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from mvreport.errors import MvreportError
from mvreport.reporting.writers.markdown import linked_figures
from mvreport.text import visible

PathLike = str | os.PathLike[str]


def write_files(files: Mapping[Path, bytes], protected: Iterable[Path] = ()) -> None:
    """Write every file beside its target, then move them all into place, and drop outdated figures."""
    inputs = [path for path in protected if path.exists()]
    for path in files:
        _require_replaceable(path, inputs)
    outdated = [old for path in files for old in linked_figures(path) if old not in files]
    drafts: dict[Path, Path] = {}
    try:
        for path, content in files.items():
            target = path.resolve()
            with suppress(FileExistsError):  # writing into a file then fails, with a truer reason
                target.parent.mkdir(parents=True)
            draft = drafts[target] = target.with_name(f".mvreport-{os.getpid()}-{len(drafts)}.tmp")
            draft.write_bytes(content)
            if target.exists():
                shutil.copymode(target, draft)
        with _uninterrupted():
            for path, draft in drafts.items():
                draft.replace(path)
    except OSError as error:
        raise MvreportError(f"Cannot write {visible(str(path))}: {error.strerror}.") from error
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()
    for old in outdated:
        if not _is_among(old, inputs):
            old.unlink(missing_ok=True)
            with suppress(OSError):
                old.parent.rmdir()


def _is_among(path: Path, others: list[Path]) -> bool:
    return path.exists() and any(map(path.samefile, others))


def _require_replaceable(path: Path, inputs: list[Path]) -> None:
    if not path.exists():
        return
    if not path.is_file():
        cause = "is not an ordinary file"
    elif _is_among(path, inputs):
        cause = "is an input of this report"
    elif path.suffix == ".md" and path.read_bytes().removeprefix(b"\xef\xbb\xbf").startswith(b"---"):
        cause = "has front matter, so it is a source"
    else:
        return
    raise MvreportError(f"{visible(str(path))} {cause} and will not be overwritten. Choose another output.")


@contextmanager
def _uninterrupted() -> Iterator[None]:
    """Hold Ctrl-C back, so that a report is never half old and half new."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    held: list[int] = []
    previous = signal.signal(signal.SIGINT, lambda number, frame: held.append(number))
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, previous)
    if held:
        signal.raise_signal(signal.SIGINT)
