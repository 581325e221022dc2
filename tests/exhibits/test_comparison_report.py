"""The report that sets models side by side."""

import numpy as np
import pytest
import statsmodels.formula.api as smf
from regression_data import part, simulated

import mvreport as mv
from mvreport.exhibits.comparison import EXHIBITS, estimates, forest
from mvreport.reporting.figures import Picture

D = simulated().assign(e=lambda table: (table.won == "yes") * 1)


def test_nested_models_are_told_by_what_they_add():
    formulas = ["e ~ b", "e ~ b + x", "e ~ b * x"]
    small, middle, large = (smf.logit(formula, D).fit(disp=0) for formula in formulas)
    text = part(mv.compare(*(mv.logit(formula, D) for formula in formulas)), "findings")
    gain = 2 * (middle.llf - small.llf)
    assert "Adding x to Model 1, which gives Model 2, clearly improves the fit" in text
    assert f"(likelihood-ratio χ² = {gain:.2f} on 1 df" in text
    assert "Adding b × x to Model 2, which gives Model 3, does not clearly improve" in text
    assert (
        f"AIC is lowest for Model 2 ({large.aic - middle.aic:.1f} below Model 3, too little to choose by)"
        in text
    )


@pytest.mark.parametrize(
    ("fits", "reason"),
    [
        (lambda: (mv.lm("z ~ x", D), mv.lm("log(z) ~ g", D)), "their outcomes"),
        (lambda: (mv.lm("count ~ x", D), mv.glm("count ~ x", D, "poisson")), "a density"),
        (lambda: [mv.glm(f"count ~ {each}", D, "quasi_poisson") for each in ("x", "x + g")], "no likelihood"),
        (lambda: [mv.logit(f"e ~ {each}", D, firth=True) for each in ("x", "x + g")], "Firth"),
        (lambda: [mv.lm(f"I(x + z) ~ {each}", D) for each in ("x", "x + z")], "exact fit"),
    ],
)
def test_models_that_aic_cannot_rank_say_why(fits, reason):
    result = mv.compare(*fits())
    assert reason in part(result, "findings").partition("AIC and BIC cannot rank them")[2]
    assert "lowest" not in part(result, "findings")
    assert "nan" not in repr(result).split()


def test_many_models_still_take_few_sentences():
    terms = ["1", "x", "g", "log(z)", "b", "tries"]
    result = mv.compare(*(mv.lm(f"y ~ {' + '.join(terms[: at + 1])}", D) for at in range(6)))
    assert "Of the 5 tests of a model against a smaller one, those of Model 2, Model 3 and Model 4" in part(
        result, "findings"
    )


def test_a_term_has_one_row_however_it_is_written():
    table = estimates(mv.compare(mv.logit("won ~ x * b", D), mv.logit("won ~ b * x + z", D)))
    rows = {row.cells[0]: row.cells[1:] for row in table.rows}
    assert list(rows) == ["x, per 10", "b", "x × b", "z"]
    assert rows["z"][0] == ""
    assert rows["z"][1].text[0] == f"{np.exp(smf.logit('e ~ b * x + z', D).fit(disp=0).params.z):.3f}"


def test_the_figure_has_each_models_overall_associations():
    formulas = ["y ~ b", "y ~ b + z", "y ~ b * x + z"]
    small, middle, large = (smf.ols(formula, D).fit().params for formula in formulas)
    (axes,) = Picture(forest(mv.compare(*(mv.lm(formula, D) for formula in formulas)))).canvas().axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["b", "z, per unit"]
    expected = [[small.b, np.nan], [middle.b, middle.z], [np.nan, large.z]]
    np.testing.assert_allclose([line.get_xdata() for line in axes.lines[1:]], expected)


def test_models_on_different_scales_are_not_drawn_on_one_axis():
    assert not EXHIBITS.offers(mv.compare(mv.lm("z ~ x", D), mv.lm("log(z) ~ x", D)), "forest")
    assert not EXHIBITS.offers(mv.compare(mv.logit("e ~ x", D), mv.glm("e ~ x", D, link="probit")), "forest")
