"""Delimited text seen record by record: its separator, and the faults that pandas would pass over."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from mvreport.errors import MvreportError, quoted
from mvreport.reading.content import Content
from mvreport.reading.layout import HEAD_ROWS, counted, extent, is_value

Record = tuple[int, list[str], list[str]]
"""The number of a record's first line, its fields, and its lines as written."""


@dataclass(frozen=True)
class Shape:
    sep: str
    header: int
    """The number of records above the names."""
    named: int
    """Fields up to the last name: every row must have these."""
    width: int
    """Fields in a usual row, with any empty ones at its end."""


def lines_of(content: Content) -> Iterator[str]:
    with io.TextIOWrapper(content.open(), encoding="utf-8-sig", newline="") as text:
        yield from text


def records(lines: Iterable[str], sep: str) -> Iterator[Record]:
    written: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            written.append(line)
            yield line

    number = 1
    try:
        for fields in csv.reader(remembered(), delimiter=sep, skipinitialspace=True):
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

    def fit(sep: str) -> int:
        try:
            rows = [fields for _, fields, _ in islice(records(lines, sep), HEAD_ROWS) if any(fields)]
        except MvreportError:
            return 0
        lengths = Counter(len(row) for row in rows if len(row) > 1)
        length = max(lengths, key=lengths.__getitem__, default=0)
        alike = [row for row in rows if len(row) == length]
        if sep == " " and not (
            alike and is_value(alike[-1][-1] or alike[-1][0]) and len(rows[0]) >= max(2, length - 1)
        ):
            return 0
        # A separator that is in no name, or in few rows, is just part of some cells.
        in_names = bool(alike) and (len(rows[0]) > 1 or not any(map(is_value, alike[0])))
        return (
            len(alike) + in_names
            if 2 * len(alike) >= len(rows) or (in_names and len(alike) > 1) or len(rows[0]) > 1
            else 0
        )

    fits = {sep: fit(sep) for sep in "\t;|,"}
    best = max(fits, key=fits.__getitem__)
    return best if fits[best] else " " if fit(" ") else ","


def audit(content: Content, shape: Shape, dropped: list[int]) -> tuple[NDArray[np.intp], NDArray[np.bool_]]:
    """Each record's line and whether it is empty. Refuses the first one that does not fit the names."""
    lines, empty, misfits, padded = [], [], [], []
    gaps_at_end = False
    for number, fields, written in islice(records(lines_of(content), shape.sep), shape.header + 1, None):
        require_closed(number, written, shape.sep)
        filled = extent(fields)
        lines.append(number)
        empty.append(not filled)
        if filled and (len(fields) < shape.named or (len(fields) > shape.width and filled > shape.width)):
            misfits.append((number, len(fields), written[0]))
        elif filled and len(fields) > shape.width:
            padded.append((number, len(fields), written[0]))
        elif filled:
            gaps_at_end |= filled < shape.named
        if len(misfits) > len(dropped):
            break
    numbers, blank = np.array(lines, dtype=np.intp), np.array(empty, dtype=bool)
    last = numbers[~blank][::-1]
    excused = {
        last[-line - 1] if -len(last) <= line < 0 else line
        for line in dropped
        if line > 0 or len(misfits) <= len(dropped)
    }
    # Where the last column has gaps, an extra empty field may be that column, pushed along by a stray separator.
    for number, length, text in sorted(misfits + (padded if gaps_at_end else [])):
        if number not in excused:
            raise misfit(number, length, shape.named, text)
    return numbers, blank


def misfit(number: int, length: int, named: int, text: str) -> MvreportError:
    repair = "Put quotes around a cell that holds the separator" if length > named else "Complete the line"
    return MvreportError(
        f"Line {number} has {counted(length, 'field')}, but the header has {named}: {quoted(text.strip())}. "
        f"{repair}, or set the option drop_lines to {number} to leave it out. "
        "If the separator or the header was mistaken, set the option sep or skip."
    )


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
