"""Tables made straight from a DataFrame."""

from collections.abc import Mapping
from typing import Any

import pandas as pd

from mvreport.analysis.columns import is_counter, is_date, is_number
from mvreport.exhibits import formats
from mvreport.exhibits.model import Cell, Column, Row, Table

MISSING = Cell("missing", "muted")


def number_table(
    frame: pd.DataFrame, stub: str, style: formats.Format | Mapping[str, formats.Format], **details: Any
) -> Table:
    """A row for each index label, under the header `stub`, with one format for all or one a column."""
    styles = [style[name] if isinstance(style, Mapping) else style for name in frame.columns]
    rows = [
        Row([str(label), *(write(value) for write, value in zip(styles, values, strict=True))])
        for label, *values in frame.itertuples(name=None)
    ]
    return Table([Column(stub, "left"), *(Column(str(name)) for name in frame.columns)], rows, frame, details)


def frame_table(frame: pd.DataFrame, decimals: int | None = None, **details: Any) -> Table:
    """Any DataFrame, with its index unless that only numbers the rows."""
    numbered = frame.index.name is None and pd.api.types.is_integer_dtype(frame.index.dtype)
    levels = [] if numbered else range(frame.index.nlevels)
    stubs = [pd.Series(frame.index.get_level_values(at), name=frame.index.names[at] or "") for at in levels]
    contents = [*stubs, *(column for _, column in frame.items())]
    columns = [_column(each) for each in contents]
    cells = zip(*(_cells(each, decimals) for each in contents), strict=True)
    return Table(columns, [Row(row) for row in cells], frame, details)


def _column(values: pd.Series) -> Column:
    *group, header = values.name if isinstance(values.name, tuple) else (values.name,)
    return Column(str(header), "decimal" if is_number(values) else "left", " ".join(map(str, group)))


def _cells(values: pd.Series, decimals: int | None) -> list[Cell | str]:
    write = _writer(values.dropna(), decimals)
    return [MISSING if absent else write(value) for value, absent in zip(values, values.isna(), strict=True)]


def _writer(present: pd.Series, decimals: int | None) -> Any:
    if is_date(present):
        whole_days = (present == present.dt.normalize()).all()
        pattern = "%Y-%m-%d" if whole_days else "%Y-%m-%d %H:%M" + (":%S" if present.dt.second.any() else "")
        return lambda moment: moment.strftime(pattern)
    if not is_number(present):
        return lambda value: formats.number(value, decimals) if isinstance(value, float) else str(value)
    if present.name == "p_value":
        return formats.p_value
    if present.dtype.kind in "iu":
        like_years = present.between(1000, 2200).all() and "year" in str(present.name).casefold()
        return str if like_years or is_counter(present) else formats.count
    if decimals is not None:
        return lambda value: formats.number(value, decimals)
    typed = next((places for places in range(4) if (present.round(places) == present).all()), None)
    return lambda value: formats.number(value, typed)


def excerpt(frame: pd.DataFrame, rows: int = 50, columns: int = 16, decimals: int | None = None) -> Table:
    """A user's table, cut to its first rows and columns so that the report stays light."""
    return frame_table(frame.iloc[:rows, :columns], decimals, rows=frame.shape[0], columns=frame.shape[1])
