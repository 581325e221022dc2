import numpy as np
import pandas as pd
import pytest
from regression_reference import DATA, assert_same

import mvreport as mv

FIT = mv.lm("y ~ poly(x, 2) + factor(k) + I(g == 'a') + h", DATA)
ROW = {"x": 1, "k": 2, "g": "b", "h": "q"}


def test_one_row_in_any_form():
    expected = FIT.predict(pd.DataFrame([ROW]))
    for new in (ROW, [ROW], pd.Series(ROW), {**ROW, "k": 2.0}, {name.upper(): ROW[name] for name in ROW}):
        assert_same(FIT.predict(new), expected)


def test_a_row_alone_is_predicted_as_it_was_in_the_fit():
    assert_same([FIT.predict(DATA.iloc[[at]]).estimate[at] for at in range(10)], FIT.fitted[:10])


def test_a_missing_value_leaves_only_its_own_row_empty():
    new = pd.DataFrame([ROW, {**ROW, "x": None}, {**ROW, "h": None}], index=list("uvw"))
    assert FIT.predict(new).estimate.isna().to_dict() == {"u": False, "v": True, "w": True}
    assert FIT.predict({**ROW, "x": None}).isna().all(axis=None)
    assert FIT.predict(new.head(0)).empty


@pytest.mark.parametrize(
    ("new", "message"),
    [
        ({**ROW, "h": "r"}, 'no rows where "h" is "r"'),
        ({**ROW, "k": 9}, 'no rows where "k" is "9"'),
        ({**ROW, "x": "high"}, "must hold numbers"),
        ({**ROW, "x": np.inf}, "infinite"),
        ({"x": 1, "k": 2}, 'lack "g", "h"'),
    ],
)
def test_rows_that_cannot_be_predicted(new, message):
    with pytest.raises(mv.MvreportError, match=message):
        FIT.predict(new)


def test_a_weighted_prediction_interval_needs_the_new_rows_weight():
    found = mv.lm("y ~ x", DATA, precision_weights="z").predict({"x": [0, 0], "z": [1, None]})
    assert found.prediction_low.isna().tolist() == [False, True]
    assert found.ci_low.notna().all()


@pytest.mark.parametrize("zone", [None, "+09:00"])
def test_dates_count_in_days_of_their_own_time_zone(zone):
    fit = mv.lm(
        "y ~ day", DATA.assign(day=pd.Timestamp("2020-01-01", tz=zone) + pd.to_timedelta(DATA.site, unit="D"))
    )
    assert_same(fit.predict({"day": "2020-01-11"}), mv.lm("y ~ site", DATA).predict({"site": 10}))


def test_a_curve_holds_the_other_variables_at_typical_values():
    fit = mv.logit("ok ~ x * h + z + g", DATA)
    curve = fit.curve("x", by="h", points=5)
    new = {"x": curve.value, "h": curve.by, "z": DATA.z.mean(), "g": DATA.g.mode()[0]}
    assert len(curve) == 10
    assert_same(curve[["estimate", "std_error", "ci_low", "ci_high"]], fit.predict(new))


def test_marginal_effects_reach_a_category_through_a_condition():
    coefficient = FIT.coefficients.estimate['g == "a"']
    assert FIT.marginal_effects.estimate["g: b (vs a)"] == pytest.approx(-coefficient)
