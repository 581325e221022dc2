"""RIDIT scores, which keep only the order of a variable's values."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.errors import MvreportError, listed, quoted


@dataclass(frozen=True, eq=False)
class Ridits:
    """Scores a value by the share of a sample below it, less the share above it."""

    ordered: Floats

    @classmethod
    def of(cls, sample: Floats) -> "Ridits":
        return cls(np.sort(sample))

    def __call__(self, values: Floats) -> Floats:
        # Looked up in sorted order, which is several times quicker on a long column.
        order, scores = np.argsort(values), np.empty(len(values))
        wanted = values[order]
        scores[order] = self.ordered.searchsorted(wanted) + self.ordered.searchsorted(wanted, "right")
        return np.where(np.isnan(values), np.nan, scores / len(self.ordered) - 1)


def ridits_of(sample: Floats) -> Floats:
    return Ridits.of(sample)(sample)


def orders_of(frame: pd.DataFrame, names: Iterable[str]) -> dict[str, pd.Index]:
    """The levels, lowest first, of the columns that are ordered categories or yes-or-no answers."""
    orders = {}
    for name in names:
        dtype = frame[name].dtype
        if isinstance(dtype, pd.CategoricalDtype) and dtype.ordered:
            orders[name] = dtype.categories
        elif dtype.kind in "bO":
            values = sorted(frame[name].dropna().astype(str).unique()[:3], key=str.casefold)
            if [value.casefold() for value in values] in (["no", "yes"], ["false", "true"]):
                orders[name] = pd.Index(values)
    return orders


def as_ranks(frame: pd.DataFrame, orders: Mapping[str, pd.Index]) -> pd.DataFrame:
    """The table with each of these columns replaced by its levels' places, from 0."""
    frame = frame.copy(deep=False)
    for name, levels in orders.items():
        codes, found = pd.factorize(frame[name])
        places = levels.astype(str).get_indexer(found.astype(str))
        if (places < 0).any():
            raise MvreportError(
                f"Column {quoted(name)} has {listed(found[places < 0])}, but its levels are {listed(levels)}."
            )
        frame[name] = np.append(places, np.nan)[codes]
    return frame
