import pytest
from regression_reference import DATA, R, assert_columns, assert_same
from scipy import stats

import mvreport as mv

LINE = mv.lm("y ~ x", DATA)


@pytest.mark.parametrize("case", R["comparisons"], ids=lambda case: " ".join(case["options"].values()))
def test_nested_tests_as_in_r(case):
    found = mv.compare(*(mv.glm(formula, DATA, **case["options"]) for formula in case["formulas"]))
    assert_columns(found.tests, {name: case[name] for name in ("df", "p_value")})


def test_the_table_of_models():
    larger = mv.lm("y ~ x + g", DATA)
    found = mv.compare(larger, LINE, names=["full", "plain"])
    assert list(found.tests.index) == [("full", "plain", "F")]
    assert found.statistics.delta_aic.to_dict() == {
        "full": 0,
        "plain": LINE.statistics.aic - larger.statistics.aic,
    }
    assert (found.lowest_aic, found.statistics.r2["plain"]) == ("full", LINE.statistics.r2)
    assert_same(found.coefficients.loc["plain"], LINE.coefficients)


@pytest.mark.parametrize(
    "other",
    [mv.lm("y ~ z + g", DATA), mv.lm("y ~ I(2 * x)", DATA), mv.lm("y ~ x + g", DATA, precision_weights="z")],
)
def test_models_that_are_not_nested_get_no_test(other):
    found = mv.compare(LINE, other)
    assert found.tests.empty
    assert found.incomparable is None


def test_negative_binomial_against_poisson_halves_the_p():
    fits = [
        mv.glm("hits ~ k", DATA.assign(hits=DATA.hits**2), each) for each in ("poisson", "negative_binomial")
    ]
    statistic = 2 * (fits[1].statistics.log_likelihood - fits[0].statistics.log_likelihood)
    found = mv.compare(*fits).tests.loc["Model 2", "Model 1", "boundary_likelihood_ratio"]
    assert found.tolist() == pytest.approx([statistic, 1, stats.chi2.sf(statistic, 1) / 2], abs=0)


def test_a_separated_model_is_tested_by_its_penalised_likelihood():
    found = mv.compare(mv.logit("ok ~ x", DATA), mv.logit("ok ~ x + rare", DATA))
    assert found.tests.p_value.iloc[0] == pytest.approx(R["firth"][1]["coefficients"]["p_value"][2], rel=1e-4)
    assert found.incomparable == "firth"


@pytest.mark.parametrize(
    ("one", "other", "reason"),
    [
        (LINE, mv.lm("log(y) ~ x + g", DATA), "outcomes"),
        (mv.lm("ok ~ x", DATA), mv.logit("ok ~ x + g", DATA), "families"),
        (mv.glm("count ~ x", DATA, "poisson"), mv.glm("count ~ x + g", DATA, "quasi_poisson"), "quasi"),
    ],
)
def test_likelihoods_on_different_scales_are_not_ranked(one, other, reason):
    found = mv.compare(one, other)
    assert (found.incomparable, found.lowest_aic, len(found.tests)) == (reason, None, 0)
    assert found.statistics.aic.isna().all()


def test_different_rows_are_refused_with_a_remedy_that_works():
    gappy = mv.lm("y ~ x + gappy", DATA)
    with pytest.raises(mv.MvreportError, match=r'different rows.*missing in "gappy".*common_rows=True'):
        mv.compare(LINE, gappy)
    found = mv.compare(LINE, gappy, common_rows=True)
    assert found.tests.p_value.iloc[0] == pytest.approx(gappy.coefficients.p_value["gappy"])
    assert found.origin.missing == gappy.origin.missing
    renumbered = mv.lm("y ~ x", DATA.dropna().reset_index(drop=True))
    assert_same(mv.compare(renumbered, gappy).tests, found.tests)


@pytest.mark.parametrize(
    ("fits", "options", "message"),
    [
        ((mv.lm("y ~ x", DATA[:75]), mv.lm("y ~ x + g", DATA[75:].reset_index())), {}, "different rows"),
        ((LINE,), {}, "at least two"),
        (([LINE, LINE],), {}, "not a list"),
        ((LINE, LINE), {"names": ["a", "a"]}, "2 different names"),
        ((LINE, mv.lm("y ~ x", DATA, level=0.9)), {}, "same level"),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_bad_input(fits, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.compare(*fits, **options)
