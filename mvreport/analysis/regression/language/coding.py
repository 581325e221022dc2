"""Terms → the columns of the design, with R's treatment contrasts."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.language.expressions import Columns
from mvreport.analysis.regression.language.factors import level_codes, numeric_values
from mvreport.analysis.regression.language.formula import MOST_COEFFICIENTS, Formula
from mvreport.analysis.regression.language.syntax import Node
from mvreport.analysis.regression.language.terms import INTERCEPT, Coefficient, Factor, Term
from mvreport.errors import MvreportError, quoted


def coded_terms(formula: Formula, factors: Mapping[Node, Factor]) -> tuple[Term, ...]:
    """A category loses its reference level only where an earlier term holds the rest of the product."""
    terms: list[Term] = []
    needs_constant = not formula.intercept
    for at, nodes in enumerate(formula.terms):
        contrasts = []
        for node in nodes:
            rest = set(nodes) - {node}
            contrast = not rest or any(rest.issubset(earlier) for earlier in formula.terms[:at])
            if needs_constant and factors[node].levels:
                contrast = needs_constant = False
            contrasts.append(contrast)
        terms.append(Term("", tuple(factors[node] for node in nodes), tuple(contrasts)))
    labels = _distinct(term.labelled(str) for term in terms)
    return tuple(replace(term, label=label) for term, label in zip(terms, labels, strict=True))


def width(term: Term) -> int:
    return math.prod(
        len(factor.levels) - contrast if factor.levels else len(factor.degrees) or 1
        for factor, contrast in zip(term.factors, term.contrasts, strict=True)
    )


def cause_of_width(terms: Sequence[Term]) -> str:
    """The sentence that blames a category for a model's size, where one is to blame."""
    widest = max(terms, key=width, default=None)
    if widest is None or 2 * width(widest) < sum(map(width, terms)) or width(widest) < 3:
        return "Use fewer terms."
    factor = max(widest.factors, key=lambda each: len(each.levels))
    if not factor.levels:
        return "Use fewer terms."
    return (
        f"{quoted(factor.label)} is a category with {len(factor.levels):,} levels. If it identifies rows "
        "or groups, take it out of the formula, or give it as cluster; else merge its levels."
    )


def coefficients_of(terms: Sequence[Term], intercept: bool) -> tuple[Coefficient, ...]:
    count = intercept + sum(map(width, terms))
    if count > MOST_COEFFICIENTS:
        raise MvreportError(
            f"The model would have {count:,} coefficients; the limit is {MOST_COEFFICIENTS:,}. "
            + cause_of_width(terms)
        )
    found = [Coefficient(INTERCEPT)] * intercept
    for term in terms:  # The first factor varies fastest, as in R.
        found += [Coefficient("", term, parts[::-1]) for parts in product(*term.parts()[::-1])]
    labels = _distinct(each.labelled(str) for each in found)
    return tuple(replace(each, label=label) for each, label in zip(found, labels, strict=True))


def _distinct(labels: Iterable[str]) -> list[str]:
    """Number the repeats, as when a column is itself called Intercept."""
    seen: Counter[str] = Counter()
    distinct = []
    for label in labels:
        seen[label] += 1
        distinct.append(label if seen[label] == 1 else f"{label} [{seen[label]}]")
    return distinct


@dataclass(frozen=True)
class TermValues:
    """A term's columns without their zeros, so that the cost of using them does not grow with the levels.

    Each row has the numbers `values[k]` in the columns `cell + shifts[k]`. A row at a reference level has
    its cell at `width`, past the last column. An array of one element stands for every row.
    """

    width: int
    cell: NDArray[np.intp]
    shifts: list[int]
    values: list[NDArray[Any]]

    @classmethod
    def of(cls, term: Term, columns: Columns) -> "TermValues":
        size, stride = width(term), 1
        cell, shifts, values = np.zeros(1, dtype=np.intp), [0], [np.ones(1)]
        for factor, contrast in zip(term.factors, term.contrasts, strict=True):
            if factor.levels:
                steps = np.arange(len(factor.levels)) * stride
                if contrast:
                    steps = np.insert(steps[:-1], factor.levels.index(str(factor.reference)), size)
                cell = np.minimum(cell + steps[level_codes(factor, columns)], size)
                stride *= len(factor.levels) - contrast
            else:
                own = numeric_values(factor, columns)
                shifts = [shift + at * stride for at in range(len(own)) for shift in shifts]
                with np.errstate(all="ignore"):
                    values = [
                        new if old.shape == (1,) and old[0] == 1 else old * new
                        for new in own
                        for old in values
                    ]
                stride *= len(own)
        return cls(size, cell, shifts, values)

    def fill(self, out: Floats) -> None:
        """Write the columns into a rows × width array of zeros."""
        cell = self.cell if len(self.cell) > 1 else self.cell[0]
        rows: Any = np.flatnonzero(cell < self.width) if len(self.cell) > 1 else slice(None)
        for shift, values in zip(self.shifts, self.values, strict=True):
            if len(self.cell) > 1:
                out[rows, cell[rows] + shift] = values[rows] if len(values) > 1 else values
            elif cell < self.width:
                out[:, cell + shift] = values

    def times(self, coefficients: Floats) -> Floats:
        padded = np.concatenate([coefficients, np.zeros(self.width)])
        pairs = zip(self.shifts, self.values, strict=True)
        return np.asarray(sum(padded[self.cell + shift] * values for shift, values in pairs))

    def totals(self, weights: Floats) -> Floats:
        """The weighted sum of each column."""
        totals = np.zeros(2 * self.width + 1)
        for shift, values in zip(self.shifts, self.values, strict=True):
            if len(self.cell) > 1:
                totals[shift : shift + self.width + 1] += np.bincount(
                    self.cell, weights * values, self.width + 1
                )
            else:
                totals[self.cell[0] + shift] += (
                    weights @ values if len(values) > 1 else weights.sum() * values[0]
                )
        return totals[: self.width]


def spans(terms: Sequence[Term], intercept: bool) -> list[slice]:
    """Where each term's columns lie in the design."""
    edges = np.cumsum([int(intercept), *map(width, terms)]).tolist()
    return [slice(*pair) for pair in pairwise(edges)]


def design_columns(terms: Sequence[Term], intercept: bool, columns: Columns, rows: int) -> Floats:
    matrix = np.zeros((rows, intercept + sum(map(width, terms))), order="F")
    matrix[:, :intercept] = 1
    for term, span in zip(terms, spans(terms, intercept), strict=True):
        TermValues.of(term, columns).fill(matrix[:, span])
    return matrix
