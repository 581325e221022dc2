"""What follows from a fit: other scales for its coefficients, and refits of its parts."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from mvreport.analysis.regression.language.coding import coded_terms
from mvreport.analysis.regression.language.factors import numeric_values
from mvreport.analysis.regression.language.terms import Coefficient, Part, Term
from mvreport.analysis.regression.model import Rows
from mvreport.analysis.regression.solving.estimation import estimate
from mvreport.analysis.regression.variables import moments
from mvreport.errors import MvreportError, find_name, listed, quoted
from mvreport.text import loose

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

FEWEST_LEVELS_TALLIED = 15  # with fewer, finding the rows that are alike takes longer than fitting them all


def standardised(fit: "Regression") -> pd.DataFrame:
    def spread(part: Part) -> float:
        if part.level is not None:
            return 1.0
        if part.factor.transform is None:
            variable = fit.variables[part.factor.variables[0]]
            return 1.0 if variable.kind == "binary" or variable.sd is None else variable.sd
        return moments(numeric_values(part.factor, fit.rows.columns)[(part.degree or 1) - 1], fit.rows)[1]

    table = fit.coefficients.iloc[int(fit.has_intercept) :].copy()
    scales = np.array([math.prod(map(spread, fit.coefficient_info[label].parts)) for label in table.index])
    if fit.distribution.linear:
        scales /= moments(fit.rows.y, fit.rows)[1] or np.nan
    for column in ("estimate", "std_error", "ci_low", "ci_high"):
        table[column] *= scales
    return table


def unadjusted(fit: "Regression") -> pd.DataFrame:
    """Each variable's own terms alone, on the same rows and with the same options."""
    groups: dict[frozenset[str], list[Term]] = {}
    for term in fit.terms:
        if len(term.factors) == 1:
            groups.setdefault(frozenset(term.variables), []).append(term)
    table = fit.coefficients.iloc[int(fit.has_intercept) :] * np.nan
    # Another package's covariance cannot be recomputed for a smaller model.
    if fit.source and fit.source.se:
        return table
    for terms in groups.values():
        try:
            alone = fit if len(terms) == len(fit.terms) else _with_only(fit, terms)
            shared = alone.coefficients.index[int(alone.has_intercept) :].intersection(table.index)
            table.loc[shared] = alone.coefficients.loc[shared]
        except MvreportError:  # a bounded link may have no solution for the smaller model
            continue
    return table


def _with_only(fit: "Regression", terms: list[Term]) -> "Regression":
    factors = {term.factors[0].expression: term.factors[0] for term in terms}
    intercept = fit.has_intercept or all(term.contrasts[0] for term in terms)
    formula = replace(fit.model.formula, terms=tuple((node,) for node in factors), intercept=intercept)
    rows, names = fit.rows, terms[0].variables
    if (
        max(len(each.levels) for each in factors.values()) >= FEWEST_LEVELS_TALLIED
        and not fit.distribution.linear
    ):
        rows = _tallied(rows, names)
    model = replace(fit.model, formula=formula, terms=coded_terms(formula, factors), rows=rows)
    settings = replace(fit.settings, firth=fit.firth, ci="profile" if fit.ci == "profile" else "wald")
    family = replace(fit.distribution, theta=math.inf) if fit.estimates_theta else fit.distribution
    # What all the columns together do not separate, a few of them cannot.
    found = estimate(model, settings, family, may_separate=bool(fit.separation) or not fit.has_intercept)
    return replace(fit, model=model, settings=settings, source=None, **vars(found))


def _tallied(rows: Rows, names: Sequence[str]) -> Rows:
    """One of each set of rows that are alike to a model of these columns, with their total frequency."""
    arrays = {name: getattr(rows, name) for name in ("y", "trials", "offset", "clusters")}
    arrays = {name: values for name, values in arrays.items() if values is not None}
    own_weights = rows.weights / rows.frequency
    keys = pd.DataFrame(dict(enumerate([own_weights, *arrays.values(), *map(rows.columns.get, names)])))
    sets = keys.groupby(list(keys), sort=False, observed=True).ngroup().to_numpy()
    firsts = np.flatnonzero(np.diff(np.maximum.accumulate(sets), prepend=-1))
    frequency = np.bincount(sets, rows.frequency).astype(float)
    used = np.zeros_like(rows.used)
    used[np.flatnonzero(rows.used)[firsts]] = True
    return replace(
        rows,
        **{name: values[firsts] for name, values in arrays.items()},
        weights=own_weights[firsts] * frequency,
        frequency=frequency,
        columns={name: rows.columns[name][firsts] for name in names},
        used=used,
    )


def find_coefficient(fit: "Regression", name: str) -> str:
    if name in fit.coefficient_info:
        return name
    # Loose matching drops operators, so that age^2 and age² meet, but so would `x > 3` and `x < 3`.
    for spellings in (_own_spellings, _term_spellings):
        found = [
            label
            for label, each in fit.coefficient_info.items()
            if loose(name) in map(loose, spellings(each))
        ]
        if len(found) > 1:
            raise MvreportError(f"{quoted(name)} could be any of the coefficients {listed(found)}. Name one.")
        if found:
            return found[0]
    return find_name(name, fit.coefficient_info, "coefficient")


def _own_spellings(coefficient: Coefficient) -> list[str]:
    parts = [part.labelled(str, alone=False) for part in coefficient.parts]
    return [coefficient.label, " ".join(parts), " ".join(parts[::-1])]


def _term_spellings(coefficient: Coefficient) -> list[str]:
    factors = [part.factor for part in coefficient.parts]
    labels = [factor.label for factor in factors]
    written = " ".join(factor.expression.written() for factor in factors)
    variable = coefficient.variables if len(coefficient.variables) == 1 else ()
    return [" ".join(labels), " ".join(labels[::-1]), written, *variable] if factors else []
