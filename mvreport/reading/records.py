"""Delimited text seen record by record: its separator, and the faults that pandas would pass over."""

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
from mvreport.reading.content import Content, undecodable
from mvreport.reading.layout import counted, extent, is_value, line_list

Record = tuple[int, list[str], list[str]]
"""The number of a record's first line, its fields, and its lines as written."""
Lines = tuple[NDArray[np.intp], NDArray[np.bool_]]
"""For each record below the names, the number of its first line and whether it is empty."""
_QUOTED = re.compile(r'(?<![^\s,;|])"(?:[^"]|"")*+"(?![^\s,;|])')
_MOST_MISFITS = 19


@dataclass(frozen=True)
class Shape:
    sep: str
    spaced: bool
    """Whether spaces come before fields. Skipping them slows pandas by a third."""
    header: int
    """The number of records above the names."""
    named: int
    """Fields up to the last name: every row must have these."""
    width: int
    """Fields in a usual row, with any empty ones at its end."""


def lines_of(content: Content) -> Iterator[str]:
    with io.TextIOWrapper(content.open(), encoding="utf-8-sig", newline="") as text:
        yield from text


def records(lines: Iterable[str], sep: str, spaced: bool) -> Iterator[Record]:
    written: list[str] = []

    def remembered() -> Iterator[str]:
        for line in lines:
            written.append(line)
            yield line

    number = 1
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


@dataclass
class Survey:
    """What a quick pass over the bytes shows."""

    separators: int = 0
    lines: int = 0
    quotes: bool = False
    padded_codes: bool = False
    """Whether some field is a code such as 007."""


def survey(content: Content, sep: str, look_for_codes: bool) -> Survey:
    seen = Survey()
    for block in content.blocks():
        if b"\0" in block:
            raise undecodable(content)
        codes = np.frombuffer(block, np.uint8)
        edges = codes == ord(sep)
        seen.separators += int(np.count_nonzero(edges))
        seen.lines += int(np.count_nonzero(codes == ord("\n"))) + (not block.endswith(b"\n"))
        seen.quotes = seen.quotes or b'"' in block
        if look_for_codes and not seen.padded_codes:
            edges |= codes <= ord('"')  # Line ends, spaces and quotes.
            seen.padded_codes = _has_padded_code(codes, edges)
    return seen


def _has_padded_code(codes: NDArray[np.uint8], edges: NDArray[np.bool_]) -> bool:
    digits = codes - ord("0") < 10
    starts = (codes[:-1] == ord("0")) & digits[1:]
    starts[1:] &= edges[:-2]
    ends = np.flatnonzero(starts) + 1
    while len(ends):
        if ends[-1] == len(codes) or edges[ends].any():
            return True
        ends = ends[digits[ends]] + 1
    return False


def audit(content: Content, shape: Shape, dropped: list[int]) -> Lines:
    """Follow the records one by one, and refuse those that do not fit the names."""
    lines, empty = array("q"), bytearray()
    misfits: dict[int, tuple[int, str]] = {}
    padded: dict[int, tuple[int, str]] = {}
    gaps_at_end = False
    every = records(lines_of(content), shape.sep, shape.spaced)
    for number, fields, written in islice(every, shape.header + 1, None):
        require_closed(number, written, shape.sep)
        filled = extent(fields)
        lines.append(number)
        empty.append(not filled)
        if not filled:
            continue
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
    numbers, blank = np.array(lines, dtype=np.intp), np.array(empty, dtype=bool)
    rows = numbers[~blank]
    excused = {int(rows[line]) if -len(rows) <= line < 0 else line for line in dropped}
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
    return numbers, blank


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
