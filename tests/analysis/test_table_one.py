import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import TRIAL, R, agree

import mvreport as mv
from mvreport.analysis.group_tests import SIMULATIONS, independence

COLUMNS = ["age", "marker", "grade", "site", "rare"]


def compared(values, groups, **options):
    return mv.describe(pd.DataFrame({"x": values, "g": list(groups)}), by="g", **options)


@pytest.mark.parametrize("by", ["sex", "arm"])
def test_equals_r(by):
    result, want = mv.describe(TRIAL, columns=COLUMNS, by=by), R["table_one"][by]
    assert list(result.methods.values()) == ["welch", "kruskal_wallis", "chi2", "fisher", "fisher"]
    for name in ("p_value", "p_adjusted", "smd"):
        agree(result.tests[name], want[name], rtol=1e-7)
    agree(result.summary.sd["age"], want["age_sd"])
    agree(result.summary.q3["marker"], want["marker_q3"])
    agree(result.frequencies.loc["site"], pd.crosstab(TRIAL.site, TRIAL[by]))
    assert result.summary.missing["marker"].sum() == result.overall.missing["marker"] == 14


def test_a_large_sparse_table_is_simulated_with_a_seed():
    table, exact = np.array([[20, 14, 9, 2], [15, 22, 6, 5], [11, 19, 14, 1]]), R["large_fisher"]
    test = independence(table, seed=0)
    assert test.name == "fisher_simulated"
    assert abs(test.p_value - exact) < 4 * np.sqrt(exact * (1 - exact) / SIMULATIONS)
    assert test.p_value == independence(table, seed=0).p_value != independence(table, seed=1).p_value


def test_the_form_can_be_chosen():
    result = mv.describe(TRIAL, columns="grade", by="sex", means=["marker", "rare"], medians="age")
    assert result.forms == {"grade": "counts", "marker": "mean", "rare": "mean", "age": "median"}


def test_a_gap_between_groups_is_not_mistaken_for_skewness():
    assert (
        compared([*np.linspace(0, 1, 90), *np.linspace(50, 51, 10)], "a" * 90 + "b" * 10).forms["x"] == "mean"
    )


def test_rows_without_a_group_are_left_out_and_infinite_values_counted_apart():
    result = compared([1.5, 2.5, np.inf, 4.5, 7.5, 9.0], ["a", "a", "a", "b", "b", None])
    assert (result.origin.rows_used, list(result.summary.infinite), list(result.summary["mean"])) == (
        5,
        [1, 0],
        [2, 6],
    )


@pytest.mark.parametrize(
    ("values", "groups", "reason"),
    [
        ([1.5, 2.5, 4.0, 3.0], "aaab", "too_few"),
        ([1.5, 1.5, 4.5, 4.5], "aabb", "no_spread"),
        ([1.5, 2.5, None, None], "aabb", "one_group"),
        (["u", "v", None, None], "aabb", "one_group"),
    ],
)
def test_an_impossible_test_has_its_reason(values, groups, reason):
    result = compared(values, groups)
    assert result.methods["x"] == reason
    assert np.isnan(result.tests.p_value["x"])


def test_groups_that_share_no_level_are_infinitely_far_apart():
    assert compared(list("uuvvww"), "aaaabb").tests.smd["x"] == np.inf


def test_columns_that_cannot_be_compared_are_named():
    data = TRIAL.assign(id=range(120), day=pd.date_range("2020-01-01", periods=120), one=1)
    assert mv.describe(data, by="arm").left_out == {"id": "counter", "day": "date", "one": "constant"}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "one"}, "1 different value in 120 rows"),
        ({"by": "id"}, "2 to 100 groups"),
        ({"by": "arm", "columns": "id"}, "no number or category"),
        ({"by": "arm", "means": "site"}, "does not hold numbers"),
        ({"by": "arm", "means": "age", "medians": "age"}, "only one of"),
        ({"by": "arm", "seed": -1}, "seed must be"),
    ],
)
def test_refusals(options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.describe(TRIAL.assign(id=range(120), one=1), **options)


@given(st.permutations("xyz"), st.floats(1e-6, 1e6), st.integers(0, 99))
def test_order_units_and_names_leave_the_tests_alone(names, factor, seed):
    changed = TRIAL.sample(frac=1, random_state=seed).assign(age=lambda rows: rows.age * factor)
    changed["arm"] = changed.arm.map(dict(zip(["control", "low", "high"], names, strict=True)))
    agree(*(mv.describe(each, columns=COLUMNS, by="arm").tests for each in (changed, TRIAL)))
