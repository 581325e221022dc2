"""What building or checking came to."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from mvreport.analysis.result import Result
from mvreport.errors import MvreportError, quoted
from mvreport.reporting.document import Document, Place


@dataclass(frozen=True)
class Problem:
    kind: Literal["mistake", "claim", "check", "outdated"]
    place: Place
    message: str

    def __str__(self) -> str:
        return f"{self.place}: {self.message}"


def failed_checks(results: Mapping[str, Result], place: Place) -> Iterator[Problem]:
    for name, result in results.items():
        for check in result.failed_checks():
            yield Problem("check", place, f"{name} fails the model check {quoted(check)}.")


@dataclass
class ReportOutcome:
    source: Path
    files: list[Path] = field(default_factory=list)
    """Those written, or those checked, without their figures."""
    problems: list[Problem] = field(default_factory=list)
    document: Document | None = field(default=None, repr=False)
    inputs: list[Path] = field(default_factory=list, repr=False)
    error: Exception | None = field(default=None, repr=False)


@dataclass(frozen=True)
class Outcome:
    reports: list[ReportOutcome]

    @property
    def problems(self) -> list[Problem]:
        return [problem for report in self.reports for problem in report.problems]

    @property
    def files(self) -> list[Path]:
        return [file for report in self.reports for file in report.files]

    @property
    def ok(self) -> bool:
        return not self.problems

    def __bool__(self) -> bool:
        return self.ok

    @property
    def status(self) -> int:
        """The command's exit status."""
        return max((2 if problem.kind == "mistake" else 1 for problem in self.problems), default=0)

    def without_mistakes(self) -> "Outcome":
        """Itself, or an error that lists the bad input of every report."""
        if mistakes := [str(problem) for problem in self.problems if problem.kind == "mistake"]:
            raise MvreportError("\n".join(mistakes)) from next(
                each.error for each in self.reports if each.error
            )
        return self
