"""The columns of a table that can be correlated or scaled."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from pandas.api import types

from mvreport.analysis.columns import Floats, complete_rows, find_columns, floats, is_counter, is_number
from mvreport.errors import MvreportError, listed, quoted
from mvreport.reading import require_clear


def measurements(
    frame: pd.DataFrame, columns: str | Iterable[str] | None, fewest: int
) -> tuple[dict[str, Floats], dict[str, str], dict[str, str]]:
    """The values of the columns named, else of all that hold numbers.

    With them come the reason why each other column is left out, and the objection to each unclear one.
    """
    names = list(frame.columns) if columns is None else find_columns(frame, columns)
    left_out = {} if columns is not None else _not_measurements(frame)
    unclear = objections(frame, left_out)
    left_out |= dict.fromkeys(unclear, "unclear")
    values = {}
    for name in (name for name in names if name not in left_out):
        numbers = numbers_in(frame, name)
        low, high = np.fmin.reduce(numbers, initial=np.nan), np.fmax.reduce(numbers, initial=np.nan)
        if np.isnan(low):
            left_out[name] = "empty"
        elif high <= low + 4 * np.spacing(abs(low)):  # as 0.3 and 0.1 + 0.2 are
            left_out[name] = "constant"
        else:
            values[name] = numbers
    if len(values) < fewest:
        raise MvreportError(
            next(iter(unclear.values()), None)
            or f"This needs at least {fewest} column{'s' * (fewest > 1)} of numbers that vary, and there "
            + (f"is only {listed(values)}." if values else "is none.")
            + (f" Left out as text, counters, constant or empty: {listed(left_out)}." if left_out else "")
        )
    return values, left_out, unclear


def objections(frame: pd.DataFrame, names: Iterable[str]) -> dict[str, str]:
    """The message for each of these columns that an analysis would refuse as unclear."""
    found = {}
    for name in names:
        try:
            require_clear(frame, name)
        except MvreportError as error:
            found[name] = str(error)
    return found


def numbers_in(frame: pd.DataFrame, name: str) -> Floats:
    """A column's values, with NaN where missing. Text and infinite values are refused."""
    column = frame[name]
    if not _holds_numbers(column):
        require_clear(frame, name)
        raise MvreportError(f"Column {quoted(name)} does not hold numbers.")
    numbers = floats(column)
    if np.isinf(numbers).any():
        complete_rows(frame, [name])  # raises, naming the cell
    return numbers


def _holds_numbers(column: pd.Series) -> bool:
    return is_number(column) or types.is_bool_dtype(column.dtype)


def _not_measurements(frame: pd.DataFrame) -> dict[str, str]:
    reasons = {}
    for name, column in frame.items():
        if not _holds_numbers(column):
            reasons[name] = "not numeric"
        elif is_counter(column):
            reasons[name] = "counter"
    return reasons
