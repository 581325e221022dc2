"""Delimited text seen record by record: its dialect, and the faults that pandas would pass over."""

import csv
import io
import re
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mvreport.errors import MvreportError, quoted
from mvreport.reading.content import Content
from mvreport.reading.layout import counted, extent, is_value, line_list
from mvreport.reading.memory import require_room

Record = tuple[int, list[str], list[str]]
"""The number of a record's first line, its fields, and its lines as written."""
_QUOTED = re.compile(r'"(?<![^\s,;|]")(?:[^"]|"")*+"(?![^\s,;|])')
_LONE_CR = re.compile(rb"\r(?=[^\n])")
_MOST_MISFITS = 19


@dataclass(frozen=True)
class Shape:
    sep: str
    spaced: bool
    """Whether spaces come before fields. Skipping them slows pandas by a third."""
    above: int
    """Lines above the rows, with the names."""
    named: int
    """Fields up to the last name: every row must have these."""
    width: int
    """Fields in a usual row, with any empty ones at its end."""
    rows: float
    """As estimated from the first lines."""


def standard(content: Content, start: bytes) -> Content:
    """With the line ends and the doubled quotes that pandas expects."""
    if _LONE_CR.search(start):
        content = Content(content.name, _LONE_CR.sub(b"\n", content.start()))
    # R's write.table puts a backslash before a quote, but not before a backslash, as in "C:\".
    if b'"' in start and any(b"\\" in block and b'\\"' in block for block in content.blocks()):
        require_room(content.name, 4 * content.size)
        text = content.start().decode("utf-8-sig")
        doubled = text.replace('\\"', '""')
        if _QUOTED.sub("", doubled).count('"') < _QUOTED.sub("", text).count('"'):
            return Content(content.name, doubled.encode())
    return content


def records(lines: Iterable[str], sep: str, spaced: bool, number: int = 1) -> Iterator[Record]:
    written: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            written.append(line)
            yield line

    try:
        for fields in csv.reader(remembered(), delimiter=sep, skipinitialspace=spaced):
            yield number, fields, written
            number += len(written)
            written = []
    except csv.Error:
        if len(written) > 1:
            raise _unclosed(number) from None
        raise MvreportError(
            f"Line {number} has a cell of over {csv.field_size_limit():,} characters."
        ) from None


def find_separator(lines: list[str]) -> str:
    """The separator that splits most lines alike. A tie goes to the one that is rarer within cells."""
    unquoted = _QUOTED.sub('""', "".join(lines))
    rows = [row.strip(" ") for row in re.split("[\r\n]", unquoted) if row.strip()]

    def fit(sep: str) -> int:
        counts = [len(row.split()) - 1 if sep == " " else row.count(sep) for row in rows]
        [(usual, alike)] = Counter(filter(None, counts)).most_common(1) or [(0, 0)]
        # A separator that is in no name, or in few rows, is just part of some cells.
        if not alike or counts[0]:
            return alike + bool(alike)
        first = rows[counts.index(usual)].split(sep)
        below_title = alike > 1 and not any(map(is_value, first))
        return alike if below_title or 2 * alike >= len(rows) else 0

    best = max("\t;|,", key=fit)
    if rows[1:] and not fit("\t") and best not in rows[0] and all(map(is_value, rows[1:])):
        return "\t"  # One column of numbers such as 5,66 or 1 200.
    if fit(best):
        return best
    # In one column of labels, spaces part the words of a name.
    cells = rows[-1].split() if rows else []
    fields = '""' in cells or (any(map(is_value, cells)) and " " in rows[0] and fit(" ") >= len(rows) - 1)
    return " " if fields and cells[1:] else ","


def audit(content: Content, shape: Shape, dropped: list[int]) -> tuple[Content, NDArray[np.intp], int]:
    """Refuse records that do not fit the names. Give the rows, their lines, and a count of empty ones."""
    rows, lines, empty, pending = io.BytesIO(), array("q"), 0, 0
    misfits: dict[int, tuple[int, str]] = {}
    padded: dict[int, tuple[int, str]] = {}
    gaps_at_end = False
    below = islice(content.lines(), shape.above, None)
    for number, fields, written in records(below, shape.sep, shape.spaced, shape.above + 1):
        require_closed(number, written, shape.sep)
        if not (filled := extent(fields)):
            pending += 1
            continue
        empty, pending = empty + pending, 0
        lines.append(number)
        rows.write("".join(written).rstrip("\r\n").encode() + b"\n")
        if len(fields) < shape.named or filled > shape.width:
            misfits[number] = len(fields), written[0]
            if len(misfits) > len(dropped) + _MOST_MISFITS:
                dropped = [line for line in dropped if line > 0]
                break
        elif len(fields) <= shape.width:
            gaps_at_end |= filled < shape.named
        elif len(padded) <= len(dropped):
            padded[number] = len(fields), written[0]
    # Where the last column has gaps, an extra empty field may be that column, pushed along by a separator.
    misfits |= padded if gaps_at_end else {}
    excused = {lines[line] if -len(lines) <= line < 0 else line for line in dropped}
    if wrong := sorted(misfits.keys() - excused):
        length, text = misfits[wrong[0]]
        repair = (
            "Put quotes around a cell that holds the separator" if length > shape.named else "Complete it"
        )
        raise MvreportError(
            f"Line {wrong[0]} has {counted(length, 'field')}, but the header has {shape.named}: "
            f"{quoted(text.strip())}. {repair}, or set the option drop_lines to "
            f"{line_list([*dropped, *wrong])} to leave {'such lines' if wrong[1:] else 'it'} out. "
            "If the separator or the header was mistaken, set the option sep or the option skip."
        )
    return Content(content.name, rows.getvalue()), np.array(lines, dtype=np.intp), empty


def require_closed(number: int, written: list[str], sep: str) -> None:
    """A quote left open swallows lines, up to the end of the file or the next stray quote."""
    if len(written) > 1 or written[0].count('"') % 2:
        lines = written if sep == " " else (re.sub('" +', '"', line) for line in written)
        try:
            list(csv.reader(lines, delimiter=sep, skipinitialspace=True, strict=True))
        except csv.Error:
            raise _unclosed(number) from None


def _unclosed(number: int) -> MvreportError:
    return MvreportError(
        f"A quote that opens in line {number} is never closed. Close it, or write a quote within a "
        'quoted cell as two ("").'
    )
