"""The columns that `poly`, `scale` and `ns` make of a number, with the constants that they learn from it."""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd
import scipy  # loads its slow `interpolate` on first use
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.language.expressions import numbers, options
from mvreport.analysis.regression.language.syntax import Node
from mvreport.errors import MvreportError, quoted

MOST_COLUMNS = 20
_OPTIONS = {"poly": ("degree", "raw"), "scale": ("center", "scale"), "ns": ("df", "knots", "Boundary.knots")}
_LISTS = ("knots", "Boundary.knots")


@dataclass(frozen=True)
class Scaled:
    centre: float
    spread: float
    size = 1

    def __call__(self, x: NDArray[Any]) -> list[NDArray[Any]]:
        return [(x - self.centre) / self.spread]


@dataclass(frozen=True)
class Powers:
    size: int

    def __call__(self, x: NDArray[Any]) -> list[NDArray[Any]]:
        return [x ** (degree + 1) for degree in range(self.size)]


@dataclass(frozen=True)
class Polynomials:
    """Orthonormal, by the three-term recurrence."""

    recurrence: tuple[tuple[float, float], ...]
    """The centre and norm of each degree, from the constant up."""

    @property
    def size(self) -> int:
        return len(self.recurrence) - 1

    def __call__(self, x: NDArray[Any]) -> list[NDArray[Any]]:
        columns = [np.zeros(1), np.full(1, 1 / self.recurrence[0][1])]
        for (_, last_norm), (centre, norm) in pairwise(self.recurrence):
            columns.append(((x - centre) * columns[-1] - last_norm * columns[-2]) / norm)
        return columns[2:]


@dataclass(frozen=True)
class NaturalSpline:
    """R's basis: B-splines without the first, turned so that they do not bend at the outer knots."""

    knots: tuple[float, ...]

    @property
    def size(self) -> int:
        return len(self.knots) - 1

    def __call__(self, x: NDArray[Any]) -> list[NDArray[Any]]:
        low, high = self.knots[0], self.knots[-1]
        padded, mixtures = np.pad(self.knots, 3, "edge"), np.eye(self.size + 3)[:, 1:]
        bends = scipy.interpolate.BSpline(padded, mixtures, 3)([low, high], 2)
        spline = scipy.interpolate.BSpline(padded, mixtures @ np.linalg.qr(bends.T, "complete").Q[:, 2:], 3)
        # The tangent continues it past the outer knots, and carries the complex step of a slope.
        inside = x.real.clip(low, high)
        return list(spline(inside).T + (x - inside) * spline(inside, 1).T)


Basis = Scaled | Powers | Polynomials | NaturalSpline


def learn_basis(call: Node, x: Floats, frequency: Floats) -> Basis:
    given = {name: _constants(call, name, node) for name, node in options(call, _OPTIONS[call.value]).items()}
    single = {name: float(values[0]) for name, values in given.items()}
    size = len(given["knots"]) + 1 if "knots" in given else single.get("degree", single.get("df", 1))
    if size not in range(1, MOST_COLUMNS + 1):
        raise MvreportError(f"{quoted(call.written())} must give from 1 to {MOST_COLUMNS} columns.")
    if single.get("raw"):
        return Powers(int(size))
    known = np.isfinite(x) & (frequency > 0)
    x, weights = x[known], frequency[known]
    if len(pd.unique(x)) <= size:
        raise MvreportError(f"{quoted(call.written())} needs more than {size:g} distinct values.")
    if call.value == "poly":
        return _polynomials(x, weights, int(size))
    if call.value == "ns":
        return _spline(call, x, weights, int(size), given)
    if not set(single.values()) <= {0, 1}:
        raise MvreportError(f"The options in {quoted(call.written())} must be TRUE or FALSE.")
    centre = float(np.average(x, weights=weights)) * single.get("center", 1)
    spread = float(np.sqrt(weights @ (x - centre) ** 2 / (weights.sum() - 1)))
    return Scaled(centre, spread if single.get("scale", 1) else 1.0)


def _constants(call: Node, option: str, node: Node) -> Floats:
    parts = node.arguments if node.calls("c") and option in _LISTS else [node]
    if node.columns or any(each.operator == "text" or each.calls("c") for each in parts):
        wanted = "numbers, as in c(20, 40)" if option in _LISTS else "one number, TRUE or FALSE"
        raise MvreportError(f"{option} in {quoted(call.written())} must be {wanted}.")
    return np.sort(np.concatenate([numbers(each, {}) for each in parts]))


def _polynomials(x: Floats, weights: Floats, degree: int) -> Polynomials:
    recurrence = [(0.0, float(np.sqrt(weights.sum())))]
    last = np.full(1, 1 / recurrence[0][1])
    for _ in range(degree):
        centre = float(weights @ (x * last**2))
        unscaled = Polynomials((*recurrence, (centre, 1.0)))(x)[-1]
        recurrence.append((centre, float(np.sqrt(weights @ unscaled**2))))
        last = unscaled / recurrence[-1][1]
    return Polynomials(tuple(recurrence))


def _spline(call: Node, x: Floats, weights: Floats, size: int, given: Mapping[str, Floats]) -> NaturalSpline:
    ends = given.get("Boundary.knots", np.array([x.min(), x.max()]))
    low, high = ends[0], ends[-1]
    knots, inside = given.get("knots"), (low <= x) & (x <= high)
    if knots is None and inside.any():
        knots = _quantiles(x[inside], weights[inside], np.arange(1, size) / size)
        # As in R, a knot that ties put at an end moves an eighth of the way to the next.
        if len(between := knots[(low < knots) & (knots < high)]):
            knots[knots == low] += (between[0] - low) / 8
            knots[knots == high] -= (high - between[-1]) / 8
    if (
        knots is None
        or len(ends) != 2
        or not np.isfinite(ends).all()
        or not all(low < each < high for each in knots)
    ):
        raise MvreportError(
            f"The knots of {quoted(call.written())} must lie between two outer ones, here {low:g} and "
            f"{high:g}. Place them yourself, with knots = c(...)."
        )
    return NaturalSpline(tuple(map(float, (low, *knots, high))))


def _quantiles(x: Floats, frequency: Floats, shares: Floats) -> Floats:
    """Interpolated, of the values repeated by their frequency. NumPy's weighted ones do not interpolate."""
    order = np.argsort(x)
    counted = np.cumsum(frequency[order])
    fraction, position = np.modf(shares * (counted[-1] - 1))
    below, above = x[order[np.searchsorted(counted[:-1], [position, position + 1], side="right")]]
    return np.asarray(below + fraction * (above - below))
