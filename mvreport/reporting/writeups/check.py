"""Checking that the built files are still what their write-up and data give."""

import json
from collections.abc import Iterator, Mapping
from itertools import groupby
from pathlib import Path
from typing import Any

from mvreport import __version__
from mvreport.errors import MvreportError, checked_call
from mvreport.exhibits.formats import counted
from mvreport.reporting.files import PathLike
from mvreport.reporting.mistakes import place_in
from mvreport.reporting.writers.markdown import markdown_text
from mvreport.reporting.writers.record import FORMAT_VERSION, record_of
from mvreport.reporting.writeups.batch import Batch, Job
from mvreport.reporting.writeups.differences import changes, first_text_change
from mvreport.reporting.writeups.fingerprints import fingerprint, input_fingerprints, seal_of
from mvreport.reporting.writeups.outcome import Outcome, Problem
from mvreport.text import visible

CHANGES_A_TABLE = 3
CHANGES_A_RESULT = 9


@checked_call
def check(
    *paths: PathLike,
    output: PathLike | None = None,
    data: PathLike | Mapping[str, PathLike] | None = None,
    params: Mapping[str, object] | None = None,
    templates: PathLike | None = None,
    strict: bool = False,
) -> Outcome:
    """Rebuild write-ups in memory and compare them with the files that `build` wrote with these options.

    Nothing is written. What moved is in the outcome's `problems`.
    """
    return Outcome(
        list(Batch(paths, output, data, params or {}, templates, strict).run(check_job))
    ).without_mistakes()


def check_job(job: Job) -> None:
    if job.single_file:
        raise MvreportError("check compares the folder that build wrote, so its output cannot be one file.")
    place = place_in(job.outcome.source)
    job.outcome.files = [job.target.with_suffix(each) for each in (".html", ".md", ".json")]
    job.outcome.problems += [Problem("outdated", place, visible(fault)) for fault in _faults(job)]


def _faults(job: Job) -> Iterator[str]:
    name = place_in(job.target)
    if not job.target.is_file():
        yield f"{name} is missing."
        return
    try:
        old = json.loads(job.target.read_bytes())
        if old["format_version"] > FORMAT_VERSION:
            raise MvreportError(f"{name} was built by a newer mvreport. Upgrade to check it.")
        intact = old["seal"] == seal_of(old)
    except (ValueError, KeyError, TypeError):
        intact = False
    if not intact:
        yield f"{name} was edited after it was built."
        return
    new = record_of(job.document)
    faults = [*_changed_inputs(old, job), *_moved_numbers(old, new)]
    damaged = list(_damaged_outputs(old, job.target.parent))
    yield from faults + damaged
    # Another version of mvreport may word the same results differently.
    if not damaged and old["provenance"]["versions"]["mvreport"] == __version__:
        path = job.target.with_suffix(".md")
        if change := first_text_change(path.read_text("utf-8"), markdown_text(job.document, job.theme, path)):
            yield f"The text changed, first at {change}"


def _changed_inputs(old: dict[str, Any], job: Job) -> Iterator[str]:
    before, now = old["inputs"], input_fingerprints(job.outcome.inputs)
    was_read, is_read = ({entry["name"] for entry in entries} for entries in (before, now))
    for entry in now:
        if entry not in before:
            state = "has changed" if entry["name"] in was_read else "is new"
            yield f"{entry['name']} {state} since the build."
    for name in sorted(was_read - is_read):
        yield f"{name} is no longer used."


def _damaged_outputs(old: dict[str, Any], folder: Path) -> Iterator[str]:
    for name, digest in old["outputs"].items():
        path = folder / name
        if not path.is_file():
            yield f"{place_in(path)} is missing."
        elif fingerprint(path.read_bytes()) != digest:
            yield f"{place_in(path)} was edited after it was built."


def _moved_numbers(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    parameters = changes(old["provenance"]["parameters"], new["provenance"]["parameters"])
    yield from (f"parameter {' '.join(change.path)} {change.text}" for change in parameters)
    for name, result in new["results"].items():
        if name in old["results"]:
            yield from (f"{name}: {line}" for line in _result_changes(old["results"][name], result))
    yield from (f"{' '.join(change.path)}: {change.text}" for change in changes(old["values"], new["values"]))


def _result_changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    found = list(changes(old, new))
    tables = groupby(found, lambda change: change.path[: max(1, len(change.path) - 2)])
    shown = [change for _, group in tables for change in list(group)[:CHANGES_A_TABLE]][:CHANGES_A_RESULT]
    for change in shown:
        # Within a result these tables are the obvious ones, and their rows and columns say enough.
        path = change.path[1:] if change.path[0] in ("coefficients", "statistics", "origin") else change.path
        yield " ".join([*(part for part in path or change.path if part != "value"), change.text])
    if len(found) > len(shown):
        yield f"{counted(len(found) - len(shown), 'more value')} moved."
