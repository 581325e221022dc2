"""A grid's columns, named and typed."""

import re
from collections import defaultdict

import numpy as np
import pandas as pd

from mvreport.errors import MvreportError, find_name, listed, quoted
from mvreport.reading.cells import MISSING, MISSING_NUMBER, TEXT, Cells, tidy_text
from mvreport.reading.clarity import twofold_advice
from mvreport.reading.dates import SERIAL, Dates, number_as_date
from mvreport.reading.frames import require_distinct
from mvreport.reading.layout import Grid, counted, empty_note
from mvreport.reading.numerals import DECIMAL_COMMA, EXACT_BELOW, Numbers, are_lists, has_fractions
from mvreport.reading.options import Options
from mvreport.reading.source import annotate

_NO_NAME = re.compile(r"|Unnamed: [\d.]+")


def typed_frame(grid: Grid, options: Options, notes: list[str]) -> pd.DataFrame:
    names, frame = _names(grid, notes), grid.table
    for at in set(frame.columns) - set(names):
        del frame[at]
    frame.columns = list(names.values())
    typing = _Typing(grid, options, frame, {names.get(at) for at in grid.finished})
    for name in frame.columns if options.na or options.types or grid.decimal == "," else typing.cells:
        frame[name] = typing.column(name, frame[name])
    notes += [sentence.replace("{}", listed(names), 1) for sentence, names in typing.changes.items()]
    others = frame.drop(columns=list(typing.missing_labels))
    if missing := sum(typing.missing_labels.values()) + int(np.count_nonzero(others.isna().to_numpy())):
        verb = "is" if missing == 1 else "are"
        notes.append(f"{counted(missing, 'cell')} in the file {verb} empty or marked as missing.")
    for what, by_column in (("labels", grid.labels), ("units", typing.units)):
        if by_column:
            annotate(frame, what, by_column)
    return frame


def _names(grid: Grid, notes: list[str]) -> dict[int, str]:
    """The name of each column that is kept."""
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
    return {at: name for at, name in enumerate(names) if at not in dropped}


def _is_counter(column: pd.Series) -> bool:
    """Row numbers, perhaps of a filtered or shuffled table, but not years."""
    if column.dtype.kind not in "iuf" and not all(str(cell).strip().isdigit() for cell in column.array[:20]):
        return False
    numbers = pd.to_numeric(column, errors="coerce")
    return bool((numbers >= 0).all() and not has_fractions(numbers) and not numbers.between(1500, 2200).all())


class _Typing:
    def __init__(self, grid: Grid, options: Options, frame: pd.DataFrame, finished: set[str | None]) -> None:
        self.grid, self.options = grid, options
        self.changes: dict[str, list[str]] = defaultdict(list)
        self.units: dict[str, str] = {}
        self.missing_labels: dict[str, int] = {}  # Far quicker to count here than in a column of text.
        self.types = {find_name(name, frame.columns): kind for name, kind in options.types.items()}
        self.cells = {
            name: Cells.of(frame[name]).tidied().without(options.na or ())
            for name, dtype in frame.dtypes.items()
            if (dtype.kind == "O" and name not in finished)
            or (self.types.get(name) == "date" and dtype.kind != "M")
        }
        self.filled = {name: cells.without(MISSING_NUMBER) for name, cells in self.cells.items()}
        self.numbers = {name: cells.as_numbers(options.decimal) for name, cells in self.filled.items()}
        self.dates = {name: cells.as_dates(options.dates) for name, cells in self.filled.items()}
        # What one column shows about decimal marks or the order of dates can decide for the others.
        self.shown = [each for each in (grid.sample, *self.numbers.values()) if each and each.own_mark]
        self.marks = {each.proven_mark for each in self.shown} - {None}
        orders = {each.own_order for each in self.dates.values() if each} - {None}
        self.order = options.dates or (orders.pop() if len(orders) == 1 else None)

    def column(self, name: str, column: pd.Series) -> pd.Series:
        kind = self.types.get(name)
        if name not in self.cells:
            if self.grid.decimal == "," and has_fractions(column):
                self.changes[DECIMAL_COMMA].append(name)
            return self._already_typed(column, kind)
        cells = self.filled[name]
        dates = self._dates(name, kind) if kind in (None, "date") else None
        if dates and self._accept(name, dates, "date"):
            return cells.spread(dates.values.array)
        numbers = self._numbers(name, kind) if kind in (None, "number") else None
        if numbers and self._accept(name, numbers, "number"):
            if numbers.sign == "%" or (kind and numbers.has_unit):
                self.units[name] = numbers.sign
            values = cells.spread(numbers.values)
            whole = numbers.whole and (values.abs() < EXACT_BELOW).all()
            return self._already_typed(values.astype(np.int64) if whole else values, None)
        return self._labels(name, kind)

    def _dates(self, name: str, kind: str | None) -> Dates | None:
        dates, written = self.dates[name], self.filled[name].distinct
        if dates is None and kind:
            if any(map(SERIAL.fullmatch, written)):
                self.changes["Numbers in {} were read as a spreadsheet's days from 1900."].append(name)
            return Dates(list(map(number_as_date, written)), self.order)
        return Dates(written, self.order) if dates and self.order and dates.needs_order else dates

    def _numbers(self, name: str, kind: str | None) -> Numbers | None:
        numbers, written = self.numbers[name], self.filled[name].distinct
        if kind:
            numbers = Numbers(written, self.options.decimal, units=True)
        if numbers is None or self.options.decimal:
            return numbers
        if (at := numbers.twofold()) is not None:
            return Numbers(written, self._mark(written[at]), units=bool(kind))
        among_points = "." in self.marks and self.grid.sep != ";"
        pairs = numbers.own_mark and not numbers.proven_mark and (among_points or are_lists(written))
        return None if pairs and not kind else numbers

    def _mark(self, cell: str) -> str | None:
        """The decimal mark for a column of cells such as 1.234, if the rest of the file settles it."""
        sign, other = (".", ",") if "." in cell else (",", ".")
        semicolons = self.grid.sep == ";"
        if self.marks == {sign}:
            return sign
        if sign == "," and semicolons and self.shown and not self.marks:
            return sign
        if sign == "." and self.grid.sep and not semicolons and not self.shown and cell[-1].isdigit():
            return sign
        # Thousands take more proof: a column that groups its own so, or a separator that goes with it.
        groups = any(each.grouped for each in self.shown)
        return other if self.marks == {other} and (groups or semicolons == (other == ",")) else None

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
            absent = column.isin(
                Numbers(sorted(self.options.na), self.options.decimal or self.grid.decimal).values
            )
            column = column.mask(absent) if absent.any() else column
        return column.astype("category") if kind in ("category", "caseless") else column

    def _labels(self, name: str, kind: str | None) -> pd.Series:
        cells, na = self.cells[name], self.options.na
        if na is None:
            doubtful = cells.has_doubtful_na() and self.grid.may_hold_code_na()
            cells = cells.without(MISSING - {"NA"} if doubtful else MISSING)
        self.missing_labels[name] = int(np.count_nonzero(cells.codes < 0))
        if not cells.distinct:
            return cells.spread(np.empty(0))
        if kind is None and all(cell.lower() in ("true", "false") for cell in cells.distinct):
            truths = cells.spread(pd.array([cell.lower() == "true" for cell in cells.distinct]))
            return truths if truths.hasnans else truths.astype(bool)
        if kind != "category" and (merged := cells.merged(only_answers=kind is None)) is not cells:
            self.changes["Labels in {} that differ only in case were read as one."].append(name)
            cells = merged
        # A Categorical is how a settled column passes `require_clear`.
        if kind == "category" or (na is not None and cells.has_doubtful_na()):
            return cells.spread(pd.Categorical(cells.distinct, _in_order(cells.distinct)))
        return cells.spread(pd.Index(cells.distinct, dtype=TEXT).values)


def _in_order(labels: list[str]) -> list[str]:
    """Numbers by size, then words as in a dictionary."""
    sizes = dict(zip(labels, np.nan_to_num(Numbers(labels).values, nan=np.inf), strict=True))
    return sorted(labels, key=lambda label: (sizes[label], label.casefold(), label.swapcase()))
