"""RIDIT scores, which keep only the order of a variable's values."""

from collections.abc import Iterable, Mapping

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.errors import MvreportError, listed, quoted


def ridits(values: Floats, sample: Floats | None = None) -> Floats:
    """The share of a sample, by default the values themselves, below each value less the share above it."""
    # Looked up in sorted order, which is several times quicker on a long column.
    order, scores = np.argsort(values), np.empty(len(values))
    wanted = values[order]
    among = wanted if sample is None else np.sort(sample)
    scores[order] = among.searchsorted(wanted) + among.searchsorted(wanted, "right")
    return np.where(np.isnan(values), np.nan, scores / len(among) - 1)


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
