"""What a table remembers about its file and its variables.

It travels in `DataFrame.attrs` as JSON text, which survives filtering, copying and saving as Parquet.
"""

import json
import zlib
from bisect import bisect_right
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

_WITNESSES = 64


@dataclass(frozen=True)
class Source:
    name: str
    sha256: str
    rows: int
    notes: tuple[str, ...] = ()
    """What the reader did, as whole sentences of plain text."""


def set_source(frame: pd.DataFrame, source: Source) -> None:
    frame.attrs["mvreport.source"] = json.dumps(asdict(source))


def source_of(frame: pd.DataFrame) -> Source | None:
    if "mvreport.source" not in frame.attrs:
        return None
    fields = json.loads(frame.attrs["mvreport.source"])
    return Source(**{**fields, "notes": tuple(fields["notes"])})


def annotate(frame: pd.DataFrame, what: str, by_column: Mapping[str, str]) -> None:
    """Record `labels` or `units` for columns, on top of any already there."""
    frame.attrs[f"mvreport.{what}"] = json.dumps({**annotations(frame, what), **by_column})


def annotations(frame: pd.DataFrame, what: str) -> dict[str, str]:
    return dict(json.loads(frame.attrs.get(f"mvreport.{what}", "{}")))


def set_lines(frame: pd.DataFrame, word: str, lines: NDArray[np.intp]) -> None:
    """Record the line, or the row of a sheet, that each row came from."""
    starts = np.append(0, np.flatnonzero(lines[1:] - lines[:-1] != 1) + 1)
    step = len(frame) // _WITNESSES + 1
    sample = frame.iloc[::step, :_WITNESSES]
    record = {"word": word, "starts": starts.tolist(), "lines": lines[starts].tolist(), "rows": len(frame)}
    prints = {name: _prints(column) for name, column in sample.items()}
    frame.attrs["mvreport.lines"] = json.dumps({**record, "step": step, "prints": prints})


def place_of(frame: pd.DataFrame, position: int) -> str:
    """Where the row at this position is, for a message: "line 14" of its file, else "row 13"."""
    record = json.loads(frame.attrs.get("mvreport.lines", "null"))
    if not record or not _keeps_index(frame, record):
        return f"row {position + 1}"
    label = int(frame.index[position])
    run = bisect_right(record["starts"], label) - 1
    return f"{record['word']} {record['lines'][run] + label - record['starts'][run]}"


def _keeps_index(frame: pd.DataFrame, record: dict[str, Any]) -> bool:
    """Whether the index still numbers the rows as read: it survives filtering, but not `reset_index`."""
    index, prints = frame.index, record["prints"]
    names = [name for name in prints if name in frame.columns]
    if index.dtype.kind != "i" or not names or index.min() < 0 or index.max() >= record["rows"]:
        return False
    witness = max(names, key=lambda name: len(set(prints[name])))
    sample = frame[witness][index % record["step"] == 0]
    expected = "".join(prints[witness][label // record["step"]] for label in sample.index)
    return bool(expected) and _prints(sample) == expected


def _prints(column: pd.Series) -> str:
    """One character for each value."""
    return "".join(chr(48 + zlib.crc32(ascii(value).encode()) % 43) for value in column.tolist())
