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
) -> tuple[dict[str, Floats], dict[str, str]]:
    """The values of the columns named, else of all that hold numbers, and why each other is left out."""
    values, left_out = {}, {}
    for name in frame.columns if columns is None else find_columns(frame, columns):
        if columns is None and (reason := _not_a_measurement(frame, name)):
            left_out[name] = reason
            continue
        numbers = numbers_in(frame, name)
        if np.isnan(numbers).all():
            left_out[name] = "empty"
        elif np.nanmin(numbers) == np.nanmax(numbers):
            left_out[name] = "constant"
        else:
            values[name] = numbers
    if len(values) < fewest:
        raise MvreportError(
            f"This needs at least {fewest} column{'s' * (fewest > 1)} of numbers that vary, and there "
            + (f"is only {listed(values)}." if values else "is none.")
            + (f" Left out as text, counters, constant or empty: {listed(left_out)}." if left_out else "")
        )
    return values, left_out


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


def _not_a_measurement(frame: pd.DataFrame, name: str) -> str | None:
    column = frame[name]
    if _holds_numbers(column):
        return "counter" if is_counter(column) else None
    try:
        require_clear(frame, name)
    except MvreportError:
        return "unclear"
    return "not_numeric"
