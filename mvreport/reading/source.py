"""What a table remembers about its file and its variables.

It travels in `DataFrame.attrs` as JSON text, which survives filtering, copying and saving as Parquet.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict, dataclass

import pandas as pd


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
