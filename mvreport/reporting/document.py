"""A finished report, before it takes any format."""

import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from mvreport.analysis.result import Result
from mvreport.exhibits.model import Equation, Table
from mvreport.reading import Source
from mvreport.reporting.figures import Picture

# Escaped text holds no control character, so data cannot forge a slot.
SLOT = re.compile("\x02(\\d+)\x03")


def slot(index: int) -> str:
    """What stands in the Markdown for a block, so that a table never passes through the parser."""
    return f"\n\n\x02{index}\x03\n\n"


@dataclass(frozen=True)
class Place:
    file: str
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.file}:{self.line}" if self.line else self.file


@dataclass(frozen=True)
class Claim:
    text: str
    holds: bool
    place: Place


@dataclass(eq=False)
class Placed:
    """An exhibit with its words, which are Markdown."""

    exhibit: Table | Picture | Equation
    name: str
    caption: str = ""
    note: str = ""
    alt: str = ""
    number: int = 0

    @property
    def kind(self) -> str:
        return {Table: "table", Picture: "figure", Equation: "equation"}[type(self.exhibit)]

    @property
    def label(self) -> str:
        return f"{self.kind.title()} {self.number}"

    @property
    def anchor(self) -> str:
        return f"{self.kind}-{self.number}"


@dataclass(eq=False)
class Callout:
    """Markdown set apart from the running text: `findings`, `cautions` or `failure`."""

    kind: str
    text: str


Block = Placed | Callout


@dataclass(eq=False)
class Document:
    title: str
    """Markdown, as are the byline and the body."""
    byline: str
    body: str
    blocks: list[Block]
    results: dict[str, Result]
    sources: list[Source]
    claims: list[Claim] = field(default_factory=list)
    values: Mapping[str, Any] = field(default_factory=dict)
    """The plain numbers that a write-up named."""
    parameters: Mapping[str, Any] = field(default_factory=dict)
    images: Mapping[str, Path] = field(default_factory=dict)
    """The file behind each image link of the body."""

    def pieces(self) -> Iterator[str | Block]:
        """The body in order: stretches of Markdown, and the blocks between them."""
        for at, piece in enumerate(SLOT.split(self.body)):
            if at % 2:
                yield self.blocks[int(piece)]
            elif piece.strip():
                yield piece.strip("\n")

    def placed(self) -> list[Placed]:
        return [piece for piece in self.pieces() if isinstance(piece, Placed)]
