"""The three kinds of exhibit. All their strings are plain text, which each output format escapes."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Literal

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

FULL_WIDTH = 6.0
"""Inches. A wider figure's labels would be too small on a phone."""


@dataclass(frozen=True)
class Bars:
    """A small graph in a table cell. Heights run from 0 to 1."""

    heights: tuple[float, ...]
    horizontal: bool = False
    """One bar a line, to stand beside a cell with as many lines."""


@dataclass(frozen=True)
class Cell:
    text: str | tuple[str, ...] = ""
    """One line, or several."""
    style: Literal["plain", "strong", "muted"] = "plain"
    span: int = 1
    bars: Bars | None = None


@dataclass(frozen=True)
class Row:
    cells: Sequence[Cell | str]
    """The first one names the row. Missing cells at the end are blank."""
    style: Literal["plain", "heading", "indented", "total"] = "plain"


@dataclass(frozen=True)
class Column:
    header: str
    align: Literal["left", "decimal", "center"] = "decimal"
    group: str = ""
    """A header above the headers, shared by neighbours that have the same one."""


@dataclass(frozen=True, eq=False)
class Table:
    columns: Sequence[Column]
    rows: Sequence[Row]
    data: pd.DataFrame
    """The unrounded numbers behind the cells."""
    details: Mapping[str, Any] = field(default_factory=dict)
    """Facts that the caption needs, such as how many rows are shown."""


@dataclass(frozen=True, eq=False)
class Figure:
    draw: Callable[["Canvas"], None]
    """Draws on an empty matplotlib figure that already has the house style and a layout engine."""
    width: float = FULL_WIDTH
    height: float = 3.4
    details: Mapping[str, Any] = field(default_factory=dict)


@dataclass(frozen=True, eq=False)
class Equation:
    terms: Sequence[str]
    """LaTeX, in pieces between which a line may break: `[r"\\hat y = 1.2", r"+ 0.3\\,x"]`."""
    details: Mapping[str, Any] = field(default_factory=dict)


Exhibit = Table | Figure | Equation
