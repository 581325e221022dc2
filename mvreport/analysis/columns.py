"""Finding a table's columns by name, telling their kinds apart, and taking their values."""

import re
from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from mvreport.errors import MvreportError, find_name, listed, quoted
from mvreport.reading import place_of, require_clear

Floats = NDArray[np.float64]
Mask = NDArray[np.bool_]

_ID_WORDS = {"id", "index", "idx", "row", "rowid", "rowname", "rownames", "obs", "no", "nr", "unnamed"}
# "Order number" names a row, while "cell number" may count cells.
_NUMBERING = re.compile(
    r".+ (no|nr|#)|.*\b(account|case|customer|employee|invoice|order|participant|patient|record|respondent"
    r"|row|sample|serial|student|subject|ticket) num(ber)?"
)


def find_columns(frame: pd.DataFrame, names: str | Iterable[str]) -> list[str]:
    wanted = [names] if isinstance(names, str) or not isinstance(names, Iterable) else names
    return list(dict.fromkeys(find_name(name, frame.columns) for name in wanted))


def is_number(column: pd.Series) -> bool:
    return bool(types.is_any_real_numeric_dtype(column.dtype))


def is_date(column: pd.Series) -> bool:
    return bool(types.is_datetime64_any_dtype(column.dtype))


def is_counter(column: pd.Series) -> bool:
    """Whether a column only numbers the rows: distinct whole numbers, unnamed or named as an ID."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", str(column.name))
    words = re.findall(r"[^\W\d_]+", spaced.casefold())
    if not is_number(column) or len(column) < 3 or column.hasnans:
        return False
    if not words or words == ["x"]:  # R calls its own unnamed column X on reading it back
        return str(column.name) in ("", "X", "#", "...1") and bool((np.diff(column) == 1).all())
    alone = len(words) == 1 and words[0] in _ID_WORDS and not re.fullmatch(r"NO\d?", str(column.name))
    numbering = _NUMBERING.fullmatch(" ".join(words) + " #" * str(column.name).endswith("#"))
    return bool(("id" in words or alone or numbering) and (column % 1 == 0).all() and column.is_unique)


def label_column(frame: pd.DataFrame) -> str | None:
    """The first column of unique text, which names the rows."""
    for name, dtype in frame.dtypes.items():
        if types.is_string_dtype(dtype) and frame[name].head(1000).is_unique:
            column = frame[name]
            if not column.hasnans and column.is_unique:
                return str(name)
    return None


def row_labels(frame: pd.DataFrame) -> pd.Index:
    """What to call each row: its unique text, its own index label, its ID, else its number from 1."""
    if (name := label_column(frame)) is not None:
        return pd.Index(frame[name])
    if not types.is_integer_dtype(frame.index.dtype) or frame.index.name is not None:
        return frame.index.to_flat_index()
    for name in frame.columns:
        if is_counter(frame[name]):
            return pd.Index(frame[name])
    return frame.index + 1


def complete_rows(frame: pd.DataFrame, columns: Sequence[str]) -> tuple[Mask, dict[str, int]]:
    """The rows with a value in each of these columns, and the count of missing cells by column.

    Refuses a column that would be misread or that holds an infinite value.
    """
    complete = np.ones(len(frame), dtype=bool)
    missing = {}
    for name in columns:
        column = frame[name]
        if not is_number(column):
            require_clear(frame, name)
            absent = column.isna().to_numpy()
        elif column.dtype.kind in "iu" and not column.hasnans:
            continue
        else:
            values = floats(column)
            if np.isfinite(values).all():
                continue
            _refuse_infinite(frame, name, values)
            absent = np.isnan(values)
        if absent.any():
            missing[name] = int(absent.sum())
            complete &= ~absent
    if not complete.any():
        cause = f"Values are missing in {listed(missing)}." if missing else "The table is empty."
        raise MvreportError(f"No row has a value in every column used. {cause}")
    return complete, missing


def _refuse_infinite(frame: pd.DataFrame, name: str, values: Floats) -> None:
    infinite = np.flatnonzero(np.isinf(values))
    if len(infinite):
        more = f" and {len(infinite) - 1:,} more" if len(infinite) > 1 else ""
        raise MvreportError(
            f"Column {quoted(name)} is infinite in {place_of(frame, int(infinite[0]))}{more}. "
            "Correct the value, or empty the cell to leave its row out."
        )


def floats(column: pd.Series) -> Floats:
    """A numeric or true/false column with NaN for missing values. It may share the caller's memory."""
    values: Any = column.to_numpy() if column.dtype == np.float64 else column.to_numpy(float, na_value=np.nan)
    return np.asarray(values, dtype=np.float64)
