"""What must hold for every kind of model."""

import pickle
import subprocess
import sys
from dataclasses import astuple

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given, settings
from hypothesis import strategies as st
from regression_reference import DATA, KINDS, assert_same, fit_kind
from scipy import stats

import mvreport as mv

every_kind = pytest.mark.parametrize("kind", KINDS)
few = settings(max_examples=3)
TABLES = ("coefficients", "term_tests", "marginal_effects")
INFERENCE = ["estimate", "std_error", "statistic", "p_value", "ci_low", "ci_high"]


def assert_same_fit(one, other):
    for name in TABLES:
        assert_same(getattr(one, name), getattr(other, name), 1e-4)
    assert_same(astuple(one.statistics), astuple(other.statistics))


@every_kind
def test_contract(kind):
    data = DATA.copy()
    fit = fit_kind(kind, "x + gappy + g", data)
    labels = ["x", "gappy", "g: b (vs a)", "g: c (vs a)"]
    assert list(fit.coefficients.index) == ["Intercept", *labels]
    for table in (fit.coefficients.iloc[1:], fit.marginal_effects, fit.standardised, fit.unadjusted):
        assert (list(table.index), list(table.columns)) == (labels, INFERENCE)
        assert np.isfinite(table.to_numpy()).all()
        assert ((table.ci_low < table.estimate) & (table.estimate < table.ci_high)).all()
    assert fit.term_tests.df.to_dict() == {"x": 1, "gappy": 1, "g": 2}
    assert fit.statistics.n == fit.origin.rows_used == DATA.gappy.count() == fit.level_counts.n.sum()
    assert fit.origin.missing == {"gappy": DATA.gappy.isna().sum()}
    assert_same(fit.predict(data).dropna().estimate, fit.fitted)
    assert_same(fit.predict(), fit.predict(data).dropna())
    assert (fit.rows.frequency @ fit.deviance_residuals**2) == pytest.approx(fit.statistics.deviance)
    assert all(hasattr(fit, name) for name in fit.stored_names())
    pd.testing.assert_frame_equal(data, DATA)


@pytest.mark.parametrize(
    ("kind", "name"),
    [("logit", "odds_ratios"), ("poisson", "rate_ratios"), ("grouped", "hazard_ratios"), ("probit", None)],
)
def test_ratios_are_named_for_what_they_are(kind, name):
    fit = fit_kind(kind)
    offered = [
        each for each in ("odds_ratios", "rate_ratios", "hazard_ratios", "mean_ratios") if hasattr(fit, each)
    ]
    assert offered == ([name] if name else [])
    for each in offered:
        assert_same(getattr(fit, each).ci_low, np.exp(fit.coefficients.ci_low))


@every_kind
def test_a_result_survives_pickling_and_later_changes_to_the_table(kind):
    data = DATA.copy()
    fit, expected = fit_kind(kind, "ns(x, 2) + g", data), fit_kind(kind, "ns(x, 2) + g")
    data.loc[:40, ["x", "y", "z", "k", "count", "cost"]] = 1
    fit = pickle.loads(pickle.dumps(fit))
    assert_same_fit(fit, expected)
    assert_same(fit.level_counts, expected.level_counts)


@every_kind
@few
@given(st.integers(0, 1000))
def test_row_order_changes_nothing(kind, seed):
    assert_same_fit(fit_kind(kind, data=DATA.sample(frac=1, random_state=seed)), fit_kind(kind))


@every_kind
@few
@given(st.sampled_from([1e-9, 0.001, 2.54, 1e12]), st.sampled_from([-40, 2000, 1e7]))
def test_a_unit_changes_only_its_own_slope(kind, unit, origin):
    plain, moved = (fit_kind(kind, "x + g", DATA.assign(x=x)) for x in (DATA.x, (DATA.x + origin) * unit))
    table = moved.coefficients.copy()
    table.loc["x", ["estimate", "std_error", "ci_low", "ci_high"]] *= unit
    assert_same(table.iloc[1:], plain.coefficients.iloc[1:], 1e-4)
    assert_same(moved.standardised, plain.standardised, 1e-4)
    assert_same(moved.fitted, plain.fitted)


@pytest.mark.parametrize("kind", ["linear", "gamma"])
@pytest.mark.parametrize("unit", [1e-20, 1e20])
def test_the_outcomes_unit_changes_no_test(kind, unit):
    scaled = fit_kind(kind, data=DATA.assign(y=DATA.y * unit, cost=DATA.cost * unit))
    assert_same(scaled.coefficients.statistic, fit_kind(kind).coefficients.statistic)
    assert_same(scaled.term_tests, fit_kind(kind).term_tests, 1e-4)


@every_kind
@few
@given(st.permutations(["north", "South", "東"]))
def test_relabelled_categories_change_no_prediction_or_term_test(kind, names):
    renamed = fit_kind(kind, data=DATA.assign(g=DATA.g.map(dict(zip("abc", names, strict=True)))))
    assert_same(renamed.predict(), fit_kind(kind).predict())
    assert_same(renamed.term_tests, fit_kind(kind).term_tests, 1e-4)


@every_kind
@few
@given(st.integers(0, 1000))
def test_frequency_weights_equal_repeated_rows(kind, seed):
    data = DATA.assign(times=np.random.default_rng(seed).integers(0, 4, len(DATA)))
    weighted = fit_kind(kind, "poly(x, 2) + g", data, frequency_weights="times")
    repeated = fit_kind(kind, "poly(x, 2) + g", data.loc[data.index.repeat(data.times)])
    assert_same_fit(weighted, repeated)
    assert_same(weighted.standardised, repeated.standardised, 1e-4)
    assert_same(weighted.level_counts, repeated.level_counts)


def test_grouped_trials_equal_single_trials():
    single = DATA.loc[DATA.index.repeat(DATA.k)]
    single = single.assign(ok=single.groupby(level=0).cumcount() < single.hits)
    grouped, plain = mv.logit("hits ~ x + g", DATA, trials="k"), mv.logit("ok ~ x + g", single)
    assert_same(grouped.coefficients, plain.coefficients, 1e-4)
    for name in ("chi2", "r2_mcfadden", "r2_cragg_uhler", "r2_tjur", "events"):
        assert getattr(grouped.statistics, name) == pytest.approx(getattr(plain.statistics, name))


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("term", ["g", "factor(batch)"])
def test_unadjusted_is_each_variable_alone_on_the_same_rows(kind, term):
    data = pd.concat([DATA] * 2).assign(batch=np.arange(300) % 16)
    alone = fit_kind(kind, term, data.dropna()).coefficients.iloc[1:]
    assert_same(fit_kind(kind, f"gappy + x + {term}", data).unadjusted.loc[alone.index], alone, 1e-4)


@pytest.mark.parametrize(
    "kind", ["logit", "grouped", "poisson", "quasi_poisson", "negative_binomial", "gamma"]
)
@pytest.mark.filterwarnings("ignore:The InversePower link")
def test_profile_limits_lie_where_stock_refits_put_them(kind):
    fit = fit_kind(kind, "x + h", DATA.head(30))
    model, rise = fit.statsmodels.model, stats.chi2.ppf(0.95, 1) * fit.statistics.dispersion
    for limit in fit.coefficients.loc["x", ["ci_low", "ci_high"]]:
        offset = fit.rows.offset + limit * model.exog[:, 1]
        held = sm.GLM(model.data.orig_endog, model.exog[:, [0, 2]], model.family, offset)
        assert held.fit(tol=1e-12).deviance - fit.statistics.deviance == pytest.approx(rise, rel=1e-4)


def test_a_profile_interval_at_odds_with_the_wald_p_gets_the_likelihood_ratio_p():
    fit = mv.logit("hits ~ x", {"x": [0, 1], "hits": [1, 5], "k": [20, 17]}, trials="k")
    assert fit.coefficients.p_value["x"] > 0.05 and fit.coefficients.ci_low["x"] > 0
    g_test = stats.chi2_contingency([[1, 19], [5, 12]], correction=False, lambda_="log-likelihood")
    assert fit.disagreements.to_dict() == pytest.approx({"x": g_test.pvalue})


def test_a_linear_model_leaves_the_slow_modules_unimported():
    script = (
        "import sys, mvreport; mvreport.lm('y ~ x', {'x': [1, 2, 3], 'y': [1, 3, 2]}).coefficients;"
        "print({'statsmodels', 'scipy.stats', 'scipy.optimize', 'matplotlib'} & sys.modules.keys())"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "set()\n"


def test_many_blocks_of_rows_give_what_one_does():
    long = fit_kind("logit", data=pd.concat([DATA] * 400))
    assert_same_fit(long, fit_kind("logit", data=DATA.assign(times=400), frequency_weights="times"))
