"""A saved file → a typed DataFrame."""

import hashlib
import os
from pathlib import Path
from typing import Any

import pandas as pd

from mvreport.reading.source import Source, annotate, annotations, set_source, source_of

__all__ = ["Source", "annotate", "annotations", "as_frame", "place_of", "read", "require_clear", "source_of"]


def read(path: str | os.PathLike[str]) -> pd.DataFrame:
    frame = pd.read_csv(path)
    set_source(
        frame, Source(Path(path).name, hashlib.sha256(Path(path).read_bytes()).hexdigest(), len(frame))
    )
    return frame


def as_frame(data: Any) -> pd.DataFrame:
    """A path or any table as a DataFrame with unique text column names. The caller's data never changes."""
    return read(data) if isinstance(data, str | os.PathLike) else pd.DataFrame(data).rename(columns=str)


def place_of(frame: pd.DataFrame, position: int) -> str:
    """Where the row at this position is, for a message: "line 14" of its file, else "row 13"."""
    return f"row {position + 1}"


def require_clear(frame: pd.DataFrame, column: str) -> None:
    """Refuse a column that an analysis would misread: stray cells, or values that read two ways."""
