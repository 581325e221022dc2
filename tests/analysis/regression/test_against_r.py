from dataclasses import astuple, replace

import numpy as np
import pytest
from regression_reference import DATA, R, assert_columns, assert_same

import mvreport as mv


def name_of(case):
    return " ".join([case["formula"], *map(str, case.get("options", {}).values())])


@pytest.mark.parametrize("case", R["models"], ids=name_of)
def test_model(case):
    fit = mv.glm(case["formula"], DATA, **case["options"])
    assert_columns(fit.coefficients, case["coefficients"])
    assert_columns(fit.term_tests, case["term_tests"])
    assert {name: getattr(fit.statistics, name) for name in case["statistics"]} == pytest.approx(
        case["statistics"], rel=1e-6
    )
    if "predictions" in case:
        assert_columns(fit.predict(DATA.iloc[[2, 0, 1]]), case["predictions"])
    if "marginal_effects" in case:  # R takes the slopes by finite differences
        assert_columns(fit.marginal_effects.sort_values("estimate"), case["marginal_effects"], rtol=1e-3)


@pytest.mark.parametrize("case", R["firth"], ids=name_of)
def test_firth_as_logistf(case):
    fit = mv.logit(case["formula"], DATA, firth=True)
    assert_columns(fit.coefficients, case["coefficients"])
    assert fit.statistics.chi2 == pytest.approx(case["chi2"])


def test_standardised_leaves_categories_and_indicators_in_their_own_units():
    assert_same(mv.lm("y ~ x + z + flag + g", DATA).standardised["estimate"], R["standardised"])


def test_a_slope_is_averaged_through_a_spline_and_its_interaction():
    found = mv.logit("ok ~ ns(x, 3) * h + z", DATA).marginal_effects.estimate["x"]
    assert found == pytest.approx(R["spline_slope"])


def test_a_bounded_link_finds_a_valid_start_above_its_offset():
    fit = mv.glm("cost ~ x + offset(-z)", DATA, "gamma", "identity")
    assert_same(fit.coefficients["estimate"], R["gamma_with_offset"])


@pytest.mark.parametrize("options", [{}, {"se": "HC1"}, {"firth": True}])
def test_a_coefficient_for_every_level_is_judged_against_a_constant(options):
    found, usual = (mv.logit(each, DATA, **options).statistics for each in ("ok ~ 0 + g + x", "ok ~ g + x"))
    assert found.null_deviance == pytest.approx(R["every_level"]["null_deviance"])
    assert options.get("firth") or found.chi2 == pytest.approx(R["every_level"]["chi2"])
    assert_same(astuple(replace(found, null_deviance=usual.null_deviance)), astuple(usual))


def test_robust_errors_leave_the_likelihood_ratio_alone():
    plain, robust = (mv.logit("ok ~ x", DATA, se=se) for se in (None, "HC0"))
    assert robust.statistics.chi2 == plain.statistics.chi2
    assert robust.statistics.wald_chi2 == pytest.approx(robust.coefficients.statistic["x"] ** 2)
    assert robust.statistics.model_p == pytest.approx(robust.coefficients.p_value["x"])


def test_pseudo_r2_follow_their_definitions():
    fit = mv.logit("ok ~ x + g", DATA)
    y, p = (DATA.ok == "yes").to_numpy(), fit.fitted
    own, null = (np.log(np.where(y, each, 1 - each)).sum() for each in (p, y.mean()))
    found = fit.statistics
    assert found.r2_mcfadden == pytest.approx(1 - own / null)
    assert found.r2_cragg_uhler == pytest.approx(np.expm1(2 * (null - own) / 150) / np.expm1(2 * null / 150))
    assert found.r2_tjur == pytest.approx(p[y].mean() - p[~y].mean())
