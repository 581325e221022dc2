"""Inputs that commonly give wrong numbers in silence."""

from fractions import Fraction

import numpy as np
import pandas as pd
import pytest
from regression_reference import DATA, R, assert_columns, assert_same
from statsmodels.datasets import longley

import mvreport as mv
from mvreport.analysis.regression.solving import estimation

YES = DATA.ok == "yes"
SIX_ROWS = {"x": [0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 1, 1, 1]}


@pytest.mark.parametrize(
    ("outcome", "event"),
    [
        (DATA.ok, "yes"),
        (YES, "True"),
        (YES.astype("boolean"), "True"),
        (YES + 1, "2"),
        (YES.map({True: "sold", False: "kept"}), "sold"),
        (pd.Categorical(DATA.ok, ["yes", "no"]), "yes"),
    ],
)
def test_any_spelling_of_a_binary_outcome(outcome, event):
    fit = mv.logit("ok ~ x", DATA.assign(ok=outcome))
    assert fit.outcome.event == event
    assert_same(fit.coefficients, mv.logit("ok ~ x", DATA.assign(ok=YES * 1)).coefficients)


def test_event_and_reference_can_be_chosen():
    usual, turned = mv.logit("ok ~ h", DATA), mv.logit("ok ~ h", DATA, event="no", reference={"h": "q"})
    assert turned.coefficients.estimate["h: p (vs q)"] == pytest.approx(usual.coefficients.estimate.iloc[1])
    assert "g: a (vs c)" in mv.lm("y ~ g + h", DATA, reference=["g=c"]).coefficients.index


@pytest.mark.parametrize(("values", "listed"), [("a", '1 value.*"a"'), (DATA.g, '3 values.*"a", "b", "c"')])
def test_an_outcome_without_two_values_lists_them(values, listed):
    with pytest.raises(mv.MvreportError, match=listed):
        mv.logit("ok ~ x", DATA.assign(ok=values))


def test_the_square_of_integers_is_not_xor():
    assert_same(
        mv.lm("y ~ I(k^2)", DATA).coefficients,
        mv.lm("y ~ square", DATA.assign(square=DATA.k**2)).coefficients,
    )


@pytest.mark.parametrize(
    "dtypes", [{"x": "Float64", "k": "Int64", "g": "string"}, {"k": "uint8", "g": "category"}]
)
def test_nullable_and_narrow_dtypes(dtypes):
    formula = "y ~ x + I(k^4) + g + gappy"
    assert_same(
        mv.lm(formula, DATA.astype({**dtypes, "gappy": "Float64"})).coefficients,
        mv.lm(formula, DATA).coefficients,
    )


@pytest.mark.parametrize("fit", [mv.lm, mv.logit])
def test_a_multiple_of_another_column_is_not_estimable(fit):
    found = fit("ok ~ x + twice + z", DATA.assign(twice=2 * DATA.x))
    assert found.coefficients.loc["twice"].isna().all()
    assert (found.aliased["twice"].cause, found.aliased["twice"].sources) == ("collinear", ("x",))
    assert_same(found.coefficients.drop("twice"), fit("ok ~ x + z", DATA).coefficients)


@pytest.mark.parametrize(("level", "label"), [("a", "g: a (vs b)"), ("b", "g: b (vs a)")])
def test_a_level_with_no_rows_left_is_not_estimable(level, label):
    fit = mv.lm("y ~ x + g", DATA.assign(x=DATA.x.where(DATA.g != level)))
    assert {name: alias.cause for name, alias in fit.aliased.items()} == {label: "empty_level"}
    assert_same(fit.coefficients.drop(label), mv.lm("y ~ x + g", DATA[DATA.g != level]).coefficients)


def test_an_empty_cell_is_not_estimable_and_is_not_predicted():
    fit = mv.lm("y ~ g * h", DATA[(DATA.g != "c") | (DATA.h != "q")])
    assert {name: alias.cause for name, alias in fit.aliased.items()} == {"g: c × h: q": "empty_cell"}
    assert fit.term_tests.df.tolist() == [2, 1, 1]
    assert fit.predict({"g": ["c", "c"], "h": ["p", "q"]}).estimate.isna().tolist() == [False, True]


def exact_least_squares(columns, y):
    x = np.array([[Fraction(float(value)) for value in row] for row in np.c_[np.ones(len(y)), columns, y]])
    system = x[:, :-1].T @ x
    for at in range(len(system)):
        pivot = system[at] / system[at, at]
        system -= np.outer(system[:, at], pivot)
        system[at] = pivot
    return system[:, -1].astype(float)


YEAR = 1990.0 + np.arange(150) % 30


@pytest.mark.parametrize(
    ("columns", "y"),
    [
        (longley.load_pandas().exog, longley.load_pandas().endog),
        (pd.DataFrame({"a": YEAR, "b": YEAR**2}), DATA.y),
        (pd.DataFrame({"a": YEAR, "b": YEAR**2, "c": YEAR**3}), DATA.y),
        (pd.DataFrame({"a": 2e14 + DATA.k, "b": DATA.x}), DATA.y),
        (pd.DataFrame({"a": 1.7e9 + 60 * DATA.site, "b": DATA.x * 1e-12}), DATA.y),
    ],
    ids=["Longley", "year squared", "year cubed", "2e14", "epoch seconds"],
)
def test_ill_conditioned_designs_agree_with_rational_arithmetic(columns, y):
    found = mv.lm("y ~ .", columns.assign(y=y)).coefficients.estimate
    np.testing.assert_allclose(found, exact_least_squares(columns, y), rtol=1e-8)


def test_an_exact_line_far_from_zero():
    fit = mv.lm("y ~ x", {"x": 2e14 + np.arange(20), "y": 3.0 * np.arange(20)})
    assert (fit.statistics.r2, fit.coefficients.estimate["x"]) == pytest.approx((1, 3))
    assert fit.coefficients.p_value.isna().all()


def test_a_true_zero_in_an_exact_fit_is_zero():
    fit = mv.lm("y ~ x + z + k", DATA.assign(y=1 + 0.3 * DATA.x + 1e-9 * DATA.k))
    assert fit.coefficients.estimate["z"] == fit.marginal_effects.estimate["z"] == 0
    assert fit.coefficients.estimate["k"] == pytest.approx(1e-9, rel=1e-5)


def test_r2_without_an_intercept_is_marked_uncentred():
    assert [mv.lm(each, DATA).statistics.r2_centred for each in ("y ~ x", "y ~ 0 + x")] == [True, False]


def test_separation_is_named_and_met_with_firths_method():
    fit = mv.logit("y ~ x", SIX_ROWS)
    assert (fit.separation, fit.firth) == (("x",), True)
    assert_columns(fit.coefficients.iloc[1:], {k: v[1:] for k, v in R["six_rows"]["coefficients"].items()})


@pytest.mark.parametrize(
    "options", [{"firth": False}, {"link": "probit"}, {"link": "cloglog"}, {"se": "HC1"}]
)
def test_separation_without_firths_method_is_an_error(options):
    with pytest.raises(mv.MvreportError, match='no finite estimate for "x"'):
        mv.glm("y ~ x", SIX_ROWS, **options)


@pytest.mark.parametrize(
    ("outcome", "terms"), [(DATA.ok, ("rare",)), (DATA.x > 0, ("x",)), (DATA.x + DATA.z > 3, ("x", "z"))]
)
def test_separation_blames_only_the_terms_that_cause_it(outcome, terms):
    assert mv.logit("ok ~ x + z + h + rare", DATA.assign(ok=outcome)).separation == terms


def test_a_merely_strong_predictor_is_not_separation():
    x = np.arange(-500.0, 500)
    y = x > 0
    y[[499, 502]] = True, False
    fit = mv.logit("y ~ x", {"x": x, "y": y})
    assert (fit.separation, fit.firth) == ((), False)
    assert fit.fitted.min() < 1e-100


@pytest.mark.parametrize("family", ["poisson", "quasi_poisson", "negative_binomial"])
def test_a_level_with_only_zero_counts_is_named(family):
    with pytest.raises(mv.MvreportError, match='no finite estimate for "g"'):
        mv.glm("count ~ x + g", DATA.assign(count=DATA["count"] * (DATA.g != "b")), family)


@pytest.mark.parametrize("link", ["identity", "sqrt"])
def test_a_mean_pressed_against_zero_gives_no_numbers(link):
    with pytest.raises(mv.MvreportError, match="did not converge"):
        mv.glm("count ~ g", DATA.assign(count=DATA["count"] * (DATA.g != "b")), "poisson", link)


def test_a_term_whose_removal_leaves_no_valid_mean_has_no_test():
    assert mv.glm("cost ~ 0 + g", DATA.sort_values("g")[::-1], "gamma").term_tests.p_value.isna().all()


def test_a_solver_that_stops_short_gives_no_numbers(monkeypatch):
    maximise = estimation.maximise
    monkeypatch.setattr(estimation, "maximise", lambda *given: maximise(*given, most_steps=1))
    with pytest.raises(mv.MvreportError, match="did not converge"):
        mv.logit("ok ~ x", DATA)


@pytest.mark.parametrize(("family", "outcome"), [("gamma", "cost"), ("negative_binomial", "count")])
def test_a_wild_outlier_still_reaches_the_maximum(family, outcome):
    data = DATA.assign(
        x=np.r_[5000, DATA.x[1:]], **{outcome: (np.exp(3 * DATA.x) * DATA[outcome]).round() + 1}
    )
    fit = mv.glm(f"{outcome} ~ x", data, family, "log")
    scores = fit.residuals / (fit.fitted + (fit.statistics.theta or 0))
    np.testing.assert_allclose([scores.sum(), scores @ data.x / 5000], 0, atol=1e-6)
    assert fit.coefficients.notna().all(axis=None)


@pytest.mark.parametrize(
    ("formula", "data", "options", "message"),
    [
        ("y ~ x + z", DATA.head(3), {}, "more rows than coefficients"),
        ("y ~ x", DATA.assign(x=np.r_[1, np.inf, DATA.x[2:]]), {}, '"x" is infinite in row 2'),
        ("y ~ log(x)", DATA, {}, r'"log\(x\)" must be a finite number, but is not in row 1'),
        ("y ~ x", DATA.assign(y=1), {}, "nothing to explain"),
        ("y ~ x", DATA.assign(x=DATA.x * 1e200), {}, '"x" is too large or too small'),
        ("y ~ x", DATA.assign(y=DATA.y * 1e-200), {}, '"y" is too large or too small'),
        ("y ~ x", DATA, {"frequency_weights": "z"}, "whole number"),
        ("y ~ z", DATA, {"precision_weights": "x"}, "zero or more"),
        ("y ~ x", DATA, {"weights": "z"}, "frequency_weights"),
        ("y ~ x", DATA, {"se": "HC4"}, "HC3"),
        ("y ~ g", DATA, {"reference": "g=d"}, '"a", "b", "c"'),
        ("y ~ g", DATA.assign(g=["d", *DATA.g[1:]]), {"se": "HC3"}, "alone determines"),
        ("y ~ x", DATA, {"family": "poisson"}, "whole number"),
        ("x ~ y", DATA, {"family": "gamma"}, "above zero"),
        ("k ~ x", DATA, {"family": "binomial", "trials": "hits"}, "at most the trials"),
        ("count ~ x", DATA, {"family": "poisson", "exposure": "flag"}, "above zero"),
        ("ok ~ x", DATA, {"family": "binomial", "se": "HC1", "ci": "profile"}, "cannot be combined"),
        (DATA, "y ~ x", {}, "formula must be text"),
    ],
)
def test_bad_input(formula, data, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.glm(formula, data, **{"family": "gaussian", **options})


def test_an_identifier_used_as_a_category_is_named_before_anything_is_built(monkeypatch):
    monkeypatch.delattr(estimation, "design_columns")
    data = {"y": np.arange(6000.0), "customer": [f"c{at // 2}" for at in range(6000)]}
    with pytest.raises(
        mv.MvreportError, match=r'limit is 2,000\. "customer" is a category with 3,000 levels'
    ):
        mv.lm("y ~ customer", data)


def test_a_design_too_large_for_memory_is_refused_before_it_is_built(monkeypatch):
    monkeypatch.delattr(estimation, "design_columns")
    monkeypatch.setattr(estimation, "available", lambda: 10_000)
    with pytest.raises(mv.MvreportError, match=r'GB of memory.*"site" is a category'):
        mv.lm("y ~ factor(site)", DATA)


def test_codes_may_be_clusters_or_declared_categories():
    coded = DATA.assign(site=(DATA.site * 7 + DATA.k * 1000).astype(str))
    assert mv.lm("y ~ x", coded, cluster="site").statistics.clusters == coded.site.nunique()
    assert mv.lm("y ~ factor(site)", coded).statistics.parameters == coded.site.nunique()
