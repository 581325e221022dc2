"""The functions that report text calls to place exhibits, and the assembly of the document."""

import platform
import re
import sys
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cache
from importlib.metadata import version
from typing import Any, cast

import numpy as np
import pandas as pd
from markupsafe import Markup

from mvreport import __version__
from mvreport.analysis.result import Result
from mvreport.errors import MvreportError, quoted, unknown
from mvreport.exhibits.catalog import catalog_of, facts_of, made_with
from mvreport.exhibits.model import Exhibit, Figure, Table
from mvreport.exhibits.tables import excerpt
from mvreport.reading import Source
from mvreport.reporting.document import SLOT, Block, Callout, Claim, Document, Place, Placed, slot
from mvreport.reporting.figures import Picture
from mvreport.reporting.markup import demote_headings, escape, heading_levels, plain
from mvreport.reporting.mistakes import MistakeError, calling_place
from mvreport.reporting.theme import Theme

PARTS = ("title", "findings", "cautions", "evidence", "method", "appendix", "terminal")
_SECTION = re.compile("\x02section\x03(.*?)\x02end\x03", re.DOTALL)
_REFERENCE = re.compile("\x02ref(\\d+)\x03")
_CAPTION_FIELD = re.compile(r"^\s*(caption|note|alt):", re.MULTILINE)


@dataclass(eq=False)
class _Target:
    """What identifies a shown exhibit, or the one that a cross-reference asks for."""

    subject: object
    name: str | None
    options: Mapping[str, Any]

    def covers(self, wanted: "_Target") -> bool:
        same_options = all(
            repr(self.options.get(key)) == repr(value) for key, value in wanted.options.items()
        )
        return self.subject is wanted.subject and self.name == wanted.name and same_options


@cache
def versions() -> dict[str, str]:
    libraries = ("statsmodels", "pandas", "numpy", "scipy", "matplotlib")
    return {
        "mvreport": __version__,
        "Python": platform.python_version(),
        **{each: version(each) for each in libraries},
    }


class Composer:
    """Collects one document. Built-in reports and write-ups reach it through the same `functions`."""

    def __init__(self, theme: Theme) -> None:
        self.theme = theme
        self.labels: dict[str, str] = {}
        """For the columns of DataFrames that are shown."""
        self.claims: list[Claim] = []
        self.shown_results: list[Result] = []
        self._blocks: list[Block] = []
        self._targets: dict[Placed, _Target] = {}
        self._ids: dict[str, Placed] = {}
        self._references: list[tuple[_Target, Place]] = []
        self._wordings: dict[tuple[Result, str], Any] = {}
        self.facts = cache(facts_of)
        self.functions: dict[str, Any] = {
            "show": self.show,
            "ref": self.ref,
            "offers": lambda result, name: catalog_of(result).offers(result, name),
            "wording": self.wording,
            "callout": self.callout,
        }

    def macros(self, name: str, **context: Any) -> Any:
        return self.theme.macros(name, **self.functions, **context)

    def show(
        self,
        subject: Any,
        name: str | None = None,
        /,
        caption: str | None = None,
        *,
        note: str | None = None,
        alt: str | None = None,
        id: str | None = None,
        **options: Any,
    ) -> Markup:
        """A result's whole section, one of its exhibits, a DataFrame or a matplotlib figure."""
        own_words = {"caption": caption, "note": note, "alt": alt}
        if isinstance(subject, Result) and name is None:
            if options or id or any(own_words.values()):
                names = ", ".join(catalog_of(subject).names(subject))
                raise MvreportError(f"A whole section takes no options. Name one of its exhibits: {names}.")
            self._remember(subject)
            return Markup(
                f"\n\n\x02section\x03{self.macros('reports/layout.md').section(subject)}\x02end\x03\n\n"
            )
        placed = self.place(subject, name, **options)
        for field, words in own_words.items():
            if words is not None:
                setattr(placed, field, escape(words))
        if id is not None:
            if id in self._ids:
                raise MvreportError(f"Two exhibits have the id {quoted(id)}.")
            self._ids[id] = placed
        self._targets[placed] = _Target(subject, name, options)
        return self._hold(placed)

    def place(self, subject: Any, name: str | None, /, **options: Any) -> Placed:
        """An exhibit with its built-in words."""
        if isinstance(subject, Result) and name is not None:
            self._remember(subject)
            exhibit = catalog_of(subject).make(subject, name, **options)
            return _worded(exhibit, name, getattr(self._wording_of(subject, "captions"), name, None))
        if name is not None:
            raise MvreportError(
                f"Only a result has named exhibits. For a caption, write caption={quoted(name)}."
            )
        if isinstance(subject, pd.DataFrame | pd.Series):
            table = self._labelled(cast(Table, made_with(excerpt, pd.DataFrame(subject), options)))
            return _worded(table, "data", self.macros("reports/layout.md").excerpt)
        figures = sys.modules.get("matplotlib.figure")
        if figures and isinstance(subject, figures.Figure):
            if options:
                raise unknown("option for a figure", next(iter(options)), ["caption", "note", "alt", "id"])
            return Placed(Picture(subject), "plot")
        kind = type(subject).__name__
        advice = " Draw on a figure of your own, with ax=figure.subplots(), and show that." * (kind == "Axes")
        raise MvreportError(f"A report takes results, DataFrames and matplotlib figures, not {kind}.{advice}")

    def ref(self, subject: object, name: str | None = None, /, **options: Any) -> Markup:
        """A link such as "Table 2" to an exhibit shown anywhere in the document, by its id or as shown."""
        self._references.append((_Target(subject, name, options), calling_place()))
        return Markup(f"\x02ref{len(self._references) - 1}\x03")

    def wording(self, result: Result, part: str) -> Markup:
        if part not in PARTS:
            raise unknown("part", part, PARTS)
        self._remember(result)
        macro = getattr(self._wording_of(result, "report"), part, None)
        return Markup(macro().strip() if macro else "")

    def callout(self, kind: str, text: str) -> Markup:
        return self._hold(Callout(kind, escape(text).strip())) if text.strip() else Markup()

    def expect(self, condition: object, claim: str) -> Markup:
        """Record a claim of the prose. A false one is marked where it stands."""
        if not isinstance(condition, bool | np.bool_):
            advice = " End it with .all() or .any()." if getattr(condition, "ndim", 0) else ""
            raise MvreportError(f"expect() needs true or false, not {type(condition).__name__}.{advice}")
        self.claims.append(Claim(plain(escape(claim)), bool(condition), calling_place()))
        return Markup() if condition else Markup(self.macros("reports/layout.md").false_claim(claim))

    def document(
        self,
        title: str,
        byline: str,
        body: str,
        results: dict[str, Result],
        sources: list[Source],
        **more: Any,
    ) -> Document:
        body = _nest_sections(body)
        counts: Counter[str] = Counter()
        in_order = [self._blocks[int(index)] for index in SLOT.findall(body)]
        for placed in dict.fromkeys(block for block in in_order if isinstance(block, Placed)):
            counts[placed.kind] += 1
            placed.number = counts[placed.kind]
        for block in in_order:
            for field in ("caption", "note", "alt") if isinstance(block, Placed) else ("text",):
                setattr(block, field, self._linked(getattr(block, field)))
        return Document(
            title, byline, self._linked(body), self._blocks, results, sources, self.claims, **more
        )

    def _labelled(self, table: Table) -> Table:
        """Without units, which a count or a ratio of the column no longer has."""
        label = self.labels.get
        columns = [
            replace(each, header=label(each.header, each.header), group=label(each.group, each.group))
            for each in table.columns
        ]
        return replace(table, columns=columns)

    def _hold(self, block: Block) -> Markup:
        self._blocks.append(block)
        return Markup(slot(len(self._blocks) - 1))

    def _remember(self, result: Result) -> None:
        if result not in self.shown_results:
            self.shown_results.append(result)

    def _wording_of(self, result: Result, file: str) -> Any:
        if (result, file) not in self._wordings:
            template = f"reports/{result.kind}/{file}.md"
            self._wordings[result, file] = self.macros(template, result=result, facts=self.facts(result))
        return self._wordings[result, file]

    def _linked(self, text: str) -> str:
        return _REFERENCE.sub(lambda found: self._link(*self._references[int(found[1])]), text)

    def _link(self, wanted: _Target, place: Place) -> str:
        if isinstance(wanted.subject, str):
            if wanted.subject not in self._ids:
                raise MistakeError(place, str(unknown("exhibit with the id", wanted.subject, self._ids)))
            candidates = [self._ids[wanted.subject]]
        else:
            candidates = [placed for placed, target in self._targets.items() if target.covers(wanted)]
        for placed in candidates:
            if placed.number:
                return f"[{placed.label.replace(' ', chr(0xA0))}](#{placed.anchor})"
        if place.line is None and wanted.name:
            # Built-in wording can be quoted without the exhibit that it points to.
            return f"the {escape(wanted.name.replace('_', ' '))} exhibit of the full report"
        shown = [
            target.name
            for placed, target in self._targets.items()
            if placed.number and target.subject is wanted.subject
        ]
        raise MistakeError(place, str(unknown("shown exhibit", wanted.name, filter(None, shown))))


def sources_of(results: Iterable[Result], read: Iterable[Source | None] = ()) -> list[Source]:
    found = [*read, *(result.origin.source for result in results)]
    return list(dict.fromkeys(source for source in found if source))


def name_results(named: Mapping[str, Result], others: Iterable[Result]) -> dict[str, Result]:
    """The named results, then the others under their kinds: `pca`, `pca_2`."""
    results = dict(named)
    for result in others:
        if result not in results.values():
            names = (result.kind if at == 1 else f"{result.kind}_{at}" for at in range(1, len(results) + 2))
            results[next(name for name in names if name not in results)] = result
    return results


def _worded(exhibit: Exhibit, name: str, macro: Any) -> Placed:
    _, *fields = _CAPTION_FIELD.split(str(macro(exhibit)) if macro else "")
    words: dict[str, Any] = {
        field: re.sub(r"[ \n]+", " ", text).strip()
        for field, text in zip(fields[::2], fields[1::2], strict=True)
    }
    return Placed(Picture(exhibit) if isinstance(exhibit, Figure) else exhibit, name, **words)


def _nest_sections(body: str) -> str:
    """Put the text's headings under the title, and each result's section under the heading before it."""
    pieces = _SECTION.split(body)
    if re.search(r"(?m)^# ", body) and 1 in heading_levels("".join(pieces[::2])):
        pieces[::2] = [demote_headings(each, 1) for each in pieces[::2]]
    for at in range(1, len(pieces), 2):
        above = [1, *heading_levels("".join(pieces[:at:2]))][-1]
        pieces[at] = demote_headings(pieces[at], above - 1)
    return "".join(pieces)
