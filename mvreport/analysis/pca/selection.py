"""Which columns and rows of a table shape the axes, and what the rows are called."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api import types

from mvreport.analysis.columns import (
    Floats,
    Mask,
    complete_rows,
    find_columns,
    is_counter,
    label_column,
    row_labels,
)
from mvreport.analysis.levels import level_name
from mvreport.analysis.pca.decomposition import constant_columns
from mvreport.errors import MvreportError, find_name, listed, quoted
from mvreport.reading import meant_as_numbers, require_clear

Positions = slice | NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Selection:
    frame: pd.DataFrame
    variables: list[str]
    values: Floats
    """The active rows of the active variables."""
    active: Positions
    supplementary: NDArray[np.intp]
    left_out: dict[str, str]
    missing: dict[str, int]
    labels: str | None

    @cached_property
    def row_labels(self) -> pd.Index:
        return _row_labels(self.frame, self.labels, self.variables)

    @cached_property
    def index(self) -> pd.Index:
        return result_index(self.frame, self.labels)


def result_index(frame: pd.DataFrame, labels: str | None) -> pd.Index:
    """The rows' names, else the table's own index, so that results join back on to the right rows."""
    name = labels if labels in frame.columns else label_column(frame)
    return frame.index if name is None else pd.Index(frame[name])


def _row_labels(frame: pd.DataFrame, labels: str | None, variables: list[str]) -> pd.Index:
    return row_labels(frame.drop(columns=variables)) if labels is None else pd.Index(frame[labels])


def select(
    frame: pd.DataFrame,
    columns: str | Iterable[str] | None,
    reserved: Sequence[str],
    labels: str | None,
    supplementary_rows: Any,
) -> Selection:
    """`reserved` are the columns that have another role, and so are not taken by default."""
    if columns is None:
        variables, left_out = _default_variables(frame, reserved)
    else:
        variables, left_out = find_columns(frame, columns), {}
    values = numbers(frame, variables)
    gaps = incomplete_columns(values, variables)
    if columns is None and (empty := [name for name in gaps if frame[name].isna().all()]):
        left_out |= dict.fromkeys(empty, "empty")
        values = values[:, ~np.isin(variables, empty)]
        variables, gaps = ([name for name in names if name not in left_out] for names in (variables, gaps))
    _require_two(variables, left_out)

    complete, missing = complete_rows(frame, gaps)
    apart = _rows_named(frame, lambda: _row_labels(frame, labels, variables), supplementary_rows)
    used = complete & ~apart
    active: Positions = slice(None) if used.all() else np.flatnonzero(used)
    values = values[active]
    if len(values) < 2:
        raise MvreportError(
            f"A PCA needs at least two rows with a value in every column, and there are {len(values)}."
            + (f" Values are missing in {listed(missing)}." if missing else "")
        )

    if (constant := constant_columns(values)).any():
        left_out |= {name: "constant" for name, flat in zip(variables, constant, strict=True) if flat}
        variables = [name for name in variables if name not in left_out]
        _require_two(variables, left_out)
        # A constant column's gaps must not cost any rows, so choose again without it.
        again = select(frame, variables, reserved, labels, supplementary_rows)
        again.left_out.update(left_out)
        return again
    supplementary = np.flatnonzero(complete & apart)
    return Selection(frame, variables, values, active, supplementary, left_out, missing, labels)


def is_measure(dtype: Any) -> bool:
    return bool(types.is_any_real_numeric_dtype(dtype) or types.is_bool_dtype(dtype))


def numbers(frame: pd.DataFrame, columns: Sequence[str]) -> Floats:
    """These columns as one array, with NaN for missing values. It may share the table's memory."""
    part = frame[list(columns)]
    dtypes = part.dtypes
    for dtype in dtypes.unique():
        if not is_measure(dtype):
            name = next(name for name, each in dtypes.items() if each == dtype)
            require_clear(frame, name)
            raise MvreportError(f"Column {quoted(name)} does not hold numbers, so it cannot enter a PCA.")
    plain = all(isinstance(dtype, np.dtype) for dtype in dtypes.unique())
    return np.asarray(part.to_numpy(float) if plain else part.to_numpy(float, na_value=np.nan))


def incomplete_columns(values: Floats, names: Sequence[str]) -> list[str]:
    """Those with a missing or infinite value, either of which shows in the column's sum."""
    with np.errstate(all="ignore"):
        return [names[at] for at in np.flatnonzero(~np.isfinite(values.sum(axis=0))).tolist()]


def _default_variables(frame: pd.DataFrame, reserved: Sequence[str]) -> tuple[list[str], dict[str, str]]:
    dtypes = frame.dtypes.drop(list(reserved))
    numeric = dtypes.map({dtype: types.is_any_real_numeric_dtype(dtype) for dtype in dtypes.unique()})
    left_out = {name: "not numeric" for name, is_numeric in numeric.items() if not is_numeric}
    for name in left_out:
        # A measurement with a stray cell must not drop out and change every component.
        if meant_as_numbers(frame, name):
            require_clear(frame, name)
    names = dtypes.index.drop(list(left_out))
    # A look at the first rows saves fetching each of 20,000 columns.
    head = np.sort(numbers(frame.head(50), list(names)), axis=0)
    distinct_whole = (head == head.round()).all(axis=0) & (head[1:] > head[:-1]).all(axis=0)
    left_out |= {name: "counter" for name in names[distinct_whole] if is_counter(frame[name])}
    return [name for name in names if name not in left_out], left_out


def _require_two(variables: Sequence[str], left_out: dict[str, str]) -> None:
    if len(variables) < 2:
        found = f"only {quoted(variables[0])} does" if variables else "none does"
        reasons = "; ".join(
            f"{listed(name for name in left_out if left_out[name] == reason)} ({reason})"
            for reason in dict.fromkeys(left_out.values())
        )
        raise MvreportError(
            f"A PCA needs at least two numeric columns that vary, and {found}."
            + (f" Left out: {reasons}." if reasons else "")
        )


def _rows_named(frame: pd.DataFrame, labels: Callable[[], pd.Index], wanted: Any) -> Mask:
    """The rows with these labels, or those marked in a true/false column."""
    if wanted is None:
        return np.zeros(len(frame), dtype=bool)
    marks = pd.Series(
        wanted if isinstance(wanted, pd.Series) or not types.is_list_like(wanted) else [*wanted]
    )
    if types.is_bool_dtype(marks.dtype):
        if len(marks) != len(frame):
            raise MvreportError(
                f"supplementary_rows has {len(marks):,} true/false values, but the table has "
                f"{len(frame):,} rows."
            )
        if isinstance(wanted, pd.Series) and frame.index.is_unique and marks.index.isin(frame.index).all():
            marks = marks[~marks.index.duplicated()].reindex(frame.index, fill_value=False)
        return np.asarray(marks.to_numpy(bool, na_value=False))
    names = labels().map(level_name)
    return np.asarray(names.isin([find_name(level_name(mark), names, "row") for mark in marks]))
