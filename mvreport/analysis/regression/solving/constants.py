"""Columns of one value, such as absent weights, which take no memory and which sums can skip."""

import numpy as np

from mvreport.analysis.columns import Floats


def everywhere(value: float, rows: int) -> Floats:
    return np.broadcast_to(float(value), rows)


def is_everywhere(column: Floats, value: float) -> bool:
    """Without reading the column, so a false answer must cost only time."""
    return column.strides == (0,) and bool(column[0] == value)
