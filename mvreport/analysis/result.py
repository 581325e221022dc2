"""What every result shares: where its rows came from, what is stored of it, and how it shows itself."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, ClassVar

import pandas as pd

from mvreport.reading import Source, annotations, source_of

if TYPE_CHECKING:
    from mvreport.reporting.report import Report


@dataclass(frozen=True)
class Origin:
    """The table that an analysis was given, and how much of it was used."""

    source: Source | None
    rows: int
    rows_used: int
    missing: Mapping[str, int] = field(default_factory=dict)
    """Missing cells in each used column that has any."""
    labels: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, frame: pd.DataFrame, rows_used: int, missing: Mapping[str, int] | None = None) -> "Origin":
        labels, units = annotations(frame, "labels"), annotations(frame, "units")
        return cls(source_of(frame), len(frame), rows_used, dict(missing or {}), labels, units)

    @property
    def rows_left_out(self) -> int:
        return self.rows - self.rows_used

    def label(self, column: str) -> str:
        return self.labels.get(column, column)

    def unit(self, column: str) -> str:
        return self.units.get(column, "")

    def heading(self, column: str) -> str:
        """The label with its unit, for an axis or a table."""
        return f"{self.label(column)} ({self.unit(column)})" if self.unit(column) else self.label(column)


class Result:
    """Base of the results, which are declared `@dataclass(frozen=True, eq=False, repr=False)`."""

    kind: ClassVar[str]
    """Names the result's module in `exhibits` and its folder in `templates/reports`."""
    stored: ClassVar[tuple[str, ...]]
    """The attributes written to JSON: tables, dataclasses, other results or plain values."""
    origin: Origin

    def stored_names(self) -> Iterable[str]:
        """Those of `stored` that apply to this result."""
        return self.stored

    def failed_checks(self) -> tuple[str, ...]:
        """The names of the model checks that fail."""
        return ()

    def _report(self) -> "Report":
        from mvreport.reporting.report import report

        return report(self)

    def __repr__(self) -> str:
        return self._report().to_text()

    def _repr_html_(self) -> str:
        return self._report()._repr_html_()
