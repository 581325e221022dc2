"""Held-out predictions are those of a model that never saw the fold."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from pytest import approx

import mvreport as mv
from mvreport.analysis.regression.checking.cross_validation import FOLDS, folds, held_out

DATA = pd.read_csv(Path(__file__).parents[2] / "data/checks_simulated.csv")
FORMULA = "event ~ x + z + g"


def outcomes(fit):
    trials = fit.rows.frequency * fit.rows.trials
    events = np.round(trials * fit.rows.y)
    return events, trials - events, np.argsort(fit.fitted)


@pytest.mark.parametrize(
    ("outcome", "options"),
    [
        ("event", {}),
        ("event", {"link": "cloglog"}),
        ("event", {"firth": True}),
        ("event", {"cluster": "site"}),
        ("event", {"frequency_weights": "copies"}),
        ("event", {"precision_weights": "cost"}),
        ("successes", {"trials": "trials"}),
        ("successes", {"trials": "trials", "frequency_weights": "copies", "se": "HC0"}),
    ],
)
def test_equals_fitting_each_training_set_afresh(outcome, options):
    fit = mv.glm(f"{outcome} ~ x + z + g", DATA, **options)
    events, others, _ = outcomes(fit)
    afresh = {name: options[name] for name in options.keys() & {"link", "firth", "precision_weights"}}
    dealt, expected = list(folds(fit, *outcomes(fit))), []
    for out_events, out_others in dealt:
        training = DATA.assign(yes=events - out_events, no=others - out_others)
        refit = mv.glm("cbind(yes, no) ~ x + z + g", training, **afresh)
        expected += refit.predict(DATA)["estimate"][out_events + out_others > 0].tolist()
    assert np.sum(dealt, axis=0) == approx(np.array([events, others]))
    _, probability, *counts = held_out(fit, *outcomes(fit))
    assert probability == approx(expected, abs=2e-4)
    if "precision_weights" not in options:
        squares = counts[0] @ (1 - probability) ** 2 + counts[1] @ probability**2
        assert fit.performance.cross_validated.brier == approx(squares / (events + others).sum())


def test_folds_share_the_events_evenly():
    fit = mv.logit(FORMULA, DATA)
    shares = [events.sum() for events, _ in folds(fit, *outcomes(fit))]
    assert len(shares) == FOLDS
    assert np.ptp(shares) <= 1


def test_clusters_stay_whole():
    fit = mv.logit(FORMULA, DATA, cluster="site")
    fold = np.argmax([events + others for events, others in folds(fit, *outcomes(fit))], axis=0)
    assert (pd.Series(fold).groupby(DATA.site).nunique() == 1).all()


@pytest.mark.parametrize("options", [{}, {"cluster": "site"}])
def test_the_seed_decides_the_folds_and_row_order_does_not(options):
    first, shuffled, other = (
        mv.logit(FORMULA, frame, seed=seed, **options).performance.cross_validated.brier
        for frame, seed in [(DATA, 0), (DATA.sample(frac=1, random_state=0), 0), (DATA, 1)]
    )
    assert first == approx(shuffled)
    assert first != approx(other)


def test_a_level_found_only_in_the_fold_is_not_remembered():
    groups = np.repeat(np.arange(10), 20)
    frame = pd.DataFrame({"site": groups, "event": np.tile(np.arange(20), 10) < np.where(groups % 2, 17, 3)})
    fit = mv.logit("event ~ factor(site)", frame, cluster="site")
    rows, probability, *_ = held_out(fit, *outcomes(fit))
    expected = [frame.event.drop(fold).mean() for fold in rows.reshape(FOLDS, -1)]
    assert probability == approx(np.repeat(expected, 40), abs=1e-3)


@pytest.mark.parametrize("rare_events", [[1], [0, 1], [0, 0, 0, 1]])
def test_one_rare_level_does_not_spoil_the_slope(rare_events):
    frame = pd.concat([DATA] * 5, ignore_index=True)
    usual = mv.logit(FORMULA, frame).performance.cross_validated.calibration_slope
    frame.loc[: len(rare_events) - 1, ["g", "event"]] = [("rare", each) for each in rare_events]
    fit = mv.logit(FORMULA, frame)
    assert fit.performance.cross_validated.calibration_slope == approx(usual, abs=0.2)
    assert "overfitting" not in fit.failed_checks()
