"""CSV and its kin. pandas parses; a count of the bytes shows when its result needs a closer look."""

import re
import warnings
from collections.abc import Iterable, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.errors import MvreportError, quoted
from mvreport.reading.cells import MISSING, MISSING_NUMBER, tidy_text
from mvreport.reading.content import Content, as_utf8, undecodable
from mvreport.reading.layout import (
    HEAD_ROWS,
    Grid,
    Row,
    empty_note,
    extent,
    find_header,
    usual_length,
)
from mvreport.reading.memory import NUMBER_BYTES, TEXT_BYTES, require_room
from mvreport.reading.numerals import EXACT_BELOW, agreed, forms_of
from mvreport.reading.options import Options
from mvreport.reading.records import (
    Lines,
    Shape,
    Survey,
    audit,
    find_separator,
    lines_of,
    records,
    require_closed,
    survey,
)
from mvreport.text import loose

_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_HEAD_BYTES = 2**17
_LONE_CR = re.compile(rb"\r(?=[^\n])")


def read_delimited(content: Content, options: Options, notes: list[str], pool: Executor) -> Grid:
    content = as_utf8(content, options.encoding, notes)
    if _LONE_CR.search(content.part(0, _HEAD_BYTES)):  # pandas miscounts lines that end so.
        content = Content(content.name, _LONE_CR.sub(b"\n", content.part(0, -1)))
    try:
        return _Table(content, options, notes).read(pool)
    except UnicodeDecodeError:
        raise undecodable(content) from None


class _Table:
    """A file's layout, as its first lines show it."""

    def __init__(self, content: Content, options: Options, notes: list[str]) -> None:
        self.content, self.options, self.notes = content, options, notes
        lines = _first_lines(content, options.skip or 0)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE) if lines else None
        if declared:
            lines[0] = "\n"
        sep = options.sep or (declared[1] if declared else find_separator(lines[options.skip or 0 :]))
        spaced = sep == " " or any(f"{sep} " in line or line[0] == " " for line in lines)
        head = list(records(lines, sep, spaced))
        rows = [list(map(tidy_text, fields)) for _, fields, _ in head]
        if _has_row_names(rows, lines, sep):
            rows[0].insert(0, "")
        at = find_header(content.name, rows, [number for number, _, _ in head], options, notes)
        for number, _, written in head[: min(at + 1, len(head) - 1) or 1]:
            require_closed(number, written, sep)
        self.first_line = head[at][0] + len(head[at][2])
        body = [row for row in rows[at + 1 :] if any(row)]
        named = extent(rows[at])
        width = max(named, usual_length(row for row in body if extent(row) <= len(rows[at])))
        self.shape = Shape(sep, spaced, at, named, width)
        self.header = (rows[at] + [""] * width)[:width]
        self.head_separators = sum(line.count(sep) for line in islice(lines_of(content), self.first_line - 1))
        self.quotes_codes = any(re.search('"[A-Z]{2}"', line) for line in lines[self.first_line - 1 :])
        self.samples = [_Sample.of(row[place] for row in body if place < len(row)) for place in range(width)]
        self.mark = options.decimal or agreed(mark for each in self.samples for mark in each.marks)
        row_bytes = sum(NUMBER_BYTES if each.numeric else TEXT_BYTES // 2 for each in self.samples)
        require_room(content.name, row_bytes * content.size * len(head) / sum(map(len, lines)))

    def read(self, pool: Executor) -> Grid:
        whole = any(each.whole for each in self.samples)
        surveying = pool.submit(survey, self.content, self.shape.sep, whole)
        markers = {
            place: ["", *each.markers, *(self.options.na or ())] for place, each in enumerate(self.samples)
        }
        checked = None
        try:
            table = self._parse(na_values=markers)
        except (pd.errors.ParserError, pd.errors.ParserWarning):
            checked = audit(self.content, self.shape, self.options.drop_lines)
            table = self._parse(usecols=list(markers), na_values=markers)
        seen = surveying.result()
        lines, empty = (
            checked
            or self._plain_lines(table, seen)
            or audit(self.content, self.shape, self.options.drop_lines)
        )
        if len(lines) != len(table):
            raise MvreportError(
                f"{quoted(self.content.name)} changed while it was read, or has stray quotes."
            )
        again = [place for place, column in table.items() if self._needs_text(place, column, seen)]
        if again and not empty.all():
            table[again] = self._parse(usecols=again, dtype=str, na_values=[""])
        if empty.any():
            self.notes += empty_note(int(np.trim_zeros(empty, "b").sum()), "line")
            table, lines = self._filled(table, empty), lines[~empty]
        # Only with semicolons, which go with decimal commas, can 1.234 throughout be in doubt.
        points = self.shape.sep != ";" and any(
            each.fractions and dtype.kind == "f"
            for each, dtype in zip(self.samples, table.dtypes, strict=True)
        )
        return Grid(
            self.header,
            table,
            lines,
            mark=self.mark or ("." if points else None),
            # R quotes its labels, and leaves a missing one bare.
            may_hold_code_na=lambda: (
                not self.quotes_codes or any(b'"NA"' in each for each in self.content.blocks())
            ),
        )

    def _parse(self, **settings: Any) -> pd.DataFrame:
        # pandas parses on several cores only from a path, but misjudges quotes in the lines that it skips.
        by_path = isinstance(self.content.held, Path) and self.first_line == 2
        with warnings.catch_warnings(), self.content.open() as stream:
            for _ in range(self.first_line - 1):
                stream.readline()
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            return pd.read_csv(
                self.content.held if by_path else stream,
                sep=self.shape.sep,
                decimal=self.mark or ".",
                compression=None,
                header=None,
                names=range(self.shape.width),
                index_col=False,
                skiprows=int(by_path),
                skipinitialspace=self.shape.spaced,
                skip_blank_lines=False,
                keep_default_na=False,
                **_EXACT_FLOATS,
                **settings,
            )

    def _needs_text(self, place: int, column: pd.Series, seen: Survey) -> bool:
        """Whether pandas' typing of a column may have lost something of what was written."""
        kind, sample = column.dtype.kind, self.samples[place]
        if any(loose(self.header[place]) == loose(name) for name in self.options.types):
            return True
        if kind == "O":
            mixed = column.dtype == object and pd.api.types.infer_dtype(column) != "string"
            return bool(mixed or (sample.markers and column.hasnans))
        if kind == "b":
            return self.options.na is not None
        if kind != "f":
            return seen.padded_codes
        if sample.fractions:
            return self.mark is None and self.shape.sep == ";"
        unsure = self.mark is None and self.shape.sep != "," and (column % 1 > 0).any()
        return bool(seen.padded_codes or unsure or (column.abs() >= EXACT_BELOW).any())

    def _plain_lines(self, table: pd.DataFrame, seen: Survey) -> Lines | None:
        """As `audit`, when counting shows each row to be one whole line."""
        tail = self.content.part(self.content.size - 256, 256).replace(b"\r\n", b"\n")
        count = len(table)
        filled = count - max(0, len(tail) - len(tail.rstrip(b"\r\n")) - 1)
        if seen.quotes and seen.lines != self.first_line - 1 + count:
            return None
        # pandas fills a short or empty row with missing values, and lets some long rows pass.
        gaps = np.flatnonzero(table[self.shape.width - 1].isna().to_numpy()[:filled])
        excess = seen.separators - self.head_separators - filled * (self.shape.width - 1)
        if seen.quotes and (excess or len(gaps)):
            if self.mark == self.shape.sep:
                return None
            texts = [column.astype(str) for _, column in table.items() if column.dtype.kind == "O"]
            excess -= sum(column.str.count(re.escape(self.shape.sep)).sum() for column in texts)
        for _, column in table.items():
            if not len(gaps):
                break
            gaps = gaps[pd.isna(column.array[gaps])]
        if excess or len(gaps):
            return None
        empty = np.zeros(count, dtype=bool)
        empty[filled:] = True
        return np.arange(self.first_line, self.first_line + count), empty

    def _filled(self, table: pd.DataFrame, empty: NDArray[np.bool_]) -> pd.DataFrame:
        """Without the empty lines, and with whole numbers again where only those had made them floats."""
        table = table[~empty].reset_index(drop=True)
        for place, column in table.items():
            if self.samples[place].whole and column.dtype.kind == "f" and (column % 1 == 0).all():
                table[place] = column.astype(np.int64)
        return table


@dataclass(frozen=True)
class _Sample:
    """What a column's first cells show."""

    numeric: bool
    fractions: bool
    whole: bool
    marks: set[str]
    """The decimal marks of numbers that can be read in only one way."""
    markers: set[str]
    """The cells that pandas may take as missing. Any others are found later, at more cost."""

    @classmethod
    def of(cls, cells: Iterable[str]) -> "_Sample":
        distinct = set(cells) - {""}
        filled = distinct - MISSING_NUMBER
        forms = [form for form in forms_of(filled) if form and not form.unit]
        numeric = 2 * len(forms) >= len(filled)
        fractions = not all(form.whole for form in forms)
        return cls(
            numeric,
            fractions,
            numeric and not fractions,
            {form.marks for form in forms if numeric and len(form.marks) == 1},
            {"NA", *(distinct & (MISSING_NUMBER if filled else MISSING))} if numeric else set(),
        )


def _first_lines(content: Content, skip: int) -> list[str]:
    start = content.part(0, _HEAD_BYTES)
    if b"\0" in start or start.startswith((b"%PDF", b"\x89PNG")):
        raise undecodable(content)
    if re.match(rb'\s*(?:<!doctype|<html|<\?xml|<table|\[\s*\{|\{\s*")', start, re.IGNORECASE):
        raise MvreportError(
            f"{quoted(content.name)} is HTML, XML or JSON, not a table. Export the data as CSV."
        )
    lines, size = [], 0
    for line in islice(lines_of(content), skip + HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_BYTES and len(lines) > skip + 12:
            break
    return lines


def _has_row_names(rows: Sequence[Row], lines: Sequence[str], sep: str) -> bool:
    """R's write.table gives its row names no field in the header."""
    if not rows[1:] or not any(rows[0]) or any(len(row) != len(rows[0]) + 1 for row in rows[1:] if row):
        return False
    body = list(filter(None, rows[1:]))
    if not any(row[-1] for row in body) or len({row[0] for row in body}) < len(body):
        return False
    # Otherwise a comma in each row's number, or a title over two columns, would look the same.
    as_r_writes = sep in " \t" or all(line.startswith('"') for line in lines if line.strip())
    return as_r_writes and (len(rows[0]) > 1 or (lines[0].startswith('"') and body[0][0] == "1"))
