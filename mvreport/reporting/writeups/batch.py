"""Running several write-ups in one process, so that one that fails does not stop the others."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from mvreport.errors import MvreportError, explained, quoted, unknown
from mvreport.progress import stage
from mvreport.reporting.document import Document, Place
from mvreport.reporting.files import PathLike
from mvreport.reporting.mistakes import MistakeError, place_in
from mvreport.reporting.theme import Theme, theme_for
from mvreport.reporting.writers.outputs import EXTENSIONS
from mvreport.reporting.writeups.outcome import Problem, ReportOutcome, failed_checks
from mvreport.reporting.writeups.writeup import WriteUp


@dataclass(frozen=True)
class Job:
    """A rendered write-up and where its files belong."""

    outcome: ReportOutcome
    document: Document
    theme: Theme
    target: Path
    """One file that was asked for by name, else the JSON file beside which the others go."""
    single_file: bool
    protected: list[Path]


@dataclass(frozen=True)
class Batch:
    paths: Sequence[PathLike]
    output: PathLike | None = None
    data: PathLike | Mapping[str, PathLike] | None = None
    params: Mapping[str, object] = field(default_factory=dict)
    templates: PathLike | None = None
    strict: bool = False

    def sources(self) -> list[Path]:
        if not self.paths:
            raise MvreportError("Name a write-up or a folder of write-ups.")
        found = {source.resolve(): source for path in self.paths for source in _writeups_at(Path(path))}
        return list(found.values())

    def run(
        self, finish: Callable[[Job], None], only: Sequence[Path] | None = None
    ) -> Iterator[ReportOutcome]:
        """Render each write-up and hand it to `finish`, which writes or checks its files."""
        theme = theme_for(self.templates)
        outcomes = [ReportOutcome(source, inputs=[source]) for source in self.sources()]
        targets = self._targets([outcome.source for outcome in outcomes])
        writeups = self._opened(outcomes, theme)
        protected = [
            *targets,
            *(file.path for each in writeups.values() for file in each.matter.data.values()),
        ]
        for outcome in outcomes:
            if only is not None and outcome.source not in only:
                continue
            if writeup := writeups.get(outcome.source):
                outcome.inputs = writeup.inputs
                with _recorded(outcome), stage(f"Building {outcome.source.name}"):
                    document = outcome.document = writeup.document()
                    protected += writeup.inputs
                    outcome.problems += self._objections(document, place_in(outcome.source))
                    finish(
                        Job(outcome, document, theme, targets[outcome.source], self._single_file, protected)
                    )
            yield outcome

    @property
    def _single_file(self) -> bool:
        return self.output is not None and Path(self.output).suffix.lower() in (*EXTENSIONS, ".pdf")

    def _targets(self, sources: list[Path]) -> dict[Path, Path]:
        owners: dict[str, Path] = {}
        targets = {}
        for source in sources:
            folder = source.parent / "built" if self.output is None else Path(self.output)
            target = targets[source] = folder if self._single_file else folder / f"{source.stem}.json"
            if (first := owners.setdefault(str(target.resolve()).casefold(), source)) != source:
                raise MvreportError(f"{first} and {source} would be written to the same place, {target}.")
        return targets

    def _opened(self, outcomes: list[ReportOutcome], theme: Theme) -> dict[Path, WriteUp]:
        files = (
            self.data if isinstance(self.data, Mapping) else {} if self.data is None else {None: self.data}
        )
        writeups, used_tables, used_parameters = {}, set(), set()
        for outcome in outcomes:
            with _recorded(outcome):
                writeup = WriteUp(outcome.source, theme)
                used_tables |= {name for name, path in files.items() if writeup.use_data(name, Path(path))}
                used_parameters |= {
                    name for name, value in self.params.items() if writeup.use_parameter(name, value)
                }
                writeups[outcome.source] = writeup
        if len(writeups) == len(outcomes):
            matters = [writeup.matter for writeup in writeups.values()]
            for name in files.keys() - used_tables:
                raise unknown("table", name, {table for matter in matters for table in matter.data})
            for name in self.params.keys() - used_parameters:
                raise unknown(
                    "parameter", name, sorted({each for matter in matters for each in matter.params})
                )
        return writeups

    def _objections(self, document: Document, place: Place) -> Iterator[Problem]:
        for claim in document.claims:
            if not claim.holds:
                yield Problem("claim", claim.place, f"The data do not support the claim: {claim.text}")
        if self.strict:
            yield from failed_checks(document.results, place)


def _writeups_at(path: Path) -> list[Path]:
    if path.is_file():
        if path.suffix.lower() not in (".md", ".markdown"):
            raise MvreportError(f"{quoted(path)} is not a write-up, which is a Markdown file ending in .md.")
        return [path]
    if not path.is_dir():
        neighbours = sorted(path.parent.iterdir()) if path.parent.is_dir() else []
        raise unknown("write-up or folder", path, [each for each in neighbours if each.suffix in ("", ".md")])
    found = [
        each
        for each in sorted(path.glob("*.md"))
        if each.stem.upper() != "README" and each.name[0] not in "_."
    ]
    if not found:
        raise MvreportError(f"There is no write-up (a file ending in .md) in {quoted(path)}.")
    return found


@contextmanager
def _recorded(outcome: ReportOutcome) -> Iterator[None]:
    try:
        yield
    except Exception as error:
        outcome.error = error
        known = (
            error
            if isinstance(error, MistakeError)
            else MistakeError(place_in(outcome.source), explained(error))
        )
        outcome.problems.append(Problem("mistake", known.place, known.problem))
