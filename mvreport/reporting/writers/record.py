"""A document's results, claims and provenance as strict JSON."""

import dataclasses
import enum
import json
import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from mvreport.analysis.result import Result
from mvreport.reporting.composer import versions
from mvreport.reporting.document import Document
from mvreport.reporting.markup import plain

FORMAT_VERSION = 1
MOST_CELLS = 200_000


def record_of(document: Document) -> dict[str, Any]:
    return {
        "format_version": FORMAT_VERSION,
        "title": plain(document.title),
        "results": stored(document.results),
        "values": stored(document.values),
        "claims": [
            {"claim": each.text, "holds": each.holds, "line": each.place.line} for each in document.claims
        ],
        "provenance": stored(
            {"data": document.sources, "parameters": document.parameters, "versions": versions()}
        ),
    }


def stored(value: Any) -> Any:
    """Any part of a result as JSON's own types."""
    if isinstance(value, enum.Enum):
        return stored(value.value)
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Result):
        names = dict.fromkeys(["kind", "origin", *value.stored_names()])
        return {name: stored(getattr(value, name)) for name in names}
    if isinstance(value, pd.Series):
        return stored(value.to_frame("value" if value.name is None else value.name))
    if isinstance(value, pd.DataFrame | np.ndarray) and value.size > MOST_CELLS:
        return {"omitted": list(value.shape)}
    if isinstance(value, pd.DataFrame):
        cells = value.to_numpy(dtype=object).tolist()
        return {"columns": stored(value.columns), "index": stored(value.index), "data": stored(cells)}
    if isinstance(value, pd.Index | np.ndarray):
        return stored(value.tolist())
    if dataclasses.is_dataclass(value):
        shown = [each.name for each in dataclasses.fields(value) if each.repr]
        return {name: stored(getattr(value, name)) for name in shown}
    if isinstance(value, Mapping):
        return {str(key): stored(each) for key, each in value.items()}
    if isinstance(value, set | frozenset):
        return stored(sorted(value))
    if isinstance(value, list | tuple):
        return [stored(each) for each in value]
    return None if pd.isna(value) else str(value)


def json_bytes(record: Mapping[str, Any]) -> bytes:
    return (_laid_out(record, "") + "\n").encode("utf-8", "backslashreplace")


def _laid_out(value: Any, indent: str) -> str:
    """A row of a table to a line, so that a diff shows the row that moved."""
    inner = indent + " "
    if isinstance(value, dict) and value:
        members = (f"{inner}{_laid_out(key, '')}: {_laid_out(each, inner)}" for key, each in value.items())
        return "{\n" + ",\n".join(members) + f"\n{indent}}}"
    if isinstance(value, list) and value and isinstance(value[0], list | dict):
        return "[\n" + ",\n".join(inner + _laid_out(each, inner) for each in value) + f"\n{indent}]"
    return json.dumps(value, ensure_ascii=False, allow_nan=False)
