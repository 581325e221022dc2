"""Columns put on a common scale, as (value − centre) / divisor."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.measurements import measurements, numbers_in
from mvreport.analysis.profile import moments
from mvreport.analysis.result import Origin, Result
from mvreport.errors import checked_call, find_name, require_choice
from mvreport.reading import annotate, as_frame

METHODS = ("magnitude", "range", "centred_range", "standard")


@dataclass(frozen=True, eq=False, repr=False)
class Scaling(Result):
    kind: ClassVar[str] = "scale"
    stored: ClassVar[tuple[str, ...]] = (
        "method",
        "centres",
        "divisors",
        "before",
        "after",
        "left_out",
        "unclear",
    )

    origin: Origin
    method: str
    table: pd.DataFrame
    """Every row and column of the data, with the chosen columns scaled. A missing value stays so."""
    centres: pd.Series
    divisors: pd.Series
    before: pd.DataFrame
    """Each scaled column's `mean`, `sd`, `min` and `max` in its own units."""
    left_out: dict[str, str]
    """The reason for each column that was considered and not scaled."""
    unclear: dict[str, str]

    @property
    def after(self) -> pd.DataFrame:
        scaled = self.before.sub(self.centres, axis=0).div(self.divisors, axis=0)
        return scaled.assign(sd=self.before["sd"] / self.divisors)

    def transform(self, new: Any) -> pd.DataFrame:
        """Scale other rows by the same centres and divisors."""
        return self._convert(new, lambda values, centre, divisor: (values - centre) / divisor, {})

    def inverse_transform(self, scaled: Any) -> pd.DataFrame:
        """Put scaled rows back in the original units."""
        return self._convert(
            scaled, lambda values, centre, divisor: values * divisor + centre, self.origin.units
        )

    def _convert(
        self, data: Any, convert: Callable[[Floats, float, float], Floats], units: Any
    ) -> pd.DataFrame:
        frame = as_frame(data)
        names = [find_name(name, frame.columns) for name in self.centres.index]
        steps = zip(names, self.centres, self.divisors, strict=True)
        return _replaced(frame, {name: convert(numbers_in(frame, name), *by) for name, *by in steps}, units)


@checked_call
def scale(data: Any, *, method: str = "standard", columns: str | Iterable[str] | None = None) -> Scaling:
    """Put numeric columns on a common scale.

    Args:
        data: A table, or the path of one.
        method: "standard" subtracts the mean and divides by the standard deviation; "centred_range"
            subtracts the mean and divides by the range; "range" only divides by the range, and
            "magnitude" by the largest absolute value.
        columns: The columns to scale. By default, those of numbers or true and false, except a row counter.
    """
    require_choice("method", method, METHODS)
    frame = as_frame(data)
    used, left_out, unclear = measurements(frame, columns, fewest=1)
    described, missing = [], {}
    for name, values in used.items():
        present = values[~np.isnan(values)]
        described.append([*moments(present)[:2], present.min(), present.max()])
        if len(present) < len(values):
            missing[name] = len(values) - len(present)
    before = pd.DataFrame(described, pd.Index(list(used), name="column"), ["mean", "sd", "min", "max"])
    centres, divisors = _centres_and_divisors(before, method)
    scaled = {name: (values - centres[name]) / divisors[name] for name, values in used.items()}
    origin = Origin.of(frame, len(frame), missing)
    return Scaling(origin, method, _replaced(frame, scaled, {}), centres, divisors, before, left_out, unclear)


def _centres_and_divisors(before: pd.DataFrame, method: str) -> tuple[pd.Series, pd.Series]:
    centres = before["mean"] if method in ("standard", "centred_range") else pd.Series(0.0, before.index)
    by_method = {"standard": before["sd"], "magnitude": np.maximum(-before["min"], before["max"])}
    return centres.rename("centre"), by_method.get(method, before["max"] - before["min"]).rename("divisor")


def _replaced(frame: pd.DataFrame, columns: dict[str, Floats], units: Any) -> pd.DataFrame:
    contents = {
        name: columns[name] if name in columns else frame[name].array.copy() for name in frame.columns
    }
    table = pd.DataFrame(contents, frame.index, copy=False)
    table.attrs = frame.attrs
    annotate(table, "units", {name: units.get(name, "") for name in columns})
    return table
