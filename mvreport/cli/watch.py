"""Rebuilding write-ups as they, their data or the templates change."""

import time
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import NoReturn

from mvreport.cli.messages import complain, say
from mvreport.errors import MvreportError
from mvreport.reporting.theme import forget_themes
from mvreport.reporting.writeups.batch import Batch
from mvreport.reporting.writeups.outcome import Outcome

# Polling a report's few files is cheap, and also sees editors that save by renaming and network drives.
POLL_SECONDS = 0.05

Stamps = dict[Path, tuple[int, int] | None]


def watch(batch: Batch, run: Callable[[list[Path] | None], Outcome]) -> NoReturn:
    seen: dict[Path, Stamps] = {source: {} for source in batch.sources()}
    templates = _stamps(_template_files(batch))
    stale = list(seen)
    while True:
        if stale:
            # Stamped before the build, so that a save during it counts as a change.
            seen |= {source: _stamps([source, *seen.get(source, {})]) for source in stale}
            try:
                for report in run(stale).reports:
                    seen[report.source] = _stamps(report.inputs) | seen[report.source]
            except MvreportError as error:
                complain(str(error))
            say("Watching for changes. Ctrl-C stops.")
        time.sleep(POLL_SECONDS)
        if templates != (templates := _stamps(_template_files(batch))):
            forget_themes()
            seen = {}
        stale = [
            source
            for source in _sources(batch)
            if source not in seen or seen[source] != _stamps(seen[source])
        ]


def _sources(batch: Batch) -> list[Path]:
    try:
        return batch.sources()
    except MvreportError:  # an editor has removed the file for a moment
        return []


def _template_files(batch: Batch) -> Iterable[Path]:
    return [] if batch.templates is None else Path(batch.templates).rglob("*")


def _stamps(paths: Iterable[Path]) -> Stamps:
    return {path: _stamp(path) for path in paths}


def _stamp(path: Path) -> tuple[int, int] | None:
    try:
        status = path.stat()
    except OSError:
        return None
    return status.st_mtime_ns, status.st_size
