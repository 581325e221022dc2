import datetime
import decimal

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import TRIAL, R, agree

import mvreport as mv


def described(values, name="x"):
    return mv.describe(pd.DataFrame({name: values}))


@pytest.mark.parametrize("name", R["describe"])
def test_equals_r(name):
    want = R["describe"][name]
    agree(mv.describe(TRIAL).summary.loc[name, list(want)], list(want.values()))


@pytest.mark.parametrize(
    ("values", "kind"),
    [
        ([1.5, 2.5, 4.0], "number"),
        (pd.array([1, None, 7], "Int64"), "number"),
        (pd.Series([decimal.Decimal("1.5"), decimal.Decimal(2), None], dtype=object), "number"),
        (pd.to_timedelta([1, 2, 5], unit="h"), "number"),
        ([0, 1, 1], "binary"),
        ([True, False, None], "binary"),
        (["a", "b", "a"], "category"),
        (pd.Categorical(list("abcdefg")), "category"),
        ([[1], [2], [1]], "text"),
        ([f"note {at}" for at in range(30)], "text"),
        (pd.date_range("2020-01-01", periods=3, tz="Europe/Paris"), "date"),
        ([datetime.date(2020, 1, 1), datetime.date(2021, 1, 1), None], "date"),
        ([0.1, 0.1, None], "constant"),
        (["a", "a"], "constant"),
        ([None, None], "empty"),
        ([np.nan, np.inf], "empty"),
    ],
)
def test_kinds(values, kind):
    assert described(values).kinds == {"x": kind}


def test_an_id_is_a_counter_and_long_ones_stay_distinct():
    result = described([2**60, 2**60 + 1, 2**60 + 2], "Car ID")
    assert (result.kinds["Car ID"], result.summary.distinct["Car ID"]) == ("counter", 3)


def test_infinite_values_are_counted_apart():
    row = described([1, 3, np.inf, -np.inf, np.nan]).summary.loc["x"]
    assert list(row[["n", "infinite", "missing", "mean", "max"]]) == [2, 2, 1, 2, 3]


def test_a_large_offset_changes_neither_spread_nor_skewness():
    want = R["describe"]["pressure"]
    got = described(TRIAL.pressure + 2e15).summary.loc["x"]
    agree(got[["sd", "skewness"]], [want["sd"], want["skewness"]])


def test_a_constant_has_exactly_no_spread():
    assert list(described([0.1] * 7).summary.loc["x", ["mean", "sd"]]) == [0.1, 0]


def test_frequencies_follow_the_order_of_levels():
    sizes = pd.Categorical(["large", "small", "large", None], ["small", "medium", "large"])
    assert list(described(sizes).frequencies.loc["x"].itertuples()) == [
        ("small", 1, 1 / 3),
        ("large", 2, 2 / 3),
    ]


def test_dates_keep_their_time_zone():
    days = pd.date_range("2020-01-01", periods=5, tz="Asia/Tokyo")
    assert list(described(days[::-1]).dates.loc["x"]) == list(days[::2])


def test_complete_and_repeated_rows():
    result = mv.describe(pd.concat([TRIAL, TRIAL.head(7)]))
    assert result.repeated_rows == 7
    assert result.complete_rows == len(TRIAL.dropna()) + len(TRIAL.head(7).dropna())


@pytest.mark.parametrize(("last", "code"), [(-999, -999), (999, 999), (99, None), (998, None)])
def test_a_far_off_run_of_nines_may_be_a_missing_code(last, code):
    assert described([*range(20, 90), last]).profiles["x"].missing_code == code


def test_even_whole_numbers_have_an_even_histogram():
    assert set(described(list(range(24)) * 500).profiles["x"].histogram) == {1000}


def test_a_column_with_stray_cells_is_text_and_blocks_nothing(tmp_path):
    path = tmp_path / "doses.csv"
    path.write_text("dose,weight\n" + "".join(f"{at}.5,{at}\n" for at in range(30)) + "approx 7,3\n")
    result = mv.describe(path)
    assert result.kinds == {"dose": "text", "weight": "number"}
    assert "approx 7" in result.unclear["dose"]


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TRIAL.head(0), {}, "no rows"),
        (TRIAL, {"columns": "agee"}, '"age"'),
        (TRIAL, {"means": "age"}, "need by"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.describe(data, **options)


@given(st.integers(-200, 200), st.integers(0, 99))
def test_units_and_row_order_change_only_the_scale(power, seed):
    before = described(TRIAL.marker).summary.loc["x"]
    after = described(TRIAL.marker.sample(frac=1, random_state=seed) * 10.0**power).summary.loc["x"]
    scaled, unitless = ["mean", "sd", "median", "iqr"], ["n", "distinct", "cv", "skewness"]
    agree(after[scaled] / 10.0**power, before[scaled])
    agree(after[unitless], before[unitless])
