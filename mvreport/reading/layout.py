"""Where the table is among a file's first rows, and what its columns are called."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, compress, pairwise
from statistics import multimode

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.errors import MvreportError, listed, quoted
from mvreport.reading.cells import MISSING_NUMBER
from mvreport.reading.dates import looks_like_date
from mvreport.reading.numerals import Numbers, form_of
from mvreport.reading.options import Options

HEAD_ROWS = 200
TELLING_COLUMNS = 100
"""Enough of a row to tell names, units or totals from data."""
Row = Sequence[str]


@dataclass
class Grid:
    """What each format's reader gives: columns, numbered from 0, that are typed already or still text."""

    header: list[str]
    table: pd.DataFrame
    lines: NDArray[np.intp]
    """Each row's line in the file, without the empty ones."""
    word: str = "line"
    free_form: bool = True
    """Whether people can put anything in any row, as in text and sheets."""
    finished: Collection[int] = ()
    """Columns of labels that need no more work."""
    sep: str | None = None
    decimal: str = "."
    """The decimal mark of the columns that are typed already."""
    sample: Numbers | None = None
    """How the first cells of those columns were written."""
    may_hold_code_na: Callable[[], bool] = lambda: True
    """Whether a cell "NA" could be a label, as far as the file's quotes show."""
    labels: dict[str, str] = field(default_factory=dict)


def is_value(cell: str) -> bool:
    """Whether a cell is a number or a date, unlike a name."""
    form = form_of(cell)
    return (form is not None and not form.unit) or looks_like_date(cell)


def holds_values(cells: Iterable[str]) -> bool:
    seen = [is_value(cell) for cell in cells if cell and cell not in MISSING_NUMBER]
    return 2 * sum(seen) > len(seen)


def extent(row: Row) -> int:
    """The number of fields, without empty ones at the end."""
    return next((at for at in range(len(row), 0, -1) if row[at - 1].strip()), 0)


def usual_length(rows: Iterable[Row]) -> int:
    return max(multimode(map(len, rows)), default=0)


def find_header(
    name: str, rows: Sequence[Row], lines: Sequence[int], options: Options, notes: list[str]
) -> int:
    """The position of the row of names, below any title or notes."""
    filled = [at for at, row in enumerate(rows) if any(row) and lines[at] > (options.skip or 0)]
    if not filled:
        below = f" below line {options.skip}" if options.skip else ""
        raise MvreportError(f"{quoted(name)} is empty{below}.")
    header = filled[0]
    if options.skip is None:
        header = _first_of_table(rows, filled)
        # What looked like a title may be the names, with some of them blank.
        only_values = header - 1 in filled and all(map(is_value, filter(None, rows[header])))
        if header != filled[0] and (only_values or _is_data(rows[header], rows[header + 1 :])):
            header = filled[filled.index(header) - 1]
        if _is_data(rows[header], rows[header + 1 :]):
            raise MvreportError(
                f"{quoted(name)} seems to have no column names: line {lines[header]} holds "
                f"{listed(filter(None, rows[header]), most=4)}. Add a line of names above it. If these are "
                f"the names, set the option skip to {lines[header] - 1}."
            )
    if any(map(any, rows[:header])):
        above = lines[header] - 1
        notes.append(
            f"{counted(above, 'line')} above the column names {'was' if above == 1 else 'were'} skipped."
        )
    return header


def _first_of_table(rows: Sequence[Row], filled: list[int]) -> int:
    body = [rows[at] for at in filled[len(filled) // 2 :]]
    used = Counter(chain.from_iterable(compress(range(len(row)), row) for row in body))
    # Remarks beside a few rows need no name.
    fewest_names = 3 if sum(2 * count > len(body) for count in used.values()) > 2 else min(len(used), 2)
    left, length = min(used), usual_length(body)

    def is_note(at: int) -> bool:
        """A title, a comment or a `key, value` pair; not names, of which only the first may be blank."""
        row = rows[at]
        if row[0].startswith("#") and extent(row) != length and (len(row) != length or row[0][:2] == "# "):
            return True
        above_comment = row[0][:2] == "# " and any(
            each[0][:2] == "# " for each in rows[at + 1 : at + 2] if each
        )
        return above_comment or len(row) < length - 1 or extent(row) - left < fewest_names

    start = next((at for at in filled if not is_note(at)), filled[0])
    # Notes as wide as the table give themselves away by the empty line between them and the names.
    for above, at in pairwise(filled[filled.index(start) :][:12]):
        if above > start and (extent(rows[above]) - left > 2 or any(map(is_value, rows[above][left:][:1]))):
            break
        if at > above + 1:
            names = not is_note(at) and not any(map(is_value, rows[at]))
            values = any(any(map(is_value, row)) for row in rows[at + 1 : at + 2])
            if names and values and not _is_data(rows[at], rows[at + 1 :]) and _all_named(rows[at][left:]):
                return at
            break
    return start


def _all_named(row: Row) -> bool:
    return all(cell and cell not in MISSING_NUMBER for cell in row[1 : extent(row)])


def _is_data(row: Row, below: Sequence[Row]) -> bool:
    """Whether a row has values wherever the rows below it do. Years or wavelengths can be names, though."""
    row = row[:TELLING_COLUMNS]
    places = [at for at in range(len(row)) if holds_values(each[at] for each in below[:20] if at < len(each))]
    cells = [row[at] for at in places if row[at] and row[at] not in MISSING_NUMBER]
    if not cells or not all(map(is_value, cells)):
        return False
    if len(cells) > 1 and all(map(looks_like_date, cells)):
        return False
    values = Numbers(cells).values
    if all(cell.isdigit() for cell in cells) and ((values > 1800) & (values < 2200)).all():
        return False
    steps = np.diff(values)
    even = (
        len(steps) > 1
        and steps[0] != 0
        and np.allclose(steps, steps[0], rtol=0.25 if len(steps) > 5 else 1e-9)
    )
    return not (even or cells == ["0", "1"] == list(row) or list(filter(None, row)) == ["0"])


def line_list(lines: Sequence[int]) -> str:
    more = f" and {len(lines) - 20:,} more" if lines[20:] else ""
    return ", ".join(map(str, lines[:20])) + more


def empty_note(count: int, thing: str) -> list[str]:
    return (
        [f"{counted(count, f'empty {thing}')} {'was' if count == 1 else 'were'} left out."] if count else []
    )


def counted(count: int, thing: str) -> str:
    return f"{count:,} {thing}{'' if count == 1 else 's'}"
