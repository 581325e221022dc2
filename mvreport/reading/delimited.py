"""CSV and its kin. pandas parses; a count of the bytes shows when its result needs a closer look."""

import re
import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.errors import MvreportError, quoted
from mvreport.reading.cells import MISSING_NUMBER, tidy_text
from mvreport.reading.content import Content, as_utf8, undecodable
from mvreport.reading.layout import (
    HEAD_ROWS,
    Grid,
    Row,
    empty_note,
    extent,
    find_header,
    holds_values,
    usual_length,
)
from mvreport.reading.memory import NUMBER_BYTES, TEXT_BYTES, require_room
from mvreport.reading.numerals import EXACT_BELOW, decimal_mark, form_of
from mvreport.reading.options import Options
from mvreport.reading.records import Shape, audit, find_separator, lines_of, records, require_closed
from mvreport.text import loose

_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_HEAD_BYTES = 2**17


def read_delimited(content: Content, options: Options, notes: list[str], pool: Executor) -> Grid:
    content = as_utf8(content, options.encoding, notes)
    try:
        return _Table(content, options, notes).read(pool)
    except UnicodeDecodeError:
        raise undecodable(content) from None


class _Table:
    def __init__(self, content: Content, options: Options, notes: list[str]) -> None:
        self.content, self.options, self.notes = content, options, notes
        lines = _first_lines(content, options.skip or 0)
        declared = re.fullmatch(r'"?sep=(.)"?\W*', lines[0], re.IGNORECASE) if lines else None
        if declared:
            lines[0] = "\n"
        sep = options.sep or (declared[1] if declared else find_separator(lines[options.skip or 0 :]))
        head = list(records(lines, sep))
        rows = [list(map(tidy_text, fields)) for _, fields, _ in head]
        at = find_header(content.name, rows, [number for number, _, _ in head], options, notes)
        for number, _, written in head[: min(at + 1, len(head) - 1) or 1]:
            require_closed(number, written, sep)
        self.first_line = head[at][0] + len(head[at][2])
        self.header, self.body = rows[at], [row for row in rows[at + 1 :] if any(row)]
        if usual_length(self.body) == len(self.header) + 1 and _has_row_names(self.body, head[at:]):
            self.header = ["", *self.header]
        named = extent(self.header)
        padded = usual_length(row for row in self.body if extent(row) <= len(self.header))
        self.shape = Shape(sep, at, named, max(named, padded))
        self.header = (self.header + [""] * padded)[: self.shape.width]
        self.head_separators = sum(line.count(sep) for line in islice(lines_of(content), self.first_line - 1))
        self.mark = options.decimal or decimal_mark(form_of(cell) for row in self.body for cell in row)
        self.numeric = [holds_values(self._sample(place)[:20]) for place in range(self.shape.width)]
        row_bytes = sum(NUMBER_BYTES if each else TEXT_BYTES // 2 for each in self.numeric)
        require_room(content.name, row_bytes * content.size * len(head) / sum(map(len, lines)))

    def read(self, pool: Executor) -> Grid:
        survey = pool.submit(_survey, self.content, self.shape.sep)
        markers = ["", *MISSING_NUMBER, *(self.options.na or ())]
        inferred = {
            "na_values": {place: markers if each else [""] for place, each in enumerate(self.numeric)}
        }
        every, checked = range(self.shape.width), None
        try:
            columns = self._parse(**inferred)
        except (pd.errors.ParserError, pd.errors.ParserWarning):
            checked = audit(self.content, self.shape, self.options.drop_lines)
            columns = self._parse(usecols=every, **inferred)
        separators, quotes, padded_codes = survey.result()
        if again := [place for place in every if self._needs_text(place, columns[place], padded_codes)]:
            columns.update(self._parse(usecols=again, dtype=str, na_values=[""]))
        count = len(columns[0])
        lines, empty = (
            checked
            or self._plain_lines(list(columns.values()), separators, quotes)
            or audit(self.content, self.shape, self.options.drop_lines)
        )
        if len(lines) != count:
            raise MvreportError(
                f"{quoted(self.content.name)} changed while it was read, or has stray quotes."
            )
        if empty.any():
            self.notes += empty_note(int(np.trim_zeros(empty, "b").sum()), "line")
            columns = {place: self._rows(place, column, ~empty) for place, column in columns.items()}
        # Only with semicolons, which go with decimal commas, can 1.234 throughout be in doubt.
        mark = self.mark or (
            "."
            if self.shape.sep != ";"
            and any(each.dtype.kind == "f" and (each % 1 > 0).any() for each in columns.values())
            else None
        )
        return Grid(self.header, list(columns.values()), lines[~empty], mark=mark)

    def _sample(self, place: int) -> list[str]:
        return [row[place] for row in self.body if place < len(row) and row[place]]

    def _parse(self, **settings: Any) -> dict[int, pd.Series]:
        held = self.content.held
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", pd.errors.DtypeWarning)
            warnings.simplefilter("error", pd.errors.ParserWarning)
            frame = pd.read_csv(
                held if isinstance(held, Path) else self.content.open(),
                sep=self.shape.sep,
                decimal=self.mark or ".",
                compression=None,
                header=None,
                names=range(self.shape.width),
                index_col=False,
                skiprows=self.shape.header + 1,
                skipinitialspace=True,
                skip_blank_lines=False,
                keep_default_na=False,
                **_EXACT_FLOATS,
                **settings,
            )
        return dict(frame.items())

    def _needs_text(self, place: int, column: pd.Series, padded_codes: bool) -> bool:
        """Whether pandas' typing of a column may have lost something of what was written."""
        kind = column.dtype.kind
        if loose(self.header[place]) in map(loose, self.options.types):
            return True
        if kind == "O":
            mixed = column.dtype == object and pd.api.types.infer_dtype(column) != "string"
            return bool(mixed or (self.numeric[place] and column.hasnans))
        if kind == "b":
            return self.options.na is not None
        if kind != "f":
            return padded_codes
        values = column.to_numpy()
        if (values[:HEAD_ROWS] % 1 > 0).any():
            return self.mark is None and self.shape.sep == ";"
        unsure = (
            self.mark is None
            and self.shape.sep != ","
            and (values != np.floor(values)).sum() > column.isna().sum()
        )
        return bool(padded_codes or unsure or (np.abs(values) >= EXACT_BELOW).any())

    def _plain_lines(
        self, columns: list[pd.Series], separators: int, quotes: bool
    ) -> tuple[NDArray[np.intp], NDArray[np.bool_]] | None:
        """As `audit`, when the count of separators proves each row to be one whole line."""
        tail = self.content.part(self.content.size - 256, 256).replace(b"\r\n", b"\n")
        count = len(columns[0])
        filled = count - max(0, len(tail) - len(tail.rstrip(b"\r\n")) - 1)
        unfilled = np.ones(filled, dtype=bool)
        for column in columns:
            if unfilled.any():
                unfilled &= column.isna().to_numpy()[:filled]
        if unfilled.any():
            return None
        separators -= self.head_separators
        if quotes:
            text = "".join(
                "".join(column.dropna().to_numpy(object)) for column in columns if column.dtype.kind == "O"
            )
            if "\n" in text or "\r" in text:
                return None
            separators -= text.count(self.shape.sep)
        if separators != filled * (self.shape.width - 1):
            return None
        positions = np.arange(count)
        return positions + self.first_line, positions >= filled

    def _rows(self, place: int, column: pd.Series, wanted: NDArray[np.bool_]) -> pd.Series:
        """Some rows of a column, as whole numbers again if only the empty lines had made them floats."""
        column = column[wanted].reset_index(drop=True)
        whole = all(form and form.whole for form in map(form_of, self._sample(place)))
        return (
            column.astype(np.int64)
            if whole and column.dtype.kind == "f" and (column % 1 == 0).all()
            else column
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
        if size > _HEAD_BYTES and len(lines) > skip + 30:
            break
    return lines


def _has_row_names(body: Sequence[Row], head: Sequence[Any]) -> bool:
    """R's write.table quotes its row names and gives them no field in the header."""
    starts_quoted = all(written[0].startswith('"') for _, fields, written in head if fields)
    return starts_quoted and any(row[-1] for row in body) and len({row[0] for row in body}) == len(body)


def _survey(content: Content, sep: str) -> tuple[int, bool, bool]:
    """The number of separators, whether there are quotes, and whether a field is a code such as 007."""
    separators, quotes, padded_codes = 0, False, False
    for block in content.blocks():
        if b"\0" in block:
            raise undecodable(content)
        quotes = quotes or b'"' in block
        codes = np.frombuffer(b"\n" + block + b"\n", np.uint8)
        edges = codes == ord(sep)
        separators += int(np.count_nonzero(edges))
        if not padded_codes:
            edges |= codes <= ord('"')  # Line ends, spaces and quotes.
            digits = codes - ord("0") < 10
            ends = np.flatnonzero(edges[:-2] & (codes[1:-1] == ord("0")) & digits[2:]) + 2
            while len(ends) and not padded_codes:
                padded_codes = bool(edges[ends].any())
                ends = ends[digits[ends]] + 1
    return separators, quotes, padded_codes
