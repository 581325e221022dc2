"""Average marginal effects on the outcome's own scale, with delta-method errors."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.inference import estimate_table
from mvreport.analysis.regression.language.coding import TermValues
from mvreport.analysis.regression.language.expressions import Column, Columns
from mvreport.analysis.regression.language.terms import Factor, Term, Variable, level_label
from mvreport.analysis.regression.model import offset_of
from mvreport.analysis.regression.prediction import empty_combinations, setting

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

CELLS_TOGETHER = 4_000_000


@dataclass(frozen=True)
class Effect:
    """A difference between two levels, or with no level a slope per unit."""

    variable: str
    level: str | None = None
    reference: str | None = None


def effects_of(fit: "Regression") -> dict[str, Effect]:
    """A number that enters only through conditions, as in `I(x > 3)`, has no slope to report."""
    smooth = {
        name for term in fit.terms for each in term.factors if not each.levels for name in each.variables
    }
    effects = {}
    for name, variable in fit.variables.items():
        for level in variable.levels:
            if level != variable.reference:
                label = name if variable.kind == "binary" else level_label(name, level, variable.reference)
                effects[label] = Effect(name, level, variable.reference)
        if not variable.levels and name in smooth:
            effects[name] = Effect(name)
    return effects


def marginal_effects(fit: "Regression") -> pd.DataFrame:
    averages = _Averages(fit)
    wanted = dict.fromkeys(effect.variable for effect in fit.marginal_info.values())
    with np.errstate(all="ignore"):
        found = [row for name in wanted for row in averages.effects(fit.variables[name])]
        table = np.reshape(found, (-1, 1 + len(fit.solution.estimate)))
        table[~np.isfinite(table).all(axis=1)] = np.nan
    labels = pd.Index(list(fit.marginal_info), name="term")
    return estimate_table(fit, table[:, 0], table[:, 1:], labels)


class _Averages:
    """Each average comes as one row: its value, then its gradient in the working basis."""

    def __init__(self, fit: "Regression") -> None:
        self.fit, self.family = fit, fit.distribution
        self.shares = fit.rows.frequency / fit.rows.count
        self.in_offset = {*fit.model.formula.offset_columns, fit.outcome.exposure}
        self.to_coefficients = fit.design.to_coefficients
        self.coefficients = np.zeros(len(fit.design.estimable))
        self.coefficients[fit.design.estimable] = self.to_coefficients @ fit.solution.estimate

    def effects(self, variable: Variable) -> list[Floats]:
        pairs = zip(self.fit.terms, self.fit.model.spans, strict=True)
        own = [(term, span) for term, span in pairs if variable.name in term.variables]
        if variable.levels:
            means = dict(zip(variable.levels, self._means(variable, own), strict=True))
            base = means.pop(str(variable.reference))
            rows = [each - base for each in means.values()]
        else:
            rows = [self._slope(variable, own)]
        size = 1 + len(self.fit.solution.estimate)
        return [np.where(self._estimable(row[size:], own), row[:size], np.nan) for row in rows]

    def _estimable(self, through_terms: Floats, own: Sequence[tuple[Term, slice]]) -> bool:
        design = self.fit.design
        if design.estimable.all():
            return True
        moved = np.where(np.abs(through_terms) > 1e-12 * np.abs(through_terms).max(), through_terms, 0)
        beyond = design.beyond_the_data(moved[None], empty_combinations(self.fit))[0]
        return bool(moved[design.estimable].any() and not beyond)

    def _row(self, value: float, through_rows: Floats, through_terms: Floats) -> Floats:
        gradient = through_rows + through_terms[self.fit.design.estimable] @ self.to_coefficients
        return np.concatenate([[value], gradient, through_terms])

    @cached_property
    def _weighted_slopes(self) -> Floats:
        return self.shares * self.family.slope(self.fit.linear_predictor)

    @cached_property
    def _weighted_bends(self) -> Floats:
        return self.shares * self.family.bend(self.fit.linear_predictor)

    @cached_property
    def _bend_totals(self) -> Floats:
        return self._weighted_bends @ self.fit.design.matrix

    def _slope(self, variable: Variable, own: Sequence[tuple[Term, slice]]) -> Floats:
        through_terms, change, value = np.zeros(len(self.coefficients)), np.zeros(1), 0.0
        if variable.name in self.in_offset:
            step = _complex_step(variable)
            change = self._offset(variable, self.fit.rows.columns[variable.name] + 1j * step).imag / step
            value = float(self._weighted_slopes @ change)
        for term, span in own:
            derivative = _derivative(term, variable, self.fit.rows.columns)
            through_terms[span] = derivative.totals(self._weighted_slopes)
            change = change + derivative.times(self.coefficients[span])
        matrix = self.fit.design.matrix
        through_rows = (
            change * self._bend_totals if len(change) == 1 else (change * self._weighted_bends) @ matrix
        )
        return self._row(value + float(through_terms @ self.coefficients), through_rows, through_terms)

    def _means(self, variable: Variable, own: Sequence[tuple[Term, slice]]) -> Iterator[Floats]:
        """The mean prediction with every row set to each level in turn."""
        fit, columns = self.fit, self.fit.rows.columns
        actual = [TermValues.of(term, columns) for term, _ in own]
        spans = [span for _, span in own]
        rest = fit.linear_predictor - self._contribution(actual, spans)
        together = max(1, CELLS_TOGETHER // len(rest))
        for start in range(0, len(variable.levels), together):
            levels = variable.levels[start : start + together]
            means, slopes = np.zeros(len(levels)), np.zeros((len(levels), len(rest)))
            through_terms = np.zeros((len(levels), len(self.coefficients)))
            for at, level in enumerate(levels):
                changed = {**columns, variable.name: setting(fit, variable.name, [level])}
                values = [TermValues.of(term, changed) for term, _ in own]
                eta = rest + self._contribution(values, spans)
                if variable.name in self.in_offset:
                    eta += self._offset(variable, changed[variable.name]) - fit.rows.offset
                means[at], slopes[at] = (
                    self.shares @ self.family.mean(eta),
                    self.shares * self.family.slope(eta),
                )
                for new, old, span in zip(values, actual, spans, strict=True):
                    through_terms[at, span] = new.totals(slopes[at]) - old.totals(slopes[at])
            yield from map(self._row, means, slopes @ fit.design.matrix, through_terms)

    def _offset(self, variable: Variable, values: Column) -> Floats:
        fit = self.fit
        columns = {**fit.rows.columns, variable.name: values}
        return offset_of(fit.model.formula, fit.outcome.exposure, columns, len(self.shares))

    def _contribution(self, values: Sequence[TermValues], spans: Sequence[slice]) -> Floats:
        return np.asarray(
            sum(each.times(self.coefficients[span]) for each, span in zip(values, spans, strict=True))
        )


def _complex_step(variable: Variable) -> float:
    return 1e-30 * (variable.sd or 1)


def _derivative(term: Term, variable: Variable, columns: Columns) -> TermValues:
    """By a complex step, which is exact to rounding for every function that a formula can hold."""
    factors: list[Factor] = [each for each in term.factors if variable.name in each.variables]
    x = np.asarray(columns[variable.name])
    if len(factors) == 1 and factors[0].transform is None:
        return TermValues.of(term, {**columns, variable.name: np.ones(1)})
    step = _complex_step(variable)
    moved, plain = (TermValues.of(term, {**columns, variable.name: each}) for each in (x + 1j * step, x))
    # Where the step shows in the real part, as for sqrt(0), the slope is infinite.
    slopes = [
        np.where(
            (old == 0) & (np.abs(new.real) > 1e-10 * np.abs(new.imag)) & (np.abs(new.imag) > 1e5 * step),
            np.nan,
            new.imag / step,
        )
        for new, old in zip(moved.values, plain.values, strict=True)
    ]
    return replace(moved, values=slopes)
