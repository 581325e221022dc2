import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import IRIS, SARATOGA, R, agree

import mvreport as mv

FORMULA = "sepal_length ~ sepal_width + petal_length + petal_width"


@pytest.mark.parametrize("case", ["scaled", "unscaled"])
def test_equals_r(case):
    fit, want = mv.pcr(FORMULA, IRIS, components=2, scale=case == "scaled"), R["pcr"][case]
    agree(fit.regression.coefficients.estimate, want["on_components"])
    agree([fit.statistics.r2, fit.explained.outcome.head(2).sum()], [want["r2"]] * 2)
    agree(fit.coefficients.estimate, want["estimate"])
    agree(fit.coefficients.std_error, want["std_error"])


@pytest.mark.parametrize("case", ["scaled", "unscaled"])
def test_each_fold_has_its_own_scaling_and_components_as_in_r(case):
    fit = mv.pcr(FORMULA, IRIS, components="cv", folds=1000, scale=case == "scaled")
    want = R["pcr"][case]["leave_one_out_rmse"]
    agree(fit.cross_validation.rmse, want)
    assert (fit.rule, fit.folds, fit.kept) == ("cv", 150, np.argmin(want))


@pytest.mark.parametrize("se", [None, "HC3"])
def test_with_every_component_it_is_least_squares(se):
    fit, plain = mv.pcr(FORMULA, IRIS, components=3, se=se), mv.lm(FORMULA, IRIS, se=se)
    agree(fit.coefficients, plain.coefficients[fit.coefficients.columns])
    agree(fit.predict(IRIS.head()), plain.predict(IRIS.head()))


def test_predictions_follow_the_coefficients_in_original_units():
    fit = mv.pcr("price ~ .", SARATOGA, components=1)
    new = pd.DataFrame({"lot_size": [9000, 5000], "house_size": [2000, None]}, ["a", "b"])
    want = fit.coefficients.estimate @ [1, 2000, 9000]
    agree(fit.predict(new).estimate[["a", "b"]], [want, np.nan])
    agree(fit.predict({"HouseSize": 2000, "lot_size": 9000}).estimate, [want])
    agree(fit.predict(), fit.predict(SARATOGA))


def test_predictors_may_be_computed():
    formula = "log(price) ~ log(lot_size) + house_size + I(house_size^2)"
    fit, plain = mv.pcr(formula, SARATOGA, components=3), mv.lm(formula, SARATOGA)
    agree(fit.coefficients.estimate, plain.coefficients.estimate)
    new = {"LotSize": [9000, None], "house_size": [2000, 1000]}
    agree(fit.predict(new), plain.predict(new))


def test_cross_validation_finds_planted_components_and_no_skill_in_noise():
    random = np.random.default_rng(0)
    factors = random.normal(size=(60, 3)) * [3, 2, 1]
    wide = pd.DataFrame(factors @ random.normal(size=(3, 200)) + 0.1 * random.normal(size=(60, 200)))
    errors = mv.pcr("y ~ .", wide.assign(y=factors[:, 2]), components="cv").cross_validation
    assert errors.r2[2] < 0.2 < 0.99 < errors.r2[3]
    noise = mv.pcr("y ~ .", wide.assign(y=random.normal(size=60)), components="cv")
    assert noise.cross_validation.r2.max() < 0.1


def test_a_predictor_may_be_constant_within_a_fold():
    data = SARATOGA.assign(pool=[1] + [0] * 46)
    assert np.isfinite(mv.pcr("price ~ .", data, components="cv").cross_validation).all(axis=None)


def test_the_components_come_from_the_rows_that_have_an_outcome():
    gapped = SARATOGA.assign(price=SARATOGA.price.mask(SARATOGA.index < 5), same=[0.1] * 40 + [None] * 7)
    fit = mv.pcr("log(price) ~ .", gapped)
    agree(fit.coefficients, mv.pcr("log(price) ~ .", SARATOGA[5:]).coefficients)
    assert (fit.origin.missing, fit.left_out) == ({"price": 5}, {"same": "constant"})
    assert fit.regression.origin.rows_left_out == fit.pca.origin.rows_left_out == 5


def test_components_can_have_any_name():
    fit = mv.pcr("price ~ .", SARATOGA.assign(ID=range(47)), names="a + `b` ~ ID")
    assert list(fit.regression.coefficients.index[1:]) == ["a + `b` ~ ID"]


@pytest.mark.parametrize(
    ("formula", "data", "options", "message"),
    [
        ("sepal_length ~ .", IRIS, {}, '"species" does not hold numbers'),
        ("price ~ lot_size * house_size", SARATOGA, {}, "one column of numbers"),
        ("price ~ log(2600 - house_size) + lot_size", SARATOGA, {}, "not a finite number in row 2"),
        ("price ~ 0 + .", SARATOGA, {}, "needs its intercept"),
        ("price ~ lot_size", SARATOGA, {}, "at least two"),
        ("log(price) ~ price + lot_size", SARATOGA, {}, "both sides"),
        ("price ~ .", SARATOGA, {"components": "cross"}, '"cv"'),
        ("price ~ .", SARATOGA, {"components": "cv", "folds": 1}, "folds must be"),
        ("price ~ .", SARATOGA, {"names": "price"}, "both called"),
        ("price ~ .", SARATOGA.head(3), {"components": 2}, "at least 4 rows"),
        ("price ~ .", SARATOGA.head(5), {"components": "cv"}, "at least 6 rows"),
        ("price ~ .", SARATOGA.replace({10000: np.inf}), {}, "infinite in row 2"),
    ],
)
def test_refusals(formula, data, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.pcr(formula, data, **options)


@given(st.floats(1e-6, 1e6), st.integers(0, 99))
def test_units_and_row_order_change_only_a_coefficients_scale(factor, seed):
    changed = IRIS.sample(frac=1, random_state=seed).assign(
        petal_width=lambda rows: rows.petal_width * factor
    )
    first, second = (mv.pcr(FORMULA, each, components="cv") for each in (IRIS, changed))
    agree(second.cross_validation, first.cross_validation)
    agree(second.coefficients.estimate * [1, 1, 1, factor], first.coefficients.estimate)
