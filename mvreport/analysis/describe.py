"""A summary of every column of a table."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, overload

import pandas as pd

from mvreport.analysis.columns import find_columns
from mvreport.analysis.profile import SUMMARY_COLUMNS, Profile, profile, typed_columns
from mvreport.analysis.result import Origin, Result
from mvreport.errors import MvreportError, checked_call
from mvreport.progress import stage
from mvreport.reading import as_frame

if TYPE_CHECKING:
    from mvreport.analysis.table_one import TableOne

Names = str | Iterable[str]
HEAD_ROWS = 100


@dataclass(frozen=True, eq=False, repr=False)
class Description(Result):
    kind: ClassVar[str] = "describe"
    stored: ClassVar[tuple[str, ...]] = (
        *("kinds", "summary", "frequencies", "dates"),
        *("complete_rows", "repeated_rows", "unclear"),
    )

    origin: Origin
    profiles: dict[str, Profile]
    summary: pd.DataFrame
    """A row for each column. `n` counts the values that are neither missing nor infinite."""
    complete_rows: int
    repeated_rows: int
    """Rows that equal an earlier one in every column described."""
    unclear: dict[str, str]
    """Why an analysis would refuse each column that is described as text for that reason."""
    head: pd.DataFrame

    @property
    def kinds(self) -> dict[str, str]:
        return {name: each.kind for name, each in self.profiles.items()}

    @property
    def frequencies(self) -> pd.DataFrame:
        """By column and value: the `count`, and its `share` of the column's values."""
        rows = [
            (name, value, count, count / each.summary["n"])
            for name, each in self.profiles.items()
            for value, count in each.frequencies.items()
        ]
        return pd.DataFrame(rows, columns=["column", "value", "count", "share"]).set_index(
            ["column", "value"]
        )

    @property
    def dates(self) -> pd.DataFrame:
        spans = {name: each.dates for name, each in self.profiles.items() if each.dates}
        return pd.DataFrame(list(spans.values()), index=list(spans), columns=["first", "median", "last"])


@overload
def describe(data: Any, *, columns: Names | None = None, by: None = None) -> Description: ...
@overload
def describe(
    data: Any,
    *,
    columns: Names | None = None,
    by: str,
    means: Names = (),
    medians: Names = (),
    counts: Names = (),
    seed: int = 0,
) -> "TableOne": ...
@checked_call
def describe(
    data: Any,
    *,
    columns: Names | None = None,
    by: str | None = None,
    means: Names = (),
    medians: Names = (),
    counts: Names = (),
    seed: int = 0,
) -> "Description | TableOne":
    """Summarise each column of a table, or compare groups of its rows as a paper's "Table 1" does.

    Args:
        data: A table, or the path of one.
        columns: The columns to describe. By default, all.
        by: A column of groups to compare.
        means: With `by`, columns to give as mean and SD, whatever their shape.
        medians: With `by`, columns to give as median and quartiles.
        counts: With `by`, columns to treat as categories.
        seed: With `by`, seeds Fisher's test on tables too large to enumerate.
    """
    frame = as_frame(data)
    names = list(frame.columns) if columns is None else find_columns(frame, columns)
    if not names or not len(frame):
        raise MvreportError(f"There is nothing to describe: no {'rows' if names else 'columns'}.")
    asked = {"mean": means, "median": medians, "counts": counts}
    forced = {form: find_columns(frame, wanted) for form, wanted in asked.items()}
    with stage("Describing the columns"):
        if by is not None:
            from mvreport.analysis.table_one import table_one

            return table_one(frame, names, by, forced, seed)
        if any(forced.values()):
            raise MvreportError("means, medians and counts say how to compare groups, so they need by.")
        return _description(frame, names)


def _description(frame: pd.DataFrame, names: list[str]) -> Description:
    typed, unclear = typed_columns(frame, names)
    profiles = {name: profile(column, name in unclear) for name, column in typed.items()}
    summary = pd.DataFrame(
        [each.summary for each in profiles.values()],
        index=pd.Index(names, name="column"),
        columns=list(SUMMARY_COLUMNS),
    )
    missing = {name: int(cells) for name, cells in summary["missing"].items() if cells}
    table = pd.DataFrame(typed, copy=False)
    return Description(
        Origin.of(frame, len(frame), missing),
        profiles,
        summary,
        complete_rows=int(table[list(missing)].notna().all(axis=1).sum()),
        repeated_rows=_repeated_rows(table, summary["distinct"]),
        unclear=unclear,
        head=frame.head(HEAD_ROWS)[names].copy(),
    )


def _repeated_rows(table: pd.DataFrame, distinct: pd.Series) -> int:
    if distinct.max() == len(table):
        return 0
    # Only rows that repeat in the most varied column need comparing in full.
    suspects = table[table[distinct.idxmax()].duplicated(keep=False).to_numpy()]
    return int(suspects.duplicated().sum())
