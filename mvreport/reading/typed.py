"""Formats that carry their own names and types: Parquet, Stata and SPSS."""

import warnings
from collections.abc import Mapping
from importlib import import_module
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from mvreport.errors import MvreportError, listed, quoted
from mvreport.reading.cells import MOST_STEPS
from mvreport.reading.content import Content
from mvreport.reading.frames import usable
from mvreport.reading.layout import Grid
from mvreport.reading.memory import NUMBER_BYTES, require_room
from mvreport.reading.options import Options
from mvreport.reading.source import annotations


def read_parquet(content: Content, options: Options, notes: list[str]) -> Grid:
    parquet = _extra("pyarrow.parquet", "parquet", content)
    with content.open() as stream:
        file = parquet.ParquetFile(stream)
        require_room(content.name, file.metadata.num_rows * file.metadata.num_columns * NUMBER_BYTES)
        frame = pd.read_parquet(stream)
    if any(frame.index.names) or frame.index.dtype.kind != "i":
        frame = frame.reset_index(names=[name or "" for name in frame.index.names], allow_duplicates=True)
    return _grid(frame, annotations(frame, "labels"), {}, options, notes)


def read_stata(content: Content, options: Options, notes: list[str]) -> Grid:
    require_room(content.name, 4 * content.size)
    with warnings.catch_warnings(), content.open() as stream:
        warnings.simplefilter("ignore", UnicodeWarning)
        with pd.read_stata(stream, iterator=True, convert_categoricals=False) as reader:
            frame = reader.read()
            sets = reader.value_labels()
            # pandas has no public way to tell which set of labels a variable uses.
            by_column = {
                name: sets[key] for name, key in zip(frame, reader._lbllist, strict=True) if key in sets
            }
            return _grid(frame, reader.variable_labels(), by_column, options, notes)


def read_spss(content: Content, options: Options, notes: list[str]) -> Grid:
    pyreadstat = _extra("pyreadstat", "spss", content)
    with content.open() as stream:
        _, about = pyreadstat.read_sav(stream, metadataonly=True, encoding=options.encoding)
        require_room(content.name, (about.number_rows or 0) * about.number_columns * 3 * NUMBER_BYTES)
        stream.seek(0)
        frame, about = pyreadstat.read_sav(stream, encoding=options.encoding)
    return _grid(frame, about.column_names_to_labels, about.variable_value_labels, options, notes)


def _extra(module: str, extra: str, content: Content) -> Any:
    try:
        return import_module(module)
    except ImportError:
        package = module.partition(".")[0]
        raise MvreportError(
            f"Reading {quoted(content.name)} needs {package}. Run `pip install {package}`, or "
            f'`pip install ".[{extra}]"` in the folder of mvreport.'
        ) from None


def _grid(
    frame: pd.DataFrame,
    labels: Mapping[str, str | None],
    value_labels: Mapping[str, Any],
    options: Options,
    notes: list[str],
) -> Grid:
    columns, relabelled = [], []
    for name, column in frame.reset_index(drop=True).items():
        if name in value_labels:
            column = _labelled(
                column, value_labels[name], options.types.get(name) == "number", options.na or ()
            )
            relabelled += [name] if column.dtype.kind == "O" else []
        columns.append(usable(column))
    if relabelled:
        notes.append(f"Codes in {listed(relabelled)} were replaced by their value labels.")
    named = {name: label for name, label in labels.items() if label}
    return Grid(
        list(map(str, frame.columns)),
        pd.DataFrame(dict(enumerate(columns)), copy=False),
        np.arange(len(frame)) + 1,
        "row",
        free_form=False,
        finished=[at for at, column in enumerate(columns) if infer_dtype(column) not in ("string", "empty")],
        labels=named,
    )


def _labelled(column: pd.Series, labels: Mapping[Any, str], as_number: bool, missing: Any) -> pd.Series:
    """Labels in the order of their codes. In a measurement, a label such as "Refused" is a stray cell."""
    codes = {code: str(code).removesuffix(".0") for code in sorted(column.dropna().unique())}
    names = {code: labels.get(code) or written for code, written in codes.items()}
    names = {code: name for code, name in names.items() if name and {name, codes[code]}.isdisjoint(missing)}
    unlabelled = sum(code not in labels for code in names)
    if (as_number and unlabelled <= MOST_STEPS) or (unlabelled == len(names) and column.dtype.kind != "O"):
        return column.where(column.isin(names))
    if unlabelled > MOST_STEPS:
        return column.map(names)
    return pd.Series(pd.Categorical(column.map(names), categories=list(dict.fromkeys(names.values()))))
