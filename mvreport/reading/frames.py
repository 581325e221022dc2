"""Tables that are already in memory, as DataFrames that an analysis can use."""

from collections import Counter
from collections.abc import Iterable, Mapping
from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from mvreport.errors import MvreportError, listed, quoted

_DATES = ("date", "datetime", "datetime64")


def from_table(data: Any) -> pd.DataFrame:
    frame = _convert(data)
    names = [_name(name) for name in frame.columns]
    require_distinct(names)
    # A shallow copy, whose columns are replaced and never written to.
    frame = frame.copy(deep=False)
    frame.columns = names
    for name, dtype in frame.dtypes.items():
        if not isinstance(dtype, np.dtype) or dtype.kind == "O":
            column = frame[name]
            if (converted := usable(column)) is not column:
                frame[name] = converted
    return frame


def _convert(data: Any) -> pd.DataFrame:
    if isinstance(data, pd.DataFrame):
        return data
    if isinstance(data, np.ndarray) and data.ndim == 2:
        return pd.DataFrame(data, columns=[f"x{at + 1}" for at in range(data.shape[1])])
    refusal = f"data must be a path, a DataFrame, a dict of columns or a 2-D array, not {type(data).__name__}"
    try:
        if hasattr(data, "collect") and hasattr(data, "collect_schema"):
            data = data.collect()
        if hasattr(data, "to_pandas"):
            try:
                return pd.DataFrame(data.to_pandas())
            except ImportError:  # polars converts through pyarrow, which a plain install lacks.
                return pd.DataFrame(data.to_dict(as_series=False))
        if isinstance(data, np.ndarray) and data.dtype.names is None:
            raise MvreportError(f"{refusal} with {data.ndim} dimension{'' if data.ndim == 1 else 's'}.")
        if isinstance(data, Mapping | pd.Series | np.ndarray):
            return pd.DataFrame(dict(data) if isinstance(data, Mapping) else data)
        if isinstance(data, list | tuple) and data:
            return (
                pd.DataFrame(data) if isinstance(data[0], Mapping) else _convert(np.array(data, dtype=object))
            )
    except (TypeError, ValueError) as error:
        raise MvreportError(f"data cannot be made into a table: {error}.") from None
    raise MvreportError(f"{refusal}.")


def _name(name: object) -> str:
    return " ".join(filter(None, map(str, name))) if isinstance(name, tuple) else str(name)


def require_distinct(names: Iterable[str]) -> None:
    names = list(names)
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        places = " and ".join([str(at) for at, name in enumerate(names, 1) if name == repeated[0]][:2])
        others = f" So are {listed(repeated[1:], most=4)}." if repeated[1:] else ""
        raise MvreportError(
            f"The column name {quoted(repeated[0])} is repeated, in columns {places}.{others} "
            "Give each column its own name."
        )


def usable(column: pd.Series) -> pd.Series:
    """A column in the type of its values, where pandas holds them as mere objects. Otherwise itself."""
    if isinstance(column.dtype, pd.SparseDtype):
        return usable(column.sparse.to_dense())
    if isinstance(column.dtype, pd.PeriodDtype):
        return column.dt.to_timestamp()
    if isinstance(column.dtype, pd.ArrowDtype):
        plain = column.array.__arrow_array__().to_pandas()
        return usable(plain.set_axis(column.index).rename(column.name))
    if column.dtype != object or any(isinstance(value, str) for value in column.to_numpy()[:100]):
        return column
    kind = pd.api.types.infer_dtype(column.dropna())
    if kind == "boolean":
        return column.astype("boolean" if column.hasnans else bool)
    if kind != "empty" and all(isinstance(value, Real | Decimal) for value in column.dropna()):
        numbers = pd.to_numeric(column.where(column.notna(), np.nan))
        return numbers if numbers.dtype != object else numbers.astype(np.float64)
    if kind in _DATES:
        return pd.to_datetime(column, utc=True, errors="coerce").dt.tz_localize(None)
    return column
