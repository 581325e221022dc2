"""Sandwich covariances, as R's sandwich package computes them."""

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.model import Rows
from mvreport.analysis.regression.solving.design import gram
from mvreport.errors import MvreportError, quoted


def heteroscedastic_meat(
    matrix: Floats, scores: Floats, rows: Rows, kind: str, leverage: Floats | None
) -> Floats:
    """`scores` and `leverage` are those of one copy of each row."""
    weights = rows.frequency * scores**2
    if leverage is not None:
        if leverage.max() > 1 - 1e-9:
            raise MvreportError(
                f"{kind} errors are undefined, because row {quoted(rows.labels[leverage.argmax()])} alone "
                'determines a coefficient, as the only row of a level does. Merge it, or use se="HC1".'
            )
        weights /= (1 - leverage) ** (1 if kind == "HC2" else 2)
    elif kind == "HC1":
        weights *= rows.count / (rows.count - matrix.shape[1])
    return gram(matrix, weights)


def clustered_meat(matrix: Floats, scores: Floats, rows: Rows) -> Floats:
    weighted = rows.frequency * scores
    totals = np.array([np.bincount(np.asarray(rows.clusters), weighted * column) for column in matrix.T])
    size, groups = totals.shape
    return np.asarray(totals @ totals.T * groups / (groups - 1) * (rows.count - 1) / (rows.count - size))
