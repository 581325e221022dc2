"""A status line for work that takes long, on a terminal only."""

import os
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from mvreport.text import visible

QUIET_SECONDS = 2.0
_stages: list[str] = []


@contextmanager
def stage(doing: str) -> Iterator[None]:
    """Name a piece of work, as a `with` block or a decorator. The innermost name is the one shown."""
    watcher, done = None, threading.Event()
    if not _stages and sys.stderr is not None and sys.stderr.isatty() and not os.environ.get("CI"):
        watcher = threading.Thread(target=_watch, args=(done,), daemon=True)
        watcher.start()
    _stages.append(doing)
    try:
        yield
    finally:
        done.set()
        if watcher:
            watcher.join()
        _stages.pop()


def _watch(done: threading.Event) -> None:
    started = time.monotonic()
    if done.wait(QUIET_SECONDS):
        return
    from rich.console import Console
    from rich.text import Text

    with Console(stderr=True).status("") as status:
        while not done.wait(0.1):
            status.update(Text(f"{visible(''.join(_stages[-1:]))} ({time.monotonic() - started:.0f} s)"))
