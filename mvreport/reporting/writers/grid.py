"""A table's cells with their positions, as every format needs them."""

import re
from dataclasses import dataclass, replace
from itertools import groupby

from mvreport.exhibits.model import Bars, Cell, Table
from mvreport.text import visible

_WHOLE_PART = re.compile(r"(?:[<>≈] )?[−+]?\d[\d,]*(?=(?:\.\d+)?%?$)")
_RISING, _WIDENING = "▁▂▃▄▅▆▇█", "▏▎▍▌▋▊▉█"
_BAR_CHARACTERS = 8
_HEADER_WORD = 16
WRAPS_FROM = 28
"""A cell with more characters than this may break into lines."""


@dataclass(frozen=True)
class Spot:
    lines: tuple[str, ...]
    style: str
    span: int
    align: str
    bars: Bars | None
    tail: str | None
    """What follows the units digit of a number; None for any other cell."""
    padding: str = ""
    """The end of the column's longest tail, whose width puts this cell's point under the others."""

    @property
    def blank_padding(self) -> str:
        """The padding as spaces as wide as a point and as a digit."""
        return "".join("\u2008" if sign == "." else "\u2007" for sign in self.padding)

    @property
    def wraps(self) -> bool:
        return max(map(len, self.lines)) > WRAPS_FROM

    @property
    def drawn_lines(self) -> tuple[str, ...]:
        """The lines, with a small graph drawn in block characters."""
        if self.bars is None:
            return self.lines
        if not self.bars.horizontal:
            return ("".join(_RISING[round(7 * height)] for height in self.bars.heights),)
        eighths = [max(1, round(8 * _BAR_CHARACTERS * length)) - 1 for length in self.bars.heights]
        return tuple("█" * (each // 8) + _WIDENING[each % 8] for each in eighths) or ("",)


@dataclass(frozen=True)
class Line:
    spots: list[Spot]
    style: str


class Grid:
    def __init__(self, table: Table) -> None:
        self.columns = table.columns
        self.headers = [visible(column.header) for column in table.columns]
        self.groups = [
            (visible(name), len(list(run))) for name, run in groupby(c.group for c in table.columns)
        ]
        self.grouped = any(name for name, _ in self.groups)
        located = [self._located(list(row.cells), row.style) for row in table.rows]
        longest = [""] * len(table.columns)
        for at, spot in (pair for row in located for pair in row):
            longest[at] = max(longest[at], spot.tail or "", key=len)
        self.rows = [
            Line([_padded(spot, longest[at]) for at, spot in pairs], row.style)
            for pairs, row in zip(located, table.rows, strict=True)
        ]

    @property
    def flat_headers(self) -> list[str]:
        """For formats with one header row."""
        groups = [visible(column.group) for column in self.columns]
        return [": ".join(filter(None, pair)) for pair in zip(groups, self.headers, strict=True)]

    @property
    def height(self) -> int:
        """The lines of text in the rows."""
        return sum(max(len(spot.lines) for spot in row.spots) for row in self.rows)

    def widths(self, by_word: bool = False) -> list[int]:
        """About how many characters each column needs once long text has wrapped, or all text has."""
        widths = [min(max(map(len, header.split()), default=1), _HEADER_WORD) for header in self.headers]
        for row in self.rows:
            at = 0
            for spot in row.spots:
                if spot.span == 1:
                    breaks = by_word and spot.align == "left" and len(spot.lines) == 1
                    pieces = spot.lines[0].split(" ") if breaks else spot.drawn_lines
                    needed = max(map(len, pieces)) + len(spot.padding)
                    if spot.bars:  # block characters are wider than letters
                        needed = round(1.4 * needed)
                    widths[at] = max(widths[at], min(needed, WRAPS_FROM))
                at += spot.span
        return widths

    def _located(self, cells: list[Cell | str], style: str) -> list[tuple[int, Spot]]:
        if style == "heading" and len(cells) == 1 and isinstance(cells[0], str):
            cells = [Cell(cells[0], span=len(self.columns))]
        spots, at, given = [], 0, iter(cells)
        while at < len(self.columns):
            entry = next(given, "")
            cell = Cell(entry) if isinstance(entry, str) else entry
            lines = tuple(map(visible, (cell.text,) if isinstance(cell.text, str) else cell.text)) or ("",)
            span, align = min(cell.span, len(self.columns) - at), str(self.columns[at].align)
            if span > 1:
                align = "left" if align == "left" or len(lines[0]) > WRAPS_FROM else "center"
            whole = _WHOLE_PART.match(lines[0]) if align == "decimal" and len(lines) == 1 else None
            tail = lines[0][whole.end() :] if whole else None
            spots.append((at, Spot(lines, cell.style, span, align, cell.bars, tail)))
            at += span
        return spots


def _padded(spot: Spot, longest: str) -> Spot:
    return spot if spot.tail is None else replace(spot, padding=longest[len(spot.tail) :])
