"""What a model says of each predictor as a whole, through all the terms that hold it.

A coefficient under an interaction or a curve describes no overall association. The change in the prediction
between two values of the predictor always does, so that is what a report's findings quote.
"""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.inference import chi_squares, critical_value, tested
from mvreport.analysis.regression.language.coding import design_columns
from mvreport.analysis.regression.language.terms import Part, Term, Variable
from mvreport.analysis.regression.prediction import empty_combinations, setting

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

Value = float | str
Move = tuple[Value, Value]
LOGARITHMS = {"log": math.e, "log2": 2.0, "log10": 10.0}
OPAQUE_LINKS = ("probit", "sqrt", "inverse")
"""A difference on these scales means nothing to a reader, so changes are in the mean, at typical values."""


@dataclass(frozen=True)
class Change:
    """From one value of a predictor to another, on the scale of the link unless that is opaque."""

    start: Value
    end: Value
    where: Value | None
    """The value of the partner in an interaction."""
    estimate: float
    ci_low: float
    ci_high: float


@dataclass(frozen=True)
class Association:
    variable: Variable
    shape: str
    """`line` (any step gives this change), `log` (any such multiple does), `levels`, `span` or `turn`."""
    changes: tuple[Change, ...]
    """One; or the lowest and highest over the levels, or over the partner; or both sides of a turn."""
    partner: Variable | None
    interaction_p: float


def step_of(fit: "Regression", variable: Variable) -> float:
    """A round amount by which rows commonly differ: a power of ten, or a day, 30 days or a year."""
    if not variable.sd or variable.levels:
        return 1.0
    if variable.kind == "date":
        return max((days for days in (30.0, 365.25) if days <= variable.sd), default=1.0)
    step = 10.0 ** math.floor(math.log10(1.5 * variable.sd))
    return 1.0 if step < 1 and _is_whole(fit, variable) else step


def multiple_of(variable: Variable) -> float:
    """The like of a step, for a variable that enters as a logarithm."""
    reach = (variable.high or 1) / (variable.low or 1)
    return 2.0 if reach >= 4 else 1.1 if reach >= 1.2 else 1.01


def predictor_tests(fit: "Regression") -> pd.DataFrame:
    """Each estimable predictor's terms tested together, with the strongest evidence first."""
    groups: dict[str, list[Term]] = {name: [] for name in fit.variables}
    for term in fit.terms:
        for name in term.variables:
            groups[name].append(term)
    tests = _tested_together(fit, groups)
    tests = tests[tests["df"] > 0]
    # p-values underflow in large samples. Wilson and Hilferty's normal deviate of χ² ranks alike.
    per_df = tests["statistic"] / (1 if fit.distribution.linear else tests["df"])
    deviate = (np.cbrt(per_df) - 1 + 2 / (9 * tests["df"])) * np.sqrt(tests["df"])
    return tests.loc[deviate.round(6).sort_values(ascending=False, kind="stable").index]


def _tested_together(fit: "Regression", groups: Mapping[str, Sequence[Term]]) -> pd.DataFrame:
    """For each variable, the test that these terms do not vary with it."""
    tests = fit.term_tests.reindex([terms[0].label for terms in groups.values()]).set_axis(list(groups))
    # A term's own test lets an aliased twin stand in for it, but the findings speak of the fit without one.
    wanted = [
        name for name, terms in groups.items() if len(terms) > 1 or _uncontrasted(terms[0]) or fit.aliased
    ]
    constraints = {name: each for name in wanted if len(each := _constraints(fit, name, groups[name]))}
    tests.loc[wanted] = np.nan, 0, np.nan
    if constraints:
        df = np.array([len(each) for each in constraints.values()])
        mapping = fit.design.to_coefficients
        found = tested(fit, chi_squares(fit, [each @ mapping for each in constraints.values()]), df)
        tests.update(pd.DataFrame(found, list(constraints)))
    return tests


def _uncontrasted(term: Term) -> bool:
    """Whether a category has a coefficient for every level, as in `0 + g` or `x:g`."""
    return any(factor.levels and not each for factor, each in zip(term.factors, term.contrasts, strict=True))


def _constraints(fit: "Regression", name: str, terms: Sequence[Term]) -> Floats:
    """Each coefficient is zero, or where the variable has no reference level, equal to that of its first."""
    labels, size = {term.label for term in terms}, len(fit.coefficient_info)
    firsts: dict[tuple[Part, ...], int] = {}
    rows = []
    for at, (label, each) in enumerate(fit.coefficient_info.items()):
        empty = label in fit.aliased and fit.aliased[label].cause.startswith("empty")
        if each.term is None or each.term.label not in labels or empty:
            continue
        row = np.zeros(size)
        row[at] = 1
        own = [part for part in each.parts if name in part.factor.variables]
        if all(part.level is not None and part.reference is None for part in own):
            row[firsts.setdefault(tuple(part for part in each.parts if part not in own), at)] -= 1
        rows.append(row[fit.design.estimable])
    distinct = list({row.tobytes(): row for row in rows if row.any()}.values())
    return np.reshape(distinct, (-1, len(fit.solution.estimate)))


def partner_of(fit: "Regression", variable: Variable) -> tuple[Variable | None, float]:
    """The variable on which this one's association depends most clearly, and the p-value of that."""
    if not variable.partners:
        return None, math.nan
    shared = {
        name: [term for term in fit.terms if {name, variable.name} <= set(term.variables)]
        for name in variable.partners
    }
    p_values = _tested_together(fit, shared)["p_value"]
    name = p_values.fillna(2).idxmin()
    # The test of a term such as I(x/z), or of x:g without x, is not that of an interaction.
    crossed = all(len(term.factors) > 1 and all(term.contrasts) for term in shared[name])
    return fit.variables[name], float(p_values[name]) if crossed else math.nan


def association(fit: "Regression", name: str) -> Association:
    variable = fit.variables[name]
    partner, interaction_p = partner_of(fit, variable)
    shape, moves = _moves(fit, variable, can_turn=partner is None)
    cases = list(product(moves, _places(fit, partner, several=len(moves) == 1)))
    estimates, contrasts = _differences(fit, variable, partner, cases)
    chosen = np.flatnonzero(np.isfinite(estimates))
    if len(chosen) > 2:
        chosen = np.unique(chosen[[estimates[chosen].argmin(), estimates[chosen].argmax()]])
        if len(moves) > 1 and estimates[chosen].prod() > 0:  # the reference level is itself one extreme
            chosen = chosen[[np.abs(estimates[chosen]).argmax()]]
    limits = _limits(fit, estimates[chosen], contrasts[chosen])
    # Rounding error would give a direction to a change that has none.
    spread = np.ptp(fit.fitted if fit.link in OPAQUE_LINKS else fit.linear_predictor)
    errors = spread if fit.exact_fit else fit.std_errors(contrasts[chosen])
    estimates[chosen[np.abs(estimates[chosen]) < 1e-9 * errors]] = 0
    changes = [
        Change(*cases[at][0], cases[at][1], estimates[at], low, high)
        for at, low, high in zip(chosen, *limits, strict=True)
    ]
    return Association(variable, shape, tuple(changes), partner, interaction_p)


def _places(fit: "Regression", partner: Variable | None, several: bool) -> Sequence[Value | None]:
    """Where to hold the partner: at each level or at its quartiles, or else at one typical value."""
    if partner is None:
        return [None]
    if several:
        return partner.levels or _ends(fit, partner, 0.25)
    if partner.kind == "binary":
        return [partner.levels[int(partner.typical)]]
    return [partner.typical if partner.levels else _rounded(fit, partner, np.array([partner.typical]))[0]]


def _moves(fit: "Regression", variable: Variable, can_turn: bool) -> tuple[str, list[Move]]:
    if variable.levels:
        reference = str(variable.reference)
        return "levels", [(reference, level) for level in variable.levels if level != reference]
    factors = [each for term in fit.terms for each in term.factors if variable.name in each.variables]
    start = float(variable.typical)
    if fit.link not in OPAQUE_LINKS:
        if not variable.curved:
            return "line", [(0.0, step_of(fit, variable))]
        if all(factor.transform in LOGARITHMS for factor in factors) and len(set(factors)) == 1:
            return "log", [(start, start * multiple_of(variable))]
    low, high = _ends(fit, variable, 0.05 if variable.curved else 0.25)
    if variable.curved and can_turn:
        along = np.unique(_rounded(fit, variable, np.linspace(low, high, 101)))
        rises = _differences(fit, variable, None, [((low, each), None) for each in along])[0]
        rises = np.nan_to_num(rises)
        beyond = np.maximum(rises - max(0, rises[-1]), min(0, rises[-1]) - rises)
        if beyond.max() > 0.05 * np.ptp(rises):
            turn = float(along[beyond.argmax()])
            return "turn", [(low, turn), (turn, high)]
        if not rises.any():  # as for a condition that only the tails meet
            low, high = variable.low or 0, variable.high or 0
    return "span", [(low, high)]


def _ends(fit: "Regression", variable: Variable, tail: float) -> tuple[float, float]:
    """Round values with about this share of the rows beyond each, or else the least and the greatest."""
    low, high = _rounded(fit, variable, fit.rows.quantiles(variable.name, [tail, 1 - tail]))
    return (low, high) if low < high else (variable.low or 0, variable.high or 0)


def _rounded(fit: "Regression", variable: Variable, values: Floats) -> Floats:
    """To a tenth of a step, or two digits where a positive variable is small. Whole data stay whole."""
    decimals = np.full(len(values), 1 - round(math.log10(step_of(fit, variable))))
    if (variable.low or 0) > 0:
        decimals = np.maximum(decimals, 1 - np.floor(np.log10(values)).astype(int))
    if variable.kind == "date":
        decimals[:] = 0
    elif _is_whole(fit, variable):
        decimals = np.minimum(decimals, 0)
    rounded: Floats = np.array(list(map(round, values.tolist(), decimals.tolist())))
    return rounded.clip(variable.low or 0, variable.high or 0)


def _is_whole(fit: "Regression", variable: Variable) -> bool:
    values = np.asarray(fit.rows.columns[variable.name])
    return bool((values == values.round()).all())


@np.errstate(all="ignore")
def _differences(
    fit: "Regression",
    variable: Variable,
    partner: Variable | None,
    cases: Sequence[tuple[Move, Value | None]],
) -> tuple[Floats, Floats]:
    """Each case's change, NaN if the data cannot give it, and its gradient in the working coefficients."""
    columns = {name: setting(fit, name, [each.typical]) for name, each in fit.variables.items()}
    columns[variable.name] = setting(fit, variable.name, [value for move, _ in cases for value in move])
    if partner:
        columns[partner.name] = setting(fit, partner.name, [place for move, place in cases for _ in move])
    raw = design_columns(fit.terms, fit.has_intercept, columns, 2 * len(cases))
    moved = raw[1::2] - raw[::2]
    if fit.link in OPAQUE_LINKS:
        rows = fit.design.rebased(raw)
        eta = rows @ fit.solution.estimate + np.average(fit.rows.offset, weights=fit.rows.frequency)
        eta = eta if fit.link == "probit" else np.where(eta > 0, eta, np.nan)
        means, slopes = fit.distribution.mean(eta), fit.distribution.slope(eta)[:, None] * rows
        estimates, contrasts = means[1::2] - means[::2], slopes[1::2] - slopes[::2]
    else:
        contrasts = moved[:, fit.design.estimable] @ fit.design.to_coefficients
        estimates = contrasts @ fit.solution.estimate
    unknown = fit.design.beyond_the_data(moved, empty_combinations(fit)) | ~contrasts.any(axis=1)
    return np.where(unknown, np.nan, estimates), contrasts


def _limits(fit: "Regression", estimates: Floats, contrasts: Floats) -> tuple[Floats, Floats]:
    """Of the same kind as the coefficients' intervals, so that a sentence agrees with the table."""
    if fit.ci == "profile" and fit.link not in OPAQUE_LINKS and not fit.exact_fit and len(contrasts):
        return fit.surface.limits(contrasts, critical_value(fit.level, np.inf) ** 2 * fit.dispersion)
    margin = critical_value(fit.level, fit.wald_df) * fit.std_errors(contrasts)
    return estimates - margin, estimates + margin
