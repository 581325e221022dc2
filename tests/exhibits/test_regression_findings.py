"""What the findings and cautions say. The expected numbers come from statsmodels, or by derivation."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from hypothesis import given
from hypothesis import strategies as st
from regression_data import note, part, simulated
from scipy import stats

import mvreport as mv
from mvreport.analysis.regression.associations import association
from mvreport.exhibits.formats import p_value, significant
from mvreport.reading import annotate
from mvreport.reporting.filters import FILTERS

D = simulated().assign(e=lambda table: (table.won == "yes") * 1)


def findings(fit):
    return part(fit, "findings")


def test_a_slope_is_told_per_step_with_its_interval():
    table = D.assign(price=100 * D.x)
    reference = smf.logit("e ~ price + b", table).fit(disp=0)
    odds, low, high = np.exp(1000 * np.r_[reference.params.price, reference.conf_int().loc["price"]])
    assert odds > 2
    assert (
        f"each increase of 1,000 in price is associated with {odds:.3f} times the odds that won is “yes” "
        f"(95% interval {low:.3f} to {high:.3f})"
    ) in findings(mv.logit("won ~ price + b", table, ci="wald"))


def test_the_other_event_turns_the_sentence_round():
    odds = np.exp(-10 * smf.logit("e ~ x", D).fit(disp=0).params.x)
    assert f"{100 * (1 - odds):.1f}% lower odds that won is “no”" in findings(
        mv.logit("won ~ x", D, event="no")
    )


@pytest.mark.parametrize(
    ("unit", "step", "size"),
    [
        ("cm", "10 cm", "20.0 cm"),
        ("$1,000", "$10,000", "$20,000"),
        ("%", "10 percentage points", "20.0 percentage points"),
    ],
)
def test_units(unit, step, size):
    table = D.assign(y=5 - 2 * D.x)
    annotate(table, "units", {"x": unit, "y": unit})
    assert f"increase of {step} in x is associated with a mean y that is {size} lower" in findings(
        mv.lm("y ~ x", table)
    )


def test_a_logged_outcome_is_told_as_a_ratio_of_geometric_means():
    times = 2 ** smf.ols("np.log10(tries) ~ np.log10(z)", D).fit().params.iloc[1]
    text = findings(mv.lm("log10(tries) ~ log10(z)", D))
    assert "Each doubling of z is associated with a geometric mean tries" in text
    assert f"(ratio {times:.3f}," in text


def test_an_interaction_is_told_by_its_slopes_and_never_by_a_main_effect():
    table = D.assign(y=D.y + np.where(D.b, -0.3, 0) * D.x)
    rising, falling = (10 * smf.ols("y ~ x", table[table.b == b]).fit().params.x for b in (0, 1))
    fit = mv.lm("y ~ x * b", table)
    assert f"{significant(rising)} higher" in findings(fit).partition("when b is 0")[0]
    assert f"{significant(-falling)} lower" in findings(fit).partition("when b is 0")[2]
    assert "No single row gives the overall association with x and b" in note(fit, "coefficients")


def test_a_slope_within_a_level_has_that_levels_profile_interval():
    changes = association(mv.logit("won ~ x * g", D), "x").changes
    assert len(changes) == 2
    for change in changes:
        row = 10 * mv.logit("won ~ x * g", D, reference={"g": change.where}).coefficients.loc["x"]
        assert (change.estimate, change.ci_low, change.ci_high) == pytest.approx(
            tuple(row[["estimate", "ci_low", "ci_high"]]), rel=1e-5
        )


def test_a_u_shape_is_told_on_both_sides_of_its_turn():
    x = np.arange(101.0)
    fit = mv.lm("y ~ x + I(x^2)", pd.DataFrame({"x": x, "y": (x - 40) ** 2}))
    assert (
        "going from 5 to 40 in x is associated with a mean y that is 1,225 lower, "
        "and going on to 95 with one that is 3,025 higher"
    ) in findings(fit)


def test_a_probit_is_told_in_probabilities():
    (change,) = association(mv.glm("won ~ x", D, link="probit"), "x").changes
    start, end = smf.probit("e ~ x", D).fit(disp=0).predict(pd.DataFrame({"x": [change.start, change.end]}))
    text = findings(mv.glm("won ~ x", D, link="probit"))
    assert f"{100 * (end - start):.1f} percentage points higher" in text
    assert "odds" not in text


def test_a_predictors_terms_are_tested_together():
    full, without = (smf.logit(formula, D).fit(disp=0) for formula in ("e ~ z * g + I(z**2)", "e ~ g"))
    tests = mv.logit("won ~ z * g + I(z^2)", D).predictor_tests
    assert tests.p_value["z"] == pytest.approx(stats.chi2.sf(2 * (full.llf - without.llf), 4), rel=1e-6)


def test_levels_that_stand_in_for_the_intercept_are_tested_for_differing():
    expected = stats.f_oneway(*(group for _, group in D.x.groupby(D.g))).pvalue
    assert f"levels of g do not differ clearly (p = {p_value(expected)})" in findings(mv.lm("x ~ 0 + g", D))


def test_a_slope_for_each_level_is_tested_for_differing_and_not_for_being_zero():
    common, own = (smf.ols(formula, D).fit() for formula in ("y ~ x", "y ~ x:C(tries)"))
    fit = mv.lm("y ~ x:factor(tries)", D)
    assert fit.predictor_tests.p_value["tries"] == pytest.approx(own.compare_f_test(common)[1])
    assert "interaction p" not in findings(fit)


def test_rounding_error_is_given_no_direction():
    symmetric = pd.DataFrame({"x": [0.1, 0.2, 0.3, 0.4, 0.5], "y": [1.0, 3, 7, 3, 1]})
    assert "a mean y that is unchanged" in findings(mv.lm("y ~ x", symmetric))


@pytest.mark.parametrize(
    ("reference", "said"),
    [
        ("a", "the widest gap from “a” is at “d”, where the mean y is 30.0 higher."),
        (
            "b",
            "compared with “b”, the mean y ranges from 10.0 lower for “a” to 20.0 higher for “d”.",
        ),
    ],
)
def test_many_levels_are_told_by_their_extremes(reference, said):
    table = pd.DataFrame({"g": list("abcd") * 2, "y": [0, 10, 20, 30] * 2})
    assert said in findings(mv.lm("y ~ g", table, reference={"g": reference}))


def test_a_large_p_is_not_read_as_no_association():
    assert "though the direction is uncertain" in findings(mv.lm("y ~ b", D))
    assert "the data neither show one nor rule one out" in findings(
        mv.lm("y ~ x + g + log(z) + count + b + hits + won", D.assign(y=D.y + D["count"]))
    )


@given(st.integers(-6, 6), st.permutations(range(60)))
def test_units_and_row_order_do_not_change_what_a_step_gives(power, order):
    table = D.head(60)
    (expected,) = association(mv.lm("y ~ x + g", table), "x").changes
    (found,) = association(mv.lm("y ~ x + g", table.iloc[order].assign(x=table.x * 10.0**power)), "x").changes
    assert found.end == pytest.approx(10.0 ** (power + 1))
    assert (found.estimate, found.ci_low) == pytest.approx((expected.estimate, expected.ci_low))


def test_separation_is_the_first_caution():
    fit = mv.logit("y ~ x", pd.DataFrame({"x": [0, 0, 0, 0, 1, 1], "y": [0, 1, 0, 1, 1, 1]}))
    assert part(fit, "cautions").startswith("- Separation. In some or all rows, x predicts y perfectly")
    assert "Firth" in note(fit, "odds_ratios")


def test_an_aliased_term_is_explained_and_its_twin_still_told():
    fit = mv.lm("y ~ x + twice + g", D.assign(twice=2 * D.x, g=pd.Categorical(D.g, list("abcd"))))
    assert "twice follows exactly from x" in part(fit, "cautions")
    assert "g: d (vs a), because no row used has that level" in part(fit, "cautions")
    assert "increase of 10 in x" in findings(fit)
    assert "twice" not in findings(fit)


def test_rows_left_out_and_failed_checks_are_cautioned():
    table = D.assign(x=D.x.mask(D.index < 20), count=D["count"] * 10)
    cautions = part(mv.glm("count ~ x", table, "poisson"), "cautions")
    assert "20 of 200 rows (10.0%) lack a value of x" in cautions
    assert "Fit a negative binomial or quasi-Poisson model" in cautions


def test_the_checks_that_a_small_weak_logit_fails_make_one_caution():
    fit = mv.logit("b ~ x + z + g + tries", D.head(60))
    assert {"events_per_coefficient", "auc", "brier"} <= set(fit.failed_checks())
    cautions = part(fit, "cautions")
    assert cautions.startswith("- Few events.")
    assert "cross-validated AUC" in cautions
    assert " - " not in cautions


@pytest.mark.parametrize(("clusters", "cautioned"), [(40, True), (100, False)])
def test_few_clusters_are_cautioned(clusters, cautioned):
    fit = mv.lm("y ~ x", D.assign(site=D.index % clusters), cluster="site")
    assert ("Few clusters" in part(fit, "cautions")) == cautioned


def test_one_clear_predictor_in_an_unclear_model_is_doubted():
    noise = smf.ols("y ~ x + z + g * b", D).fit()
    table = D.assign(y=noise.resid + 2.2 * noise.bse.x * D.x)  # t = 2.2 for x, and 0 for the rest
    assert "any one association may be chance" in findings(mv.lm("y ~ x + z + g * b", table))
    assert "may be chance" not in findings(mv.lm("y ~ x", D))


def test_a_sound_model_has_no_cautions():
    assert part(mv.lm("y ~ x + log(z) + g", D), "cautions") == ""


def test_r2_without_an_intercept_is_called_uncentred():
    fit = mv.lm("y ~ 0 + x", D)
    assert (
        f"{smf.ols('y ~ 0 + x', D).fit().rsquared:.1%} of its sum of squares about zero (uncentred R²)"
        in findings(fit)
    )
    assert "R², uncentred" in repr(fit)


def test_a_category_in_place_of_the_intercept_gives_the_same_test_of_the_model():
    reference = smf.logit("e ~ g + x", D).fit(disp=0)
    fit = mv.logit("won ~ 0 + g + x", D)
    assert f"no predictors (likelihood-ratio χ² = {reference.llr:.2f} on 3 df" in findings(fit)
    assert "against a model with no predictors" in note(fit, "statistics")


def test_a_spline_is_given_with_its_knots():
    fit = mv.lm("y ~ ns(x, 2)", D)
    low, middle, high = D.x.quantile([0, 0.5, 1])
    assert f"knots at {low:.3f}, {middle:.3f} and {high:.3f}" in part(fit, "method")
    assert "mean nothing singly" in note(fit, "coefficients")


def test_the_note_gives_the_likelihood_ratio_p_where_wald_disagrees():
    counts = np.array([[1, 9], [6, 5]])
    table = pd.DataFrame({"x": [0, 0, 1, 1], "y": [1, 0, 1, 0], "n": counts.ravel()})
    expected = stats.chi2_contingency(counts, correction=False, lambda_="log-likelihood").pvalue
    assert expected < 0.05 < sm.stats.Table2x2(counts).oddsratio_pvalue()
    assert f"x (p = {p_value(expected)})" in note(
        mv.logit("y ~ x", table, frequency_weights="n"), "odds_ratios"
    )


def test_filters_quote_one_coefficient():
    fit, reference = mv.logit("won ~ x", D, ci="wald"), smf.logit("e ~ x", D).fit(disp=0)
    slope, low, high = reference.params.x, *reference.conf_int().loc["x"]
    assert FILTERS["estimate"](fit, "X") == f"{slope:.3f}"
    assert FILTERS["odds_ratio"](fit, "x", per=-10, interval=True, decimals=2) == (
        f"{np.exp(-10 * slope):.2f} (95% interval {np.exp(-10 * high):.2f} to {np.exp(-10 * low):.2f})"
    )
    with pytest.raises(mv.MvreportError, match="has no rate_ratios"):
        FILTERS["rate_ratio"](fit, "x")
    with pytest.raises(mv.MvreportError, match="not estimable"):
        FILTERS["estimate"](mv.lm("y ~ x + k", D.assign(k=1)), "k")
    with pytest.raises(mv.MvreportError, match="per must be a number"):
        FILTERS["estimate"](fit, "x", per="ten")


def test_a_condition_is_its_own_event():
    text = findings(mv.logit("I(x > 50) ~ b", D.assign(x=np.arange(len(D)))))
    assert "The event modelled, that x > 50, occurs" in text
    assert "True" not in text


def test_an_outcome_of_several_labels_is_told_how_to_pick_one():
    table = D.assign(vote=np.resize(["a", "b", "c"], len(D)))
    with pytest.raises(mv.MvreportError, match=r'write I\(vote == "c"\)'):
        mv.logit("vote ~ x", table)
