"""A prepared model → its coefficients, or the reason that it has none."""

from dataclasses import dataclass, replace

import numpy as np

from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.regression.language.coding import cause_of_width, design_columns
from mvreport.analysis.regression.language.terms import INTERCEPT, Alias, Term
from mvreport.analysis.regression.model import Model
from mvreport.analysis.regression.settings import Settings
from mvreport.analysis.regression.solving.design import Design, condition
from mvreport.analysis.regression.solving.family import Family
from mvreport.analysis.regression.solving.likelihood import FirthLikelihood, Likelihood, Solution
from mvreport.analysis.regression.solving.profiling import Surface
from mvreport.analysis.regression.solving.separation import diverging, separated_rows
from mvreport.analysis.regression.solving.solver import maximise, starting_point
from mvreport.analysis.regression.solving.theta import with_estimated_theta
from mvreport.errors import MvreportError, listed, quoted
from mvreport.reading.memory import available

MOST_DIGITS = 120
SQUARE_MATRICES = 10
ROW_VECTORS = 16  # what a full result holds for each row besides the design


@dataclass(frozen=True)
class Estimation:
    design: Design
    likelihood: Likelihood
    solution: Solution
    separation: tuple[str, ...] = ()


def estimate(model: Model, settings: Settings, family: Family, may_separate: bool = True) -> Estimation:
    design, likelihood = _set_up(model, family)
    start = starting_point(likelihood, model.intercept)
    solution = maximise(likelihood, start)
    separated = separated_rows(likelihood, solution) if may_separate else np.zeros(0, dtype=bool)
    separation = _separating_terms(model, design, likelihood, separated) if separated.any() else ()
    if separation and (family.link != "logit" or settings.firth is False or settings.robust):
        raise _no_finite_estimate(model, settings, separation, int(separated.sum()))
    if separation or settings.firth:
        likelihood = FirthLikelihood(
            likelihood.matrix, likelihood.y, likelihood.weights, likelihood.offset, family
        )
        solution = maximise(likelihood, start if separation else solution.estimate, most_steps=1000)
        solution = Surface(likelihood, solution).summit()
    elif family.name == "negative_binomial" and np.isinf(family.theta):
        likelihood, solution = with_estimated_theta(likelihood, solution)
    if not solution.converged or _is_on_the_edge(likelihood, solution):
        remedy = "Look for extreme values."
        if family.bounded:
            remedy = 'This link can take the mean to zero or below; try link="log".'
        raise MvreportError(f"The fit of {quoted(model.formula.text)} did not converge. {remedy}")
    return Estimation(design, likelihood, solution, separation)


def _is_on_the_edge(likelihood: Likelihood, solution: Solution) -> bool:
    """Whether the climb ended because a mean reached zero, where standard errors mean nothing."""
    if not (likelihood.family.bounded and likelihood.family.counts):
        return False
    eta = likelihood.linear_predictor(solution.estimate)
    return bool(eta[likelihood.y == 0].min(initial=np.inf) < 1e-5 * eta.mean())


def _set_up(model: Model, family: Family) -> tuple[Design, Likelihood]:
    rows, size = model.rows, len(model.coefficients)
    needed = 8 * (len(rows.y) * (size + ROW_VECTORS) + SQUARE_MATRICES * size**2)
    if needed > (free := available()):
        raise MvreportError(
            f"{len(rows.y):,} rows by {size:,} coefficients need about {needed / 1e9:.1f} GB of memory, "
            f"and {free / 1e9:.1f} GB is available. {cause_of_width(model.terms)}"
        )
    with np.errstate(over="ignore"):
        columns = design_columns(model.terms, model.intercept, rows.columns, len(rows.y))
    design = condition(columns, rows.weights, model.intercept)
    rank, observations = design.matrix.shape[1], int((rows.frequency * rows.trials).sum())
    if not rank:
        raise MvreportError("Every predictor is zero in every row used, so there is nothing to estimate.")
    sizes = np.r_[np.abs(np.diag(design.rotation)), max(rows.y.max(), -rows.y.min())]
    if not (np.abs(np.log10(sizes)) < MOST_DIGITS).all():
        labels = [
            *np.array([each.label for each in model.coefficients])[design.estimable],
            model.outcome.label,
        ]
        culprit = labels[int(np.abs(np.log10(sizes)).argmax())]
        raise MvreportError(f"{quoted(culprit)} is too large or too small to be squared. Change its unit.")
    if observations <= rank:
        raise MvreportError(
            f"A model needs more rows than coefficients, but this one has {observations:,} usable "
            f"row{'s' * (observations > 1)} for {size:,}. {cause_of_width(model.terms)}"
        )
    return design, Likelihood(design.matrix, rows.y, rows.weights, rows.offset, family)


def _separating_terms(
    model: Model, design: Design, likelihood: Likelihood, separated: Mask
) -> tuple[str, ...]:
    """Once every row is separated all coefficients diverge, so the blame goes to those terms that suffice."""
    flags = np.zeros(len(model.coefficients), dtype=bool)
    flags[design.estimable] = diverging(likelihood, separated, design.to_coefficients)
    terms = [term for term, span in zip(model.terms, model.spans, strict=True) if flags[span].any()]

    def suffice(some: list[Term]) -> bool:
        _, alone = _set_up(replace(model, terms=tuple(some)), likelihood.family)
        found = separated_rows(alone, maximise(alone, starting_point(alone, model.intercept)))
        return bool((found == separated).all())

    if len(terms) > 1 and separated.all():
        if singly := [term for term in terms if suffice([term])]:
            terms = singly
        elif len(terms) <= 30:
            for term in terms[::-1]:
                rest = [each for each in terms if each is not term]
                terms = rest if len(rest) > 1 and suffice(rest) else terms
    return tuple(term.label for term in terms) or (INTERCEPT,)


def _no_finite_estimate(model: Model, settings: Settings, terms: tuple[str, ...], rows: int) -> MvreportError:
    outcome, where = quoted(model.outcome.label), f"{rows:,} row{'s' * (rows > 1)}"
    remedy = "Merge the levels concerned or take the term out"
    if settings.family != "binomial":
        cause = f"{outcome} is zero in all of the {where} that it singles out"
    else:
        cause = f"it predicts {outcome} perfectly in {where} (separation)"
        needs = (
            ["the logit link"] * (settings.link != "logit")
            + ["firth=True"] * (settings.firth is False)
            + ["no se or cluster"] * settings.robust
        )
        remedy += f", or use Firth's method, which needs {' and '.join(needs)}"
    subject = listed(terms) if len(terms) == 1 else f"the combination of {listed(terms)}"
    return MvreportError(f"There is no finite estimate for {subject}: {cause}. {remedy}.")


def aliases(model: Model, design: Design) -> dict[str, Alias]:
    labels = np.array([each.label for each in model.coefficients], dtype=object)[design.estimable]
    aliased = [each for each, kept in zip(model.coefficients, design.estimable, strict=True) if not kept]
    found = {}
    shares: Floats
    for coefficient, shares in zip(aliased, design.combinations.T, strict=True):
        sources = tuple(labels[shares != 0])
        if any(part.level in part.factor.empty_levels for part in coefficient.parts):
            cause = "empty_level"
        elif not sources and len(coefficient.parts) > 1:
            cause = "empty_cell"
        else:
            cause = "constant" if not (shares[model.intercept :] != 0).any() else "collinear"
        found[coefficient.label] = Alias(cause, sources)
    return found
