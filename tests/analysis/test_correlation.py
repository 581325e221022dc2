import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import TRIAL, R, agree

import mvreport as mv

NUMBERS = TRIAL[["age", "marker", "pressure", "ill"]]


@pytest.mark.parametrize("method", ["pearson", "spearman"])
def test_equals_r(method):
    result, want = mv.correlation(NUMBERS, method=method, level=0.9), R["correlation"][method]
    agree(result.r, want["r"])
    agree(result.n, want["n"])
    for test, adjusted in zip(want["tests"], want["holm"], strict=True):
        first, second = test["pair"]
        row = result.pairs.loc[[(first, second)]].iloc[0]
        agree([result.p.loc[second, first], row.p_adjusted], [test["p_value"], adjusted], atol=0)
        if method == "pearson":
            agree(row[["ci_low", "ci_high"]], test["ci"])


def test_the_rank_interval_is_bonett_and_wrights():
    row = mv.correlation(NUMBERS[["age", "ill"]], method="spearman").pairs.iloc[0]
    r = R["correlation"]["spearman"]["r"][0][3]
    agree(row.ci_high, np.tanh(np.arctanh(r) + 1.959963984540054 * np.sqrt((1 + r**2 / 2) / 117)))


@pytest.mark.parametrize("method", ["pearson", "spearman"])
@given(st.integers(0, 999), st.sampled_from([0, 0.1, 0.6]))
def test_ties_and_gaps_agree_with_pandas(method, seed, gaps):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.integers(0, 4, (30, 6))).mask(random.random((30, 6)) < gaps)
    agree(mv.correlation(data, method=method).r, data.corr(method, min_periods=3))


def test_ranks_across_several_tiles():
    random = np.random.default_rng(0)
    data = pd.DataFrame(random.integers(0, 50, (130_000, 4))).mask(
        random.random((130_000, 4)) < [0, 0.1, 0, 0.2]
    )
    agree(mv.correlation(data, method="spearman").r, data.corr("spearman"))


def test_a_pair_far_from_its_columns_centre_keeps_its_digits():
    data = pd.DataFrame({"x": [*range(9), 1e12, 1e12 + 1, 1e12 + 2], "y": [*[None] * 9, 1, 3, 2]})
    agree(mv.correlation(data).r.loc["x", "y"], 0.5)


def test_a_pair_is_undefined_on_two_rows_or_without_variation():
    data = pd.DataFrame(
        {
            "a": [0.1, 0.1, 0.1, 5, 6, 7, 8],
            "b": [1, 2, 4, *[None] * 4],
            "c": [*[None] * 5, 1, 2],
            "d": range(7),
        }
    )
    assert list(mv.correlation(data).r["a"].isna()) == [False, True, True, False]


def test_an_exact_line():
    row = mv.correlation({"x": TRIAL.age, "y": 3 - 0.1 * TRIAL.age}).pairs.iloc[0]
    assert list(row[["estimate", "p_value", "ci_low", "ci_high"]]) == [-1, 0, -1, -1]


def test_columns_left_out_are_named():
    result = mv.correlation(
        NUMBERS.assign(id=range(120), same=0.1, none=np.nan, arm=TRIAL.arm, old=TRIAL.age > 60)
    )
    assert result.left_out == {"id": "counter", "same": "constant", "none": "empty", "arm": "not numeric"}
    assert "old" in result.r


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (TRIAL, {"columns": ["age"]}, 'only "age"'),
        (TRIAL, {"columns": ["age", "arm"]}, '"arm" does not hold numbers'),
        (TRIAL, {"method": "kendal"}, "spearman"),
        ({"a": [1, 2, np.inf], "b": [1, 2, 4]}, {}, '"a" is infinite in row 3'),
        ({"a": [1, 2], "b": [1, 4]}, {}, "No two columns share 3"),
        (pd.DataFrame(np.arange(9003).reshape(3, -1)), {}, "limit is 3,000"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.correlation(data, **options)


@given(st.integers(-200, 200), st.integers(0, 99))
def test_units_and_row_order_change_nothing(power, seed):
    changed = NUMBERS.sample(frac=1, random_state=seed) * 10.0**power
    changed["pressure"] = NUMBERS.pressure + 2e14
    agree(mv.correlation(changed).r, R["correlation"]["pearson"]["r"])
