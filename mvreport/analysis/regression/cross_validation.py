"""Predictions for rows that the model was not fitted to."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from mvreport import progress
from mvreport.analysis.columns import Floats
from mvreport.analysis.regression.likelihood import Likelihood, Solution
from mvreport.analysis.regression.solver import maximise, starting_point

if TYPE_CHECKING:
    from mvreport.analysis.regression.result import Regression

FOLDS = 5
TRACE = 1e-6
"""The weight that a held-out row keeps, with the overall share of events in place of its outcome.

It holds finite what the other folds cannot estimate: a level that they lack is predicted at that share.
"""
WARM_STEPS = 8

Positions = NDArray[np.intp]


def deal(counts: Floats, order: Positions, rng: np.random.Generator) -> Iterator[Floats]:
    """Each fold's share of each row's count.

    Rows are taken in the given order, so that the order of the file does not change the folds.
    """
    in_order = counts[order]
    single, several = rng.permutation(order[in_order == 1]), order[in_order > 1]
    shared = rng.multinomial(counts[several].astype(np.int64), np.full(FOLDS, 1 / FOLDS))
    for fold in range(FOLDS):
        share = np.zeros(len(counts))
        share[single[fold::FOLDS]], share[several] = 1, shared[:, fold]
        yield share


def folds(
    fit: "Regression", events: Floats, non_events: Floats, order: Positions
) -> Iterator[tuple[Floats, Floats]]:
    """The events and non-events held out of each row, with the events spread evenly over the folds.

    Trials that the standard errors take as dependent, those of a cluster or of a row, stay together instead.
    """
    rng, rows = np.random.default_rng(fit.seed), fit.rows
    if rows.clusters is not None:
        met = np.unique(rows.clusters[order], return_index=True)[1].argsort()
        shares = (each[rows.clusters] for each in deal(np.ones(len(met)), met, rng))
    elif fit.se and rows.trials.max() > 1:
        shares = (each / rows.frequency for each in deal(rows.frequency, order, rng))
    else:
        return zip(deal(events, order, rng), deal(non_events, order, rng), strict=True)
    return ((share * events, share * non_events) for share in shares)


@progress.stage("Cross-validating")
def held_out(
    fit: "Regression", events: Floats, non_events: Floats, order: Positions
) -> tuple[Positions, Floats, Floats, Floats] | None:
    """Fold after fold: its rows, their probabilities by the model refitted without it, and their outcomes.

    None if there is nothing to validate, or a refit has no estimates.
    """
    if not fit.statistics.df_model:
        return None
    pieces = []
    for out_events, out_others in folds(fit, events, non_events, order):
        out = np.flatnonzero(out_events + out_others > 0)
        out_events, out_others = out_events[out], out_others[out]
        if out_events.sum() == events.sum() or out_others.sum() == non_events.sum():
            return None
        trials = events[out] + non_events[out]
        training = _without(fit.likelihood, out, out_events / trials, out_others / trials)
        refit = _refit(fit, training)
        if not refit.converged:
            return None
        probability = fit.distribution.mean(training.linear_predictor(refit.estimate)[out])
        pieces.append((out, probability, out_events, out_others))
    rows, probability, all_events, all_others = map(np.concatenate, zip(*pieces, strict=True))
    return rows, probability, all_events, all_others


def _without(likelihood: Likelihood, out: Positions, events: Floats, non_events: Floats) -> Likelihood:
    """`events` and `non_events` are the shares of these rows' trials that leave."""
    weights, y = np.array(likelihood.weights), likelihood.y.copy()
    own, gone = weights[out], events + non_events
    prevalence = (weights @ y - own @ events) / (weights.sum() - own @ gone)
    kept = 1 - gone + TRACE * gone
    weights[out], y[out] = own * kept, ((y[out] - events + TRACE * gone * prevalence) / kept).clip(0, 1)
    return replace(likelihood, weights=weights, y=y)


def _refit(fit: "Regression", training: Likelihood) -> Solution:
    # The whole fit's score is zero, so a fold's comes from what it lacks: the first step needs no pass.
    lacking = fit.rows.weights * fit.residuals - training.weights * (training.y - fit.fitted)
    family, eta = fit.distribution, fit.linear_predictor
    score = -family.score(fit.fitted + lacking, eta, fit.fitted) @ training.matrix
    start = fit.solution.estimate + fit.root @ (score @ fit.root) / (1 - 1 / FOLDS)
    refit = maximise(training, start, most_steps=WARM_STEPS)
    # Where the fold holds all that is known of a coefficient, a warm start would remember its outcomes.
    if refit.converged and np.linalg.eigvalsh(fit.root.T @ refit.information @ fit.root)[0] > 100 * TRACE:
        return refit
    return maximise(training, starting_point(training, fit.has_intercept))
