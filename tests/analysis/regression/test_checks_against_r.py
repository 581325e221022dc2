"""The numbers behind the checks equal those of car, lmtest, pROC and sandwich (tests/reference/checks.R)."""

import json
from functools import cache
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import mvreport as mv
from mvreport.analysis.regression.checking.curvature import curvature_tests

TESTS = Path(__file__).parents[2]
R = json.loads((TESTS / "reference/checks.json").read_text())
DATA = pd.read_csv(TESTS / "data/checks_simulated.csv")
BINARY = "event ~ x + z + dose + g"
MODELS = {
    "logit": lambda: mv.logit(BINARY, DATA),
    "cloglog": lambda: mv.glm(BINARY, DATA, link="cloglog"),
    "grouped": lambda: mv.glm("successes ~ x + g", DATA, link="probit", trials="trials"),
    "counts": lambda: mv.glm("count ~ x + z + g", DATA, "poisson"),
    "quasi": lambda: mv.glm("count ~ x + z + g", DATA, "quasi_poisson", "sqrt"),
    "negative_binomial": lambda: mv.glm("count ~ x + z + g", DATA, "negative_binomial"),
    "costs": lambda: mv.glm("cost ~ x + z + g", DATA, "gamma"),
    "linear": lambda: mv.lm("y ~ x + z + dose + g", DATA),
    "weighted": lambda: mv.lm("y ~ x + z + g", DATA, precision_weights="trials"),
    "copied": lambda: mv.lm("y ~ x + z + g", DATA, frequency_weights="copies"),
    "curved": lambda: mv.lm("y ~ x + I(x^2) + z + g", DATA),
    "houses": lambda: mv.lm("price ~ house_size + lot_size", TESTS.parent / "data/saratoga.csv"),
}


@cache
def model(name):
    return MODELS[name]()


@pytest.mark.parametrize("name", R["gvif"])
def test_generalised_vif(name):
    fit = model(name)
    assert fit.collinearity["gvif"].tolist() == approx(R["gvif"][name], rel=1e-6)
    per_coefficient = R["gvif"][name] ** (1 / fit.collinearity["df"])
    assert fit.checks["value"]["collinearity"] == approx(per_coefficient.max(), rel=1e-6)


@pytest.mark.parametrize("formula", ["y ~ x * g + z * dose", "y ~ x + g + z + dose + I(2 * z)"])
def test_interactions_and_aliases_add_no_inflation(formula):
    table = mv.lm(formula, DATA).collinearity
    assert table["gvif"][["x", "z", "dose", "g"]].tolist() == approx(R["gvif"]["linear"])


@pytest.mark.parametrize("name", R["rows"])
def test_leverage_residuals_and_cooks_distance(name):
    for column, expected in R["rows"][name].items():
        assert model(name).influence[column].tolist() == approx(expected, rel=1e-5, abs=1e-6)


@pytest.mark.parametrize("name", R["curvature"])
def test_curvature_is_raos_score_test(name):
    assert curvature_tests(model(name))["statistic"]["x"] == approx(R["curvature"][name], rel=1e-5)


@pytest.mark.parametrize(("name", "options"), [("HC0", {"se": "HC0"}), ("cluster", {"cluster": "site"})])
def test_curvature_under_robust_errors(name, options):
    tests = curvature_tests(mv.logit(BINARY, DATA, **options))
    assert tests["statistic"]["x"] == approx(R["robust_curvature"][name])


@pytest.mark.parametrize(
    ("key", "check", "column"),
    [
        ("unequal_variance", "unequal_variance", "p_value"),
        ("normality", "non_normal_residuals", "value"),
        ("dispersion", "overdispersion", "value"),
        ("excess_zeros", "excess_zeros", "value"),
    ],
)
def test_checks_of_spread(key, check, column):
    assert {name: model(name).checks[column][check] for name in R[key]} == approx(R[key], rel=1e-6)


@pytest.mark.parametrize(
    ("name", "formula", "options"),
    [
        ("plain", BINARY, {}),
        ("ties", "event ~ dose + g", {}),
        ("frequency", "event ~ x + g", {"frequency_weights": "copies"}),
        ("grouped", "successes ~ x + g", {"trials": "trials"}),
    ],
)
def test_roc_auc_and_brier(name, formula, options):
    performance, expected = mv.logit(formula, DATA, **options).performance, R["performance"][name]
    area = performance.in_sample.auc
    assert [area.ci_low, area.estimate, area.ci_high] == approx(expected["auc"])
    assert area.std_error**2 == approx(expected["variance"])
    assert performance.in_sample.brier == approx(expected["brier"])
    for column in ("sensitivity", "specificity"):
        assert performance.roc[column].tolist() == approx(expected[column])


@pytest.mark.parametrize(
    ("key", "options"),
    [("clustered_auc", {"cluster": "site"}), ("weighted_auc", {"precision_weights": "copies"})],
)
def test_auc_of_clustered_or_weighted_rows(key, options):
    area = mv.logit(BINARY, DATA, **options).performance.in_sample.auc
    assert [area.estimate, area.std_error] == approx(R[key])


@pytest.mark.parametrize(("key", "options"), [("slope", {}), ("clustered_slope", {"cluster": "site"})])
def test_calibration_slope(key, options):
    found = mv.glm(BINARY, DATA, link="cloglog", **options).performance.in_sample
    assert [found.calibration_slope, found.calibration_slope_std_error] == approx(R[key], rel=1e-4)
