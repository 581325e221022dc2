"""CSV and its kin. pandas parses; a count of the bytes shows when its result needs a closer look."""

import re
import warnings
from collections.abc import Sequence
from concurrent.futures import Executor
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mvreport.errors import MvreportError, quoted
from mvreport.reading.cells import TEXT, Cells, tidy_text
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
from mvreport.reading.numerals import EXACT_BELOW, Numbers, has_fractions
from mvreport.reading.options import Options
from mvreport.reading.plan import Plan
from mvreport.reading.records import Shape, audit, find_separator, records, require_closed, standard
from mvreport.reading.survey import Survey, survey

_OLD_PANDAS = tuple(map(int, pd.__version__.split(".")[:2])) < (3, 1)
_EXACT_FLOATS = {"float_precision": "round_trip"} if _OLD_PANDAS else {}
_HEAD_BYTES = 2**17
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\d([ T])\d\d:\d\d:\d\d")


def read_delimited(content: Content, options: Options, notes: list[str], pool: Executor) -> Grid:
    content = as_utf8(content, options.encoding, notes)
    start = content.start(_HEAD_BYTES)
    if b"\0" in start or start.startswith((b"%PDF", b"\x89PNG")):
        raise undecodable(content)
    if re.match(rb'\s*(?:<!doctype|<html|<\?xml|<table|\[\s*\{|\{\s*")', start, re.IGNORECASE):
        raise MvreportError(
            f"{quoted(content.name)} is HTML, XML or JSON, not a table. Export the data as CSV."
        )
    try:
        content = standard(content, start)
        header, rows, shape = _head(content, options, notes)
        return _grid(content, header, rows, shape, options, notes, pool)
    except UnicodeDecodeError:
        raise undecodable(content) from None


def _head(content: Content, options: Options, notes: list[str]) -> tuple[list[str], list[Row], Shape]:
    """The names, the first rows below them, and the layout."""
    skip, lines, size = options.skip or 0, [], 0
    for line in islice(content.lines(), skip + HEAD_ROWS):
        lines.append(line)
        size += len(line)
        if size > _HEAD_BYTES and len(lines) > skip + 12:
            break
    if declared := re.fullmatch(r'"?sep=(.)"?\W*', "".join(lines[:1]), re.IGNORECASE):
        lines[0] = "\n"
    sep = options.sep or (declared[1] if declared else find_separator(lines[skip:]))
    spaced = sep == " " or any(f"{sep} " in line or line[0] == " " for line in lines)
    head = list(records(lines, sep, spaced))
    rows = [list(map(tidy_text, fields)) for _, fields, _ in head]
    if _has_row_names(rows, lines, sep):
        rows[0].insert(0, "")
    at = find_header(content.name, rows, [number for number, _, _ in head], options, notes)
    for number, _, written in head[: min(at + 1, len(head) - 1) or 1]:
        require_closed(number, written, sep)
    body: list[Row] = list(filter(any, rows[at + 1 :]))
    width = max(extent(rows[at]), usual_length(row for row in body if extent(row) <= len(rows[at])))
    above = head[at][0] + len(head[at][2]) - 1
    shape = Shape(sep, spaced, above, extent(rows[at]), width, content.size * len(head) / size)
    return (rows[at] + [""] * width)[:width], body, shape


def _has_row_names(rows: Sequence[Row], lines: Sequence[str], sep: str) -> bool:
    """R's write.table gives its row names no field in the header."""
    body = list(filter(None, rows[1:]))
    if not body or not any(rows[0]) or any(len(row) != len(rows[0]) + 1 for row in body):
        return False
    if not any(row[-1] for row in body) or len({row[0] for row in body}) < len(body):
        return False
    # Otherwise a comma in each row's number, or a title over two columns, would look the same.
    as_r_writes = sep in " \t" or all(line.startswith('"') for line in lines if line.strip())
    return as_r_writes and (len(rows[0]) > 1 or (lines[0].startswith('"') and body[0][0] == "1"))


def _grid(
    content: Content,
    header: list[str],
    rows: list[Row],
    shape: Shape,
    options: Options,
    notes: list[str],
    pool: Executor,
) -> Grid:
    plan = Plan(header, rows, shape.sep, options)
    texts = shape.width - len(plan.numbers)
    require_room(content.name, shape.rows * (NUMBER_BYTES * len(plan.numbers) + TEXT_BYTES // 2 * texts))
    labels = [at for at, cells in plan.varied.items() if not holds_values(cells)]
    surveying = pool.submit(survey, content, shape, bool(plan.whole), bool(labels))
    table = None
    with suppress(pd.errors.ParserError, pd.errors.ParserWarning):
        table = _parse(content, shape, **plan.settings())
    seen = surveying.result()
    if table is not None and _is_regular(table, seen, shape.sep):
        lines = np.arange(shape.above + 1, shape.above + 1 + len(table))
    else:
        content, lines, empty = audit(content, shape, options.drop_lines)
        shape = replace(shape, above=0)
        notes += empty_note(empty, "line")
        table = _parse(content, shape, usecols=range(shape.width), **plan.settings())
        if len(table) != len(lines):
            raise MvreportError(f"{quoted(content.name)} has stray quotes.")
    if len(table) and (again := _misread(table, plan, seen)):
        markers = {at: plan.text_markers(at) for at in again}
        table[again] = _parse(content, shape, usecols=again, dtype=str, na_values=markers)
    for at, cells in plan.varied.items():
        table[at] = _timestamps(table[at], min(cells))
    return Grid(
        header,
        table,
        lines,
        finished=() if seen.untidy else labels,
        sep=shape.sep,
        decimal=plan.decimal,
        sample=Numbers(list(set().union(*plan.numbers.values()))),
        may_hold_code_na=lambda: _may_hold_code_na(content, shape),
    )


def _parse(content: Content, shape: Shape, **settings: Any) -> pd.DataFrame:
    # pandas parses on several cores only from a path, but misjudges quotes in the lines that it skips.
    by_path = isinstance(content.held, Path) and shape.above == 1
    with warnings.catch_warnings(), content.open(shape.above) as stream:
        warnings.simplefilter("ignore", pd.errors.DtypeWarning)
        warnings.simplefilter("error", pd.errors.ParserWarning)
        return pd.read_csv(
            content.held if by_path else stream,
            sep=shape.sep,
            compression=None,
            header=None,
            names=range(shape.width),
            index_col=False,
            skiprows=int(by_path),
            skipinitialspace=shape.spaced,
            keep_default_na=False,
            **_EXACT_FLOATS,
            **settings,
        )


def _is_regular(table: pd.DataFrame, seen: Survey, sep: str) -> bool:
    """Whether counting shows each row to be one whole line, which spares the file an audit."""
    last = table.shape[1] - 1
    # pandas fills a short or empty row with missing values, and lets some long rows pass.
    gaps = np.flatnonzero(table[last].array.isna())
    excess = seen.separators - len(table) * last
    if seen.quotes and (excess or len(gaps)):
        for cells in (Cells.of(table[at]) for at, dtype in table.dtypes.items() if dtype.kind == "O"):
            excess -= np.dot(cells.counts, [cell.count(sep) for cell in cells.distinct])
    for at in range(last):
        gaps = gaps[table[at].array[gaps].isna()] if len(gaps) else gaps
    return seen.lines == len(table) and not excess and not len(gaps)


def _misread(table: pd.DataFrame, plan: Plan, seen: Survey) -> list[int]:
    """The columns that pandas typed, and that may have lost something below their first rows."""
    places = {at for at, dtype in table.dtypes.items() if at in plan.numbers and dtype.kind not in "iuf"}
    places |= {at for at in plan.wordy if table[at].dtype != TEXT or infer_dtype(table[at]) != "string"}
    for at in set(plan.whole) - places:
        column = table[at]
        rounded = column.dtype.kind == "f" and (column.abs() >= EXACT_BELOW).any()
        if seen.padded_codes or rounded or (not plan.trusted and has_fractions(column)):
            places.add(at)
    return sorted(places)


def _may_hold_code_na(content: Content, shape: Shape) -> bool:
    """R quotes its labels, and leaves a missing one bare."""
    first_rows = "".join(islice(content.lines(), shape.above, HEAD_ROWS))
    return not re.search('"[A-Z]{2}"', first_rows) or any(b'"NA"' in block for block in content.blocks())


def _timestamps(column: pd.Series, example: str) -> pd.Series:
    """A log's times, which pandas can type if all are spelt alike. It would also take "now" for one."""
    if (found := _TIMESTAMP.fullmatch(example)) and not column.isin(["now", "today"]).any():
        with suppress(ValueError):
            return pd.to_datetime(column, format=f"%Y-%m-%d{found[1]}%H:%M:%S", cache=False)
    return column
