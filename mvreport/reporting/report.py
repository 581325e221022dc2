"""Reports and single exhibits, made from results in Python."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import pandas as pd
from markupsafe import Markup

from mvreport.analysis.result import Result
from mvreport.errors import MvreportError, checked_call
from mvreport.exhibits.catalog import catalog_of
from mvreport.exhibits.model import Equation, Table
from mvreport.progress import stage
from mvreport.reading import source_of
from mvreport.reporting.composer import Composer, name_results, sources_of, versions
from mvreport.reporting.document import Document
from mvreport.reporting.figures import Picture
from mvreport.reporting.files import PathLike, write_files
from mvreport.reporting.markup import plain
from mvreport.reporting.mistakes import located
from mvreport.reporting.theme import Theme, theme_for
from mvreport.reporting.writers.html import HtmlWriter
from mvreport.reporting.writers.latex_table import latex_table
from mvreport.reporting.writers.markdown import markdown_block
from mvreport.reporting.writers.outputs import files_for, require_format
from mvreport.reporting.writers.terminal import block_text, plain_text

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

Kind = TypeVar("Kind")


class Shown:
    """One exhibit. It displays itself in a notebook, and converts for use elsewhere."""

    def __init__(
        self, subject: Any, name: str | None, words: dict[str, Any], options: dict[str, Any]
    ) -> None:
        self.subject = subject
        self._arguments = (subject, name), {**words, **options}
        composer = Composer(theme_for())
        (self._placed,) = composer.document("", "", self.place(composer), {}, []).placed()
        self._placed.number = 0

    def place(self, composer: Composer) -> Markup:
        return composer.show(*self._arguments[0], **self._arguments[1])

    def to_frame(self) -> pd.DataFrame:
        """A table's unrounded numbers."""
        return self._as(Table, "a DataFrame").data.copy()

    def to_figure(self) -> "Canvas":
        """A new matplotlib figure, to restyle or save."""
        return self._as(Picture, "a matplotlib figure").canvas()

    def to_markdown(self) -> str:
        if not isinstance(self._placed.exhibit, Equation):
            self._as(Table, "Markdown")
        return markdown_block(self._placed, theme_for()) + "\n"

    def to_latex(self) -> str:
        """An equation, or a table for a manuscript that loads booktabs."""
        if isinstance(self._placed.exhibit, Equation):
            return " ".join(self._placed.exhibit.terms)
        return latex_table(self._as(Table, "LaTeX"), plain(self._placed.caption))

    def _as(self, kind: type[Kind], wanted: str) -> Kind:
        placed = self._placed
        if not isinstance(placed.exhibit, kind):
            raise MvreportError(f"This {placed.kind} cannot be had as {wanted}.")
        return placed.exhibit

    def __repr__(self) -> str:
        return block_text(self._placed)

    def _repr_html_(self) -> str:
        writer = HtmlWriter(theme_for())
        return writer.wrapped(writer.block(self._placed), "fragment.html", document=None)


class Report:
    """Results set out for a reader. It displays itself in a notebook, and saves in any format."""

    def __init__(self, items: Sequence[Any], heading: dict[str, str | None], theme: Theme) -> None:
        self._items, self._heading, self._theme = items, heading, theme

    def _composed(self, layout: str) -> Document:
        composer = Composer(self._theme)
        subjects = [item.subject if isinstance(item, Shown) else item for item in self._items]
        results = name_results({}, (each for each in subjects if isinstance(each, Result)))
        tables = (source_of(each) for each in subjects if isinstance(each, pd.DataFrame))
        sources = sources_of(results.values(), tables)
        with stage("Writing the report"), located():
            macros = composer.macros(
                "reports/layout.md",
                items=self._items,
                is_result=lambda item: isinstance(item, Result),
                place=lambda item: item.place(composer) if isinstance(item, Shown) else composer.show(item),
            )
            title = macros.title(self._heading["title"]).strip()
            byline = macros.byline(self._heading["author"], self._heading["date"]).strip()
            body = getattr(macros, layout)()
            if layout == "report":
                body += macros.provenance(sources, results, [], {}, versions())
            return composer.document(title, byline, str(body), results, sources)

    @cached_property
    def _document(self) -> Document:
        return self._composed("report")

    def save(self, *paths: PathLike, reference_doc: PathLike | None = None) -> None:
        """Write the report in the format of each path's extension: .html, .md, .json or .docx.

        `reference_doc` is a Word file whose styles a .docx takes.
        """
        write_files(self.files(*paths, reference_doc=reference_doc))

    def files(self, *paths: PathLike, reference_doc: PathLike | None = None) -> dict[Path, bytes]:
        """What `save` would write, by path."""
        targets = [Path(path).expanduser() for path in paths]
        if not targets:
            raise MvreportError('Name the file to save, such as "report.html".')
        for target in targets:
            require_format(target)
        with stage("Writing the report"):
            made = [files_for(self._document, self._theme, target, reference_doc) for target in targets]
        return {path: content for files in made for path, content in files.items()}

    def to_html(self) -> str:
        return HtmlWriter(self._theme).page(self._document)

    def to_text(self) -> str:
        """The findings and the main tables."""
        return plain_text(self.summary())

    def summary(self) -> Document:
        return self._composed("summary")

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        return HtmlWriter(self._theme).page(self._document, "fragment.html")


@checked_call
def report(
    *items: Any,
    title: str | None = None,
    author: str | None = None,
    date: str | None = None,
    templates: PathLike | None = None,
) -> Report:
    """A report of results, exhibits from `show`, DataFrames and matplotlib figures, in the order given.

    `templates` is a folder whose files replace the built-in templates of the same names.
    """
    if not items:
        raise MvreportError("report() needs at least one result.")
    return Report(items, {"title": title, "author": author, "date": date}, theme_for(templates))


def show(
    subject: Any,
    name: str | None = None,
    /,
    caption: str | None = None,
    *,
    note: str | None = None,
    alt: str | None = None,
    **options: Any,
) -> Shown:
    """One exhibit of a result, by name, or a DataFrame or matplotlib figure with a caption."""
    if isinstance(subject, Result) and name is None:
        names = ", ".join(catalog_of(subject).names(subject))
        raise MvreportError(f"Name one of the exhibits: {names}. report() gives them all.")
    return Shown(subject, name, {"caption": caption, "note": note, "alt": alt}, options)
