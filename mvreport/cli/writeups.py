"""The commands `build` and `check`."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import Any

from mvreport.cli.messages import say, tell_problems
from mvreport.errors import MvreportError
from mvreport.reporting.writeups.batch import Batch, Job
from mvreport.reporting.writeups.build import write_job
from mvreport.reporting.writeups.check import check_job
from mvreport.reporting.writeups.outcome import Outcome, ReportOutcome


def run_writeups(command: str, arguments: dict[str, Any], debug: bool) -> int:
    finish: Callable[[Job], None] = check_job
    if command == "build":
        finish = partial(
            write_job, word=arguments.get("word", False), reference_doc=arguments.get("reference_doc")
        )
    batch = Batch(
        arguments["paths"],
        arguments.get("output"),
        _data_files(arguments.get("data", [])),
        dict(arguments.get("param", [])),
        arguments.get("templates"),
        arguments.get("strict", False),
    )

    def run(only: list[Path] | None = None) -> Outcome:
        return Outcome([_told(report, command, debug) for report in batch.run(finish, only)])

    if arguments.get("watch"):
        from mvreport.cli.watch import watch

        watch(batch, run)
    outcome = run()
    if any(problem.kind == "outdated" for problem in outcome.problems):
        say("If these changes are meant, run mvreport build and commit what it writes.")
    return outcome.status


def _data_files(given: list[str]) -> str | dict[str, str] | None:
    named = {
        name: path
        for name, _, path in (each.partition("=") for each in given)
        if name.isidentifier() and path
    }
    if len(given) == 1 and (not named or Path(given[0]).exists()):
        return given[0]
    if len(named) < len(given):
        raise MvreportError("With several data files, name the table that each replaces: --data NAME=FILE.")
    return named or None


def _told(report: ReportOutcome, command: str, debug: bool) -> ReportOutcome:
    if debug and report.error:
        raise report.error
    if command == "build" and report.files:
        say(f"{report.source} → {_abridged(report.files)}")
    elif not report.problems:
        say(f"{report.source} is up to date")
    tell_problems(report, lambda: report.document)
    return report


def _abridged(files: Iterable[Path]) -> str:
    first, *others = files
    return ", ".join([str(first), *(path.suffix for path in others)])
