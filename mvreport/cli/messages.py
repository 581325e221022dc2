"""What the command says about its work, on a terminal and to GitHub Actions."""

import os
import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, TextIO

from mvreport.text import visible

if TYPE_CHECKING:
    from mvreport.reporting.document import Document
    from mvreport.reporting.writeups.outcome import ReportOutcome


def on_github() -> bool:
    return os.environ.get("GITHUB_ACTIONS") == "true"


def say(text: str, stream: TextIO | None = None) -> None:
    """Print text that may hold a user's labels, which must not be taken for a CI runner's commands."""
    lines = "\n".join(map(visible, text.split("\n")))
    inert = re.sub(r"(?m)(^[^\S\n]*:)(?=:)|(##)(?=(?:vso)?\[|teamcity\[)", "\\1\\2\u200b", lines)
    print(inert, file=stream or sys.stdout, flush=True)


def complain(message: str, file: str | None = None, line: int | None = None) -> None:
    place = ":".join(str(part) for part in (file, line) if part) or "mvreport"
    say(f"{place}: {message}", sys.stderr)
    if on_github():
        where = {"file": file, "line": line, "title": "mvreport"}
        properties = ",".join(
            f"{name}={_escaped(str(value), ':,')}" for name, value in where.items() if value
        )
        print(f"::error {properties}::{_escaped(message)}", flush=True)


def _escaped(text: str, also: str = "") -> str:
    return re.sub(f"[%\r\n{also}]", lambda found: f"%{ord(found[0]):02X}", text)


def tell_problems(report: "ReportOutcome", document: Callable[[], "Document | None"]) -> None:
    """Print a report's problems. Under GitHub Actions, also add them and its findings to the step summary."""
    for problem in report.problems:
        complain(problem.message, problem.place.file, problem.place.line)
    if on_github() and (path := os.environ.get("GITHUB_STEP_SUMMARY")):
        from mvreport.reporting.writeups.step_summary import step_summary

        with Path(path).open("a", encoding="utf-8") as summary:
            summary.write(step_summary(report, document()))
