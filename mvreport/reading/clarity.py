"""Refusing a column of text that an analysis would misread."""

import re

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mvreport.errors import MvreportError, quoted
from mvreport.reading.cells import MISSING_NUMBER, MOST_STEPS, Cells
from mvreport.reading.dates import Dates
from mvreport.reading.numerals import Numbers, form_of
from mvreport.reading.source import place_of, source_of

_MOST_SHOWN = 5
_MOST_LABELS = 50_000  # Beyond this a column names rows; no analysis takes it as a category.
_MOST_DOSES = 10
_DAY = re.compile(
    r"\d{4}-\d\d-\d\d[ T]|\d\d?[./-]\d\d?[./-]\d{4} |\d\d?\.?[ -][^\d]{3,16}[ -]\d{4}\b"
    r"|\d\d?[ -][A-Z][a-z]{2}$"
)
_IN_PANDAS = {
    "number": 'convert the column with pd.to_numeric(…, errors="coerce")',
    "date": 'convert the column with pd.to_datetime(…, errors="coerce")',
    "category": 'convert the column with .astype("category")',
    "caseless": "respell them with .replace()",
}


def require_clear(frame: pd.DataFrame, column: str) -> None:
    """Refuse a column that an analysis would misread: stray cells, or values that read two ways."""
    cells = _text_cells(frame, column)
    if cells and (doubt := _Doubts(frame, column).first(cells)):
        raise MvreportError(f"Column {quoted(column)} {doubt}")


def meant_as_numbers(frame: pd.DataFrame, column: str) -> bool:
    """Whether a column is text only for its stray cells, its units, or numbers that read two ways."""
    try:
        cells = _text_cells(frame, column)
    except MvreportError:
        return False
    filled = cells and cells.tidied().without(MISSING_NUMBER)
    return bool(filled and not filled.as_dates() and (filled.as_numbers() or _has_units(filled)))


def _text_cells(frame: pd.DataFrame, column: str) -> Cells | None:
    dtype = frame[column].dtype
    if isinstance(dtype, pd.CategoricalDtype) or dtype.kind not in "OUS":
        return None
    try:
        return Cells.of(frame[column])
    except TypeError:
        raise MvreportError(f"Column {quoted(column)} holds lists or records, not single values.") from None


class _Doubts:
    def __init__(self, frame: pd.DataFrame, column: str) -> None:
        self.frame, self.column, self.from_file = frame, column, source_of(frame) is not None

    def first(self, cells: Cells) -> str | None:
        filled = cells.tidied().without(MISSING_NUMBER)
        if dates := filled.as_dates():
            return self._unread(filled, dates, "date")
        if numbers := filled.as_numbers():
            # In memory, a few plain whole numbers were made text to serve as labels.
            steps = len(cells.distinct) <= MOST_STEPS and all(map(float.is_integer, numbers.values))
            if steps and filled is cells and not numbers.changes():
                return None
            return self._unread(filled, numbers, "number")
        if _has_units(filled):
            return (
                f"holds numbers with units, such as {self._cell(filled, 0)}. To read numbers, all in one "
                f"unit, {self._remedy('number')}. {self._or_labels()}"
            )
        if len(filled.distinct) > MOST_STEPS and all(map(_DAY.match, filled.distinct[:1000])):
            return (
                f"seems to hold dates, such as {self._cell(filled, 0)}, in a spelling that cannot be read. "
                f"Write them as 2026-03-28. {self._or_labels()}"
            )
        if self.from_file and cells.has_doubtful_na():
            return (
                f"has {self._cell(cells, cells.distinct.index('NA'))} among two-letter codes. If it means "
                f'missing, set the option na to "NA". If it is a code, {self._remedy("category")}.'
            )
        if len(cells.distinct) <= _MOST_LABELS and (twins := cells.twins()):
            pairs = "; ".join(" and ".join(self._cell(cells, at) for at in group[:3]) for group in twins[:3])
            return (
                f"has labels that differ only in case, spacing or a full stop: {pairs}. "
                f"If they mean the same, {self._remedy('caseless')}. "
                f"If they differ, {self._remedy('category')}."
            )
        return None

    def _unread(self, cells: Cells, reading: Numbers | Dates, kind: str) -> str:
        strays = np.flatnonzero(np.append(pd.isna(reading.values), False)[cells.codes])
        if len(strays):
            return (
                f"holds {kind}s, except for {self._rows(cells, strays)}. Correct "
                f"{'that cell' if len(strays) == 1 else 'those cells'}. Or, to count any cell that is not a "
                f"{kind} as missing, {self._remedy(kind)}. {self._or_labels()}"
            )
        at = reading.twofold()
        if at is not None and self.from_file:
            return f"can be read in two ways. {twofold_advice(self._cell(cells, at), kind)}"
        if self.from_file and isinstance(reading, Numbers) and reading.own_mark and not reading.proven_mark:
            pair = next(at for at, cell in enumerate(cells.distinct) if "," in cell)
            return (
                f"can be read in two ways. Nothing shows whether {self._cell(cells, pair)} is a decimal or a "
                f"list of two numbers. If it is a decimal, {self._remedy(kind)}. {self._or_labels()}"
            )
        return (
            f"holds {kind}s as text, such as {self._cell(cells, 0)}. To use them as {kind}s, "
            f"{_IN_PANDAS[kind]}. To use them as labels, {_IN_PANDAS['category']}."
        )

    def _or_labels(self) -> str:
        return f"If the values are labels, {self._remedy('category')}."

    def _remedy(self, kind: str) -> str:
        return (
            f'set the option types to {quoted(self.column)[:-1]}={kind}"'
            if self.from_file
            else _IN_PANDAS[kind]
        )

    def _cell(self, cells: Cells, at: int) -> str:
        return self._rows(cells, np.flatnonzero(cells.codes == at)[:1])

    def _rows(self, cells: Cells, rows: NDArray[np.intp]) -> str:
        shown = ", ".join(
            f"{quoted(cells.distinct[cells.codes[row]])} ({place_of(self.frame, int(row))})"
            for row in rows[:_MOST_SHOWN]
        )
        return shown if len(rows) <= _MOST_SHOWN else f"{shown} and {len(rows) - _MOST_SHOWN:,} more"


def twofold_advice(cell: str, kind: str) -> str:
    if kind == "date":
        return (
            f"Nothing shows whether {cell} has the day or the month first. "
            'Set the option dates to "dmy" or "mdy".'
        )
    return (
        f"Nothing shows whether {cell} has decimals or thousands. "
        'Set the option decimal to the decimal mark of the file, "." or ",".'
    )


def _has_units(cells: Cells) -> bool:
    """Measurements such as 71.5 kg, unlike a few repeated doses or names such as 12a, 14b, 7c."""
    if len(cells.distinct) <= max(2, min(_MOST_DOSES, cells.counts.sum() // 2)):
        return False
    forms = list(map(form_of, cells.distinct[:1000]))
    units = [form.unit or form.sign for form in forms if form and (form.unit or form.sign)]
    return 2 * len(units) > len(forms) and len(set(units)) <= 2
