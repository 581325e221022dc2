"""Each check names its own defect, says when it does not apply, and survives any model that can be fitted."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pytest import approx
from scipy import special, stats

import mvreport as mv
from mvreport.analysis.regression.solving.family import LINKS


def table(n=1000, seed=0):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n, 3)), columns=["x", "z", "noise"])
    return frame.assign(
        g=rng.choice(list("abc"), n),
        site=np.arange(n) % 8,
        copies=rng.integers(1, 4, n),
        chance=rng.random(n),
        y=frame.x + frame.noise,
        event=(rng.logistic(size=n) < frame.x).astype(int),
        count=rng.poisson(np.exp(1.5 + 0.3 * frame.x)),
        spread=rng.poisson(rng.gamma(2, np.exp(1.5 + 0.3 * frame.x) / 2)),
        cost=rng.gamma(4, np.exp(0.2 * frame.x)),
        hits=rng.binomial(10, special.expit(frame.x)),
        ten=10,
    )


DATA = table()
FAMILIES = {
    "gaussian": "y",
    "binomial": "event",
    "poisson": "count",
    "quasi_poisson": "spread",
    "negative_binomial": "spread",
    "gamma": "cost",
}


@pytest.mark.parametrize(("family", "outcome"), FAMILIES.items())
def test_a_right_model_passes(family, outcome):
    fit = mv.glm(f"{outcome} ~ x + z + g", DATA, family, "log" if family == "gamma" else None)
    assert fit.failed_checks() == ()
    assert (fit.checks["status"] == "pass").sum() >= 3


@pytest.mark.parametrize(
    ("check", "family", "outcome", "subjects"),
    [
        ("non_linearity", "gaussian", DATA.y + 0.3 * DATA.z**2, ("z",)),
        ("non_linearity", "binomial", DATA.noise < DATA.x + DATA.z**2 / 2, ("z",)),
        ("unequal_variance", "gaussian", DATA.x + DATA.noise * np.exp(DATA.z / 3), ()),
        ("non_normal_residuals", "gaussian", DATA.x + DATA.chance, ()),
        ("overdispersion", "poisson", DATA.spread, ()),
        ("excess_zeros", "poisson", DATA["count"] * (DATA.chance > 0.1), ()),
        ("excess_zeros", "negative_binomial", DATA["count"] * (DATA.chance > 0.2), ()),
        ("calibration", "binomial", DATA.chance < 0.1 + 0.8 * (DATA.x > 0), ()),
        ("binned_residuals", "binomial", DATA.chance < 0.1 + 0.8 * (DATA.x > 0), ()),
        ("auc", "binomial", DATA.chance < 0.5, ()),
        ("events_per_coefficient", "binomial", DATA.chance < 0.01, ()),
    ],
)
def test_a_defect_fails_its_check(check, family, outcome, subjects):
    row = mv.glm("outcome ~ x + z", DATA.assign(outcome=outcome), family).checks.loc[check]
    assert (row["status"], row["subjects"]) == ("fail", subjects)


def test_useless_predictors_overfit():
    useless = pd.DataFrame(np.random.default_rng(1).normal(size=(150, 25))).add_prefix("u")
    fit = mv.logit("event ~ .", useless.join(DATA[["event", "x"]]))
    assert fit.performance.in_sample.calibration_slope == approx(1)
    assert "overfitting" in fit.failed_checks()
    assert "brier" in mv.logit("event ~ .", useless.join(DATA["event"])).failed_checks()


def test_collinear_terms_are_named():
    checks = mv.lm("y ~ x + z + twin", DATA.assign(twin=DATA.x + DATA.chance / 3)).checks
    assert set(checks["subjects"]["collinearity"]) == {"x", "twin"}


def test_years_and_their_squares_are_neither_collinear_nor_bent():
    years = DATA.assign(year=2000 + 5 * DATA.x, y=DATA.y + DATA.x**2)
    assert mv.lm("y ~ I(year^2) + year + z", years).failed_checks() == ()


@pytest.mark.parametrize("family", ["gaussian", "poisson", "quasi_poisson", "gamma"])
def test_a_typing_error_is_named_even_at_the_centre(family):
    frame = DATA[:200].assign(name=[f"row {at}" for at in range(200)], count=DATA["count"] + 1)
    frame.loc[7, ["x", "z", "count"]] = 0, 0, 900
    frame.loc[2, "x"] = np.nan
    checks = mv.glm("count ~ x + z", frame, family, None if family == "gaussian" else "log").checks
    assert checks["subjects"]["influence"][0] == "row 7"
    assert family != "gaussian" or checks["subjects"]["non_normal_residuals"] == ("row 7",)


def test_a_trifle_in_a_huge_sample_passes():
    frame = table(200_000)
    frame["y"] = frame.x + 0.03 * frame.x**2 + frame.noise * np.exp(0.03 * frame.x) + 0.03 * frame.noise**2
    checks = mv.lm("y ~ x + z", frame).checks.loc[
        ["non_linearity", "unequal_variance", "non_normal_residuals"]
    ]
    assert (checks["p_value"] < 1e-6).all()
    assert (checks["status"] == "pass").all()


@pytest.mark.parametrize(
    ("check", "reason", "formula", "options"),
    [
        ("collinearity", "no_predictors", "y ~ 1", {}),
        ("collinearity", "one_predictor", "y ~ x + I(2 * x)", {}),
        ("collinearity", "no_intercept", "y ~ 0 + x + z", {}),
        ("non_linearity", "no_numeric_predictor", "y ~ g + event", {}),
        ("non_linearity", "no_numeric_predictor", "y ~ poly(copies, 2)", {}),
        ("influence", "exact_fit", "y ~ x + noise", {}),
        ("unequal_variance", "robust_errors", "y ~ x", {"se": "HC3"}),
        ("non_normal_residuals", "binary_outcome", "event ~ x", {}),
        ("non_normal_residuals", "too_few_rows", "y ~ x", {"data": DATA[:5]}),
        ("overdispersion", "dispersion_estimated", "spread ~ x", {"family": "negative_binomial"}),
        ("excess_zeros", "quasi_likelihood", "spread ~ x", {"family": "quasi_poisson"}),
        (
            "excess_zeros",
            "precision_weights",
            "count ~ x",
            {"family": "poisson", "precision_weights": "copies"},
        ),
        ("calibration", "no_predictors", "event ~ 1", {"family": "binomial"}),
        (
            "auc",
            "no_folds",
            "I(z == zmax) ~ x",
            {"family": "binomial", "data": DATA.assign(zmax=DATA.z.max())},
        ),
        ("overfitting", "separated_predictions", "event ~ I(event + chance / 9)", {"family": "binomial"}),
    ],
)
def test_a_check_that_does_not_apply_says_why(check, reason, formula, options):
    row = mv.glm(formula, **{"data": DATA, "family": "gaussian", **options}).checks.loc[check]
    assert (row["status"], row["reason"]) == ("not applicable", reason)
    assert row[["value", "threshold"]].isna().all()


@pytest.mark.parametrize("options", [{}, {"se": "HC1"}, {"cluster": "site"}, {"precision_weights": "chance"}])
@pytest.mark.parametrize(("family", "outcome"), FAMILIES.items())
def test_frequency_weights_equal_repeated_rows(family, outcome, options):
    frame, formula = DATA[:150], f"{outcome} ~ x + z + g"
    weighted = mv.glm(formula, frame, family, frequency_weights="copies", **options)
    repeated = mv.glm(formula, frame.loc[frame.index.repeat(frame.copies)], family, **options)
    by_folds = [] if "cluster" in options else ["auc", "brier", "overfitting"]
    found, expected = (
        each.checks[["value", "threshold", "status"]].drop(by_folds, errors="ignore")
        for each in (weighted, repeated)
    )
    pd.testing.assert_frame_equal(found, expected, rtol=1e-5)


def test_calibration_groups_have_wilson_intervals():
    bins = mv.logit("event ~ g", DATA).performance.calibration
    groups = DATA.groupby("g").event.agg(["sum", "size", "mean"]).sort_values("mean")
    wilson = [stats.binomtest(k, n).proportion_ci(method="wilson") for k, n in groups[["sum", "size"]].values]
    assert bins["n"].tolist() == groups["size"].tolist()
    assert bins["observed"].tolist() == approx(groups["mean"].tolist())
    assert bins[["ci_low", "ci_high"]].to_numpy() == approx(np.array(wilson))


@settings(max_examples=150)
@given(
    seed=st.integers(0, 1000),
    n=st.sampled_from([4, 7, 12, 30, 90]),
    model=st.sampled_from([(family, link) for family, links in LINKS.items() for link in links]),
    terms=st.sampled_from(
        ["1", "x", "g", "0 + x", "0 + g + x", "x * g", "x + I(2 * x) + z", "poly(x, 2) + ten"]
    ),
    weights=st.sampled_from([{}, {"frequency_weights": "copies"}, {"precision_weights": "chance"}]),
    errors=st.sampled_from([{}, {"se": "HC1"}, {"cluster": "site"}]),
    grouped=st.booleans(),
)
def test_status_follows_from_value_and_threshold(seed, n, model, terms, weights, errors, grouped):
    outcome = "cbind(hits, ten - hits)" if grouped and model[0] == "binomial" else FAMILIES[model[0]]
    try:
        fit = mv.glm(f"{outcome} ~ {terms}", table(n, seed), *model, **weights, **errors)
    except mv.MvreportError:
        return
    checks = fit.checks
    applies = checks["status"] != "not applicable"
    assert (applies == (checks["reason"] == "")).all()
    assert (applies == np.isfinite(checks["value"] + checks["threshold"])).all()
    beyond = (checks["value"] - checks["threshold"]) * np.where(checks["fails"] == "above", 1, -1) > 0
    assert fit.failed_checks() == tuple(checks.index[beyond])
