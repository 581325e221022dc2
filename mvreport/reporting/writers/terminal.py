"""A document as plain text, for a terminal or a prompt."""

import shutil
import textwrap
from itertools import zip_longest

from rich.cells import cell_len

from mvreport.exhibits.model import Table
from mvreport.reporting.document import Block, Callout, Document
from mvreport.reporting.markup import parser, plain, words_of
from mvreport.reporting.writers.grid import Grid, Line, Spot
from mvreport.text import visible

WIDEST_PROSE = 100
WIDEST_CELL = 44
GAP = "  "


def plain_text(document: Document) -> str:
    pieces = [_prose(piece) if isinstance(piece, str) else block_text(piece) for piece in document.pieces()]
    title = visible(plain(document.title))
    return "\n\n".join([f"{title}\n{'═' * min(cell_len(title), _width())}", *filter(None, pieces)])


def block_text(block: Block) -> str:
    if isinstance(block, Callout):
        return _prose(block.text)
    label = f"{block.label}. " if block.number else ""
    caption = _wrapped(label + plain(block.caption))
    if isinstance(block.exhibit, Table):
        return f"{caption}\n{_table(Grid(block.exhibit))}".lstrip("\n")
    return "\n".join(filter(None, [caption, " ".join(getattr(block.exhibit, "terms", []))]))


def _width() -> int:
    return min(shutil.get_terminal_size((WIDEST_PROSE, 0)).columns, WIDEST_PROSE)


def _wrapped(text: str, bullet: str = "") -> str:
    indent = " " * len(bullet)
    lines = textwrap.fill(
        visible(text), _width(), initial_indent=bullet, subsequent_indent=indent, break_on_hyphens=False
    )
    return lines.replace("\u00a0", " ")


def _prose(markdown: str) -> str:
    text, bullet = "", ""
    for token in parser().parse(markdown):
        if token.type == "list_item_open":
            bullet = "- "
        elif token.type == "inline":
            text += ("\n" if bullet else "\n\n") + _wrapped(words_of(token.children), bullet)
            bullet = ""
    return text.lstrip("\n")


def _lines(spot: Spot, row: Line) -> list[str]:
    indent = GAP if row.style == "indented" and spot is row.spots[0] else ""
    widest = WIDEST_CELL * min(spot.span, 2)
    wrapped = [part for line in spot.drawn_lines for part in textwrap.wrap(line, widest) or [""]]
    return [indent + line + " " * len(spot.padding) for line in wrapped]


def _aligned(text: str, width: int, align: str) -> str:
    room = max(0, width - cell_len(text))
    before = {"left": 0, "center": room // 2, "decimal": room}[align]
    return " " * before + text + " " * (room - before)


def _table(grid: Grid) -> str:
    """Each row is a list of (lines, span, alignment)."""
    head = [[([header], 1, str(c.align)) for header, c in zip(grid.headers, grid.columns, strict=True)]]
    if grid.grouped:
        head.insert(0, [([name], span, "center") for name, span in grid.groups])
    body = [[(_lines(spot, row), spot.span, spot.align) for spot in row.spots] for row in grid.rows]
    widths = [0] * len(grid.columns)

    def room(at: int, span: int) -> int:
        return sum(widths[at : at + span]) + len(GAP) * (span - 1)

    def located(row: list[tuple[list[str], int, str]]) -> list[tuple[int, int, list[str], str]]:
        return [
            (span, sum(c[1] for c in row[:at]), lines, align) for at, (lines, span, align) in enumerate(row)
        ]

    for span, at, lines, _ in sorted(cell for row in head + body for cell in located(row)):
        widths[at + span - 1] += max(0, max(map(cell_len, lines)) - room(at, span))

    def written(rows: list[list[tuple[list[str], int, str]]]) -> list[str]:
        return [
            GAP.join(
                _aligned(text, room(at, span), align)
                for text, (span, at, _, align) in zip(texts, located(row), strict=True)
            ).rstrip()
            for row in rows
            for texts in zip_longest(*(lines for lines, _, _ in row), fillvalue="")
        ]

    rule = "─" * room(0, len(widths))
    return "\n".join([rule, *written(head), rule, *written(body), rule])
