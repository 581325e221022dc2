"""A grid's columns, named and typed."""

import re
from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

from mvreport.errors import MvreportError, listed, quoted, unknown
from mvreport.reading.cells import MISSING, MISSING_NUMBER, Cells, tidy_text
from mvreport.reading.clarity import twofold_advice
from mvreport.reading.dates import SERIAL, Dates, number_as_date
from mvreport.reading.frames import require_distinct
from mvreport.reading.layout import Grid, counted, empty_note
from mvreport.reading.numerals import DECIMAL_COMMA, EXACT_BELOW, Numbers, agreed
from mvreport.reading.options import Options
from mvreport.reading.source import annotate
from mvreport.text import loose

_NO_NAME = re.compile(r"|Unnamed: [\d.]+")
_TEXT = pd.Series(["text"]).dtype


def typed_frame(grid: Grid, options: Options, notes: list[str]) -> pd.DataFrame:
    frame = _named(grid, notes)
    typing = _Typing(grid, options, frame)
    for name, column in frame.items():
        if (typed := typing.column(name, column)) is not column:
            frame[name] = typed
    notes += [sentence.replace("{}", listed(names), 1) for sentence, names in typing.changes.items()]
    gappy = (column.array for _, column in frame.items() if column.dtype != np.int64)
    if missing := sum(np.count_nonzero(values.isna()) for values in gappy):
        verb = "is" if missing == 1 else "are"
        notes.append(f"{counted(int(missing), 'cell')} in the file {verb} empty or marked as missing.")
    for what, by_column in (("labels", grid.labels), ("units", typing.units)):
        if by_column:
            annotate(frame, what, by_column)
    return frame


def _named(grid: Grid, notes: list[str]) -> pd.DataFrame:
    names = list(map(tidy_text, grid.header))
    unnamed = [at for at, name in enumerate(names) if _NO_NAME.fullmatch(name)]
    dropped = {
        at for at in unnamed if not any(str(cell).strip() for cell in grid.table[at].dropna().unique())
    }
    notes += empty_note(sum(any(names[:at]) and any(names[at:]) for at in dropped), "column")
    for at in (at for at in unnamed if at not in dropped):
        first = dropped.issuperset(range(at))
        if first and _is_counter(grid.table[at]) and len(names) - len(dropped) > 1:
            notes.append(f"Column {at + 1} has no name and only numbers the rows, so it was left out.")
            dropped.add(at)
        else:
            names[at] = "row" if first and "row" not in names else f"column {at + 1}"
            notes.append(f"Column {at + 1} has no name and is called {quoted(names[at])} here.")
    require_distinct(f"\0{at}" if at in dropped else name for at, name in enumerate(names))
    frame = grid.table.copy(deep=False)
    for at in dropped:
        del frame[at]
    frame.columns = [name for at, name in enumerate(names) if at not in dropped]
    return frame


def _is_counter(column: pd.Series) -> bool:
    """Row numbers, perhaps of a filtered or shuffled table, but not years."""
    if column.dtype.kind not in "iuf" and not all(str(cell).strip().isdigit() for cell in column.array[:20]):
        return False
    numbers = pd.to_numeric(column, errors="coerce")
    return bool((numbers % 1 == 0).all() and numbers.min() >= 0 and not numbers.between(1500, 2200).all())


class _Typing:
    def __init__(self, grid: Grid, options: Options, frame: pd.DataFrame) -> None:
        self.grid, self.options = grid, options
        self.changes: dict[str, list[str]] = defaultdict(list)
        self.units: dict[str, str] = {}
        self.types = {_find(name, frame.columns): kind for name, kind in options.types.items()}
        self.written = {
            name: Cells.of(frame[name])
            for name, dtype in frame.dtypes.items()
            if (dtype.kind == "O" and _is_text(frame[name]))
            or (self.types.get(name) == "date" and dtype.kind != "M")
        }
        self.cells = {name: cells.tidied().without(options.na or ()) for name, cells in self.written.items()}
        self.filled = {name: cells.without(MISSING_NUMBER) for name, cells in self.cells.items()}
        # What one column shows about decimal marks or the order of dates decides for the others.
        self.numbers = {
            name: cells.as_numbers(options.decimal or grid.mark) for name, cells in self.filled.items()
        }
        self.dates = {name: cells.as_dates(options.dates) for name, cells in self.filled.items()}
        self.mark = (
            options.decimal or grid.mark or agreed(each.own_mark for each in self.numbers.values() if each)
        )
        self.order = options.dates or agreed(each.own_order for each in self.dates.values() if each)

    def column(self, name: str, column: pd.Series) -> Any:
        kind = self.types.get(name)
        if name not in self.cells:
            if self.grid.mark == "," and column.dtype.kind == "f" and (column % 1 > 0).any():
                self.changes[DECIMAL_COMMA].append(name)
            return self._already_typed(column, kind)
        cells = self.filled[name]
        if (
            kind in (None, "date")
            and (dates := self._dates(name, kind))
            and self._accept(name, dates, "date")
        ):
            return cells.spread(dates.values.array)
        if (
            kind in (None, "number")
            and (numbers := self._numbers(name, kind))
            and self._accept(name, numbers, "number")
        ):
            if numbers.sign == "%" or (kind and numbers.has_unit):
                self.units[name] = numbers.sign
            values = cells.spread(numbers.values)
            whole = numbers.whole and (np.abs(values) < EXACT_BELOW).all()
            return self._already_typed(pd.Series(values.astype(np.int64) if whole else values), None)
        return self._labels(name, kind, column)

    def _dates(self, name: str, kind: str | None) -> Dates | None:
        dates = self.dates[name]
        if dates is None and kind:
            written = self.filled[name].distinct
            if any(map(SERIAL.fullmatch, written)):
                self.changes["Numbers in {} were read as a spreadsheet's days from 1900."].append(name)
            return Dates(list(map(number_as_date, written)), self.order)
        if dates and dates.order is None and self.order:
            return Dates(self.filled[name].distinct, self.order)
        return dates

    def _numbers(self, name: str, kind: str | None) -> Numbers | None:
        numbers = self.numbers[name]
        if kind or (numbers and numbers.mark is None and self.mark):
            return Numbers(self.filled[name].distinct, self.mark, units=bool(kind))
        return numbers

    def _accept(self, name: str, reading: Numbers | Dates, kind: str) -> bool:
        """A doubtful column stays text, for `require_clear` to refuse if an analysis uses it."""
        cells, strays, twofold = self.filled[name], pd.isna(reading.values), reading.twofold()
        if name not in self.types and (strays.any() or twofold is not None):
            return False
        if twofold is not None:
            advice = twofold_advice(quoted(cells.distinct[twofold]), kind)
            raise MvreportError(f"Column {quoted(name)} can be read in two ways. {advice}")
        if strays.any():
            odd = listed((cells.distinct[at] for at in np.flatnonzero(strays)), most=3)
            if strays.all():
                raise MvreportError(f"Column {quoted(name)} holds no {kind}s, but {odd}.")
            count = counted(int(cells.counts[strays].sum()), "cell")
            self.changes[f"In {{}}, {count} that held no {kind} counted as missing: {odd}."].append(name)
        for sentence in reading.changes():
            self.changes[sentence].append(name)
        return True

    def _already_typed(self, column: pd.Series, kind: str | None) -> pd.Series:
        if column.dtype.kind == "f" and column.dtype != np.float64:
            column = column.astype(np.float64)
        if column.dtype.kind in "iuf" and self.options.na:
            absent = column.isin(Numbers(sorted(self.options.na), self.mark).values)
            column = column.mask(absent) if absent.any() else column
        return column.astype("category") if kind in ("category", "caseless") else column

    def _labels(self, name: str, kind: str | None, column: pd.Series) -> Any:
        cells, na = self.cells[name], self.options.na
        if na is None:
            doubtful = cells.has_doubtful_na() and self.grid.may_hold_code_na()
            cells = cells.without(MISSING - {"NA"} if doubtful else MISSING)
        if not cells.distinct:
            return np.full(len(cells.codes), np.nan)
        if kind is None and all(cell.lower() in ("true", "false") for cell in cells.distinct):
            truths = cells.spread(pd.array([cell.lower() == "true" for cell in cells.distinct]))
            return truths if truths.isna().any() else truths.to_numpy(bool)
        if kind != "category" and (merged := cells.merged(only_answers=kind is None)) is not cells:
            self.changes["Labels in {} that differ only in case were read as one."].append(name)
            cells = merged
        # A Categorical is how a settled column passes `require_clear`.
        if kind == "category" or (na is not None and cells.has_doubtful_na()):
            return pd.Categorical.from_codes(cells.codes, cells.distinct).reorder_categories(
                _in_order(cells.distinct)
            )
        if cells is self.written[name] and column.dtype == _TEXT:
            return column
        return pd.Series(pd.array(cells.distinct, dtype=_TEXT).take(cells.codes, allow_fill=True))


def _is_text(column: pd.Series) -> bool:
    if isinstance(column.dtype, pd.CategoricalDtype):
        return False
    return bool(column.dtype != object or pd.api.types.infer_dtype(column) in ("string", "empty"))


def _in_order(labels: list[str]) -> list[str]:
    """Numbers by size, then words as in a dictionary."""
    sizes = dict(zip(labels, np.nan_to_num(Numbers(labels).values, nan=np.inf), strict=True))
    return sorted(labels, key=lambda label: (sizes[label], label.casefold(), label.swapcase()))


def _find(name: str, names: Iterable[str]) -> str:
    matches = [each for each in names if each == name] or [
        each for each in names if loose(each) == loose(name)
    ]
    if len(matches) != 1:
        raise unknown("column", name, names)
    return matches[0]
