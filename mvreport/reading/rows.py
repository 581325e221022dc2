"""Rows that are not data: units, a second header, totals and footnotes."""

import re
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from mvreport.errors import MvreportError, listed
from mvreport.reading.cells import MISSING_NUMBER, Cells
from mvreport.reading.layout import TELLING_COLUMNS, Grid, holds_values, is_value, line_list
from mvreport.reading.numerals import Numbers
from mvreport.reading.options import Options

_TOTAL = re.compile(
    r"(?:grand |sub-? ?|column )?(?:totale?s?|totaal|sum|summe|gesamt|insgesamt|итого|всего|合计|总计|合計)"
    r"\W*(?:\(.*\))?",
    re.IGNORECASE,
)
_SUBTOTAL = re.compile(r"\s*(?:sub-? ?total.*|(?P<of>\S.*) total\s*)", re.IGNORECASE)
_SUMMARY = re.compile(r".*\b(?:totals?|all|overall|mean|average|avg)\b.*", re.IGNORECASE)
_NEAR_END = 4
_SUBTOTALS_UP_TO = 20_000


def drop_lines(grid: Grid, options: Options, notes: list[str]) -> None:
    if not options.drop_lines:
        return
    dropped = np.isin(grid.lines, _resolve(grid, options.drop_lines, "drop_lines"))
    numbers = grid.lines[dropped].tolist()
    plural, verb = ("s", "were") if numbers[1:] else ("", "was")
    notes.append(f"{grid.word.capitalize()}{plural} {line_list(numbers)} {verb} left out on request.")
    grid.table = grid.table[~dropped].reset_index(drop=True)
    grid.lines = grid.lines[~dropped]


def _resolve(grid: Grid, wanted: list[int], option: str) -> list[int]:
    for line in wanted:
        if line not in grid.lines and not -len(grid.lines) <= line < 0:
            raise MvreportError(
                f"{option} cannot be {line}: that is no row of data. The rows run from {grid.word} "
                f"{grid.lines[0]} to {grid.lines[-1]}, or from -{len(grid.lines)} to -1 counted from the end."
            )
    return [int(grid.lines[line]) if line < 0 else line for line in wanted]


def require_data_rows(grid: Grid, options: Options) -> None:
    kept = _resolve(grid, options.keep_lines, "keep_lines")
    found = {at: what for at, what in _suspects(grid) if grid.lines[at] not in kept}
    if not found:
        return
    at, what = min(found.items())
    lines = [*options.drop_lines, *(int(grid.lines[each]) for each in sorted(found))]
    if list(found) == [len(grid.lines) - 1] and not options.drop_lines:
        lines = [-1]
    above = grid.lines[0] - 1
    names = f" If it holds the column names, set the option skip to {above}." if "header" in what else ""
    raise MvreportError(
        f"{grid.word.capitalize()} {grid.lines[at]} looks like {what}: "
        f"{listed(filter(None, _row(grid, at)), most=4)}. Set the option drop_lines to {line_list(lines)} to "
        f"leave {'such rows' if len(found) > 1 else 'it'} out, or the option keep_lines to "
        f"{line_list([*options.keep_lines, int(grid.lines[at])])} if it is data.{names}"
    )


def _suspects(grid: Grid) -> Iterator[tuple[int, str]]:
    count = len(grid.lines)
    if count < 2:
        return
    grid = replace(grid, header=grid.header[:TELLING_COLUMNS], table=grid.table.iloc[:, :TELLING_COLUMNS])
    texts = [grid.table[place] for place, dtype in grid.table.dtypes.items() if dtype.kind == "O"]
    ends = range(max(1, count - _NEAR_END), count)
    for at in reversed(ends):
        first, *others = _row(grid, at)
        if (
            len(others) < 2
            or any(others)
            or not re.search(r"\w+[:.]? \S+ \S|\w: |^[*#†]", first)
            or is_value(first)
        ):
            break
        yield at, "a note below the table"
    if _is_heading(grid):
        yield 0, "a row of units or a second header"
    for at in (0, *ends):
        if _is_total(grid, at):
            yield at, "a row of totals"
    if len(texts) == len(grid.header) > 1:  # Files joined end to end repeat the names, so all is text.
        for at in np.flatnonzero(texts[1] == grid.header[1])[:20].tolist():
            if _row(grid, at) == grid.header:
                yield at, "the column names again"
    if count <= _SUBTOTALS_UP_TO:
        for column in texts[:2]:
            cells = Cells.of(column.astype(str))
            labels = {cell.strip().casefold() for cell in cells.distinct}
            found = zip(map(_SUBTOTAL.fullmatch, cells.distinct), cells.counts, strict=True)
            codes = [
                at
                for at, (match, rows) in enumerate(found)
                if match and (not match["of"] or (rows == 1 and match["of"].casefold() in labels))
            ]
            yield from ((int(at), "a row of totals") for at in np.flatnonzero(np.isin(cells.codes, codes)))


def _row(grid: Grid, at: int) -> list[str]:
    return [_text(cell) for cell in grid.table.iloc[at].tolist()]


def _text(cell: object) -> str:
    return "" if pd.isna(cell) is True else str(cell).strip().removesuffix(".0")


def _is_heading(grid: Grid) -> bool:
    """Whether the first row has words, and no values, above the columns of values."""
    tops, repeats = [], False
    for place, top in enumerate(_row(grid, 0)):
        if top and top not in MISSING_NUMBER:
            below = list(map(_text, grid.table[place].array[1:21]))
            if not holds_values(below):
                repeats |= top in below
            elif is_value(top):
                return False
            else:
                tops.append(top)
    if repeats:
        return False
    # A lone word with a digit, such as "<5", is a stray cell, which blocks only the analyses that use it.
    return any(not re.search(r"(?<![^\W\d])(?<![\^-])\d", top) for top in tops)


def _is_total(grid: Grid, at: int) -> bool:
    """Whether a row is labelled as a total, or is vaguely labelled or unlabelled and sums up the others."""
    row = _row(grid, at)
    words = [(place, cell) for place, cell in enumerate(row) if cell and not is_value(cell)]
    for place, cell in words[:1]:
        if _SUMMARY.fullmatch(cell) or _TOTAL.fullmatch(cell):
            if (grid.table[place].astype(str).str.strip() == cell).sum() > 1:
                return False
            return bool(_TOTAL.fullmatch(cell) and len(words) < sum(map(bool, row)) and at) or _sums_up(
                grid, at, 1
            )
    unlabelled = not words and at == len(grid.lines) - 1 and at > 2
    return unlabelled and _sums_up(grid, at, max(2, sum(map(bool, row))), means=False)


def _sums_up(grid: Grid, at: int, needed: int, means: bool = True) -> bool:
    """Whether this many cells of a row are the sum, or the mean, of the rest of their columns."""
    filled = [grid.table[place] for place, cell in enumerate(_row(grid, at)) if is_value(cell)]
    misses = 0
    for column in filled:
        if column.dtype.kind not in "iuf":
            cells = Cells.of(column).tidied()
            column = cells.spread(Numbers(cells.distinct).values)
        values = column.to_numpy(float)
        others = values[:at] if at else values[1:]
        total, count = np.nansum(others), np.count_nonzero(others == others)
        targets = [total, total / max(count, 1)] if means else [total]
        # A 1 below a single 1 among zeros is no sum.
        misses += bool(
            np.count_nonzero(np.nan_to_num(others)) < 2
            or not np.isclose(values[at], targets, rtol=5e-3).any()
        )
        if len(filled) - misses < needed:
            return False
    return len(filled) >= needed
