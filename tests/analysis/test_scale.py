import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from summaries_reference import SARATOGA, TRIAL, R, agree

import mvreport as mv
from mvreport.analysis.scale import METHODS
from mvreport.reading import annotate, annotations


def test_equals_r():
    names = ["age", "marker", "pressure", "ill"]
    agree(mv.scale(TRIAL).table[names].dropna().head(6), R["scale"])


def test_the_first_saratoga_house_is_as_published():
    assert list(mv.scale(SARATOGA).table.iloc[0, :2].round(3)) == [-0.025, -0.231]


@pytest.mark.parametrize(
    ("method", "centre", "divisor"),
    [("magnitude", 0, 8), ("range", 0, 12), ("centred_range", -2, 12), ("standard", -2, 6)],
)
def test_each_method(method, centre, divisor):
    result = mv.scale({"x": [-8, -2, None, 4]}, method=method)
    assert (result.centres["x"], result.divisors["x"]) == (centre, divisor)
    agree(result.table.x, (np.array([-8, -2, np.nan, 4]) - centre) / divisor)
    agree(result.after.loc["x"], result.table.x.agg(["mean", "std", "min", "max"]))


def test_other_columns_and_the_callers_table_stay_as_they_are():
    data = TRIAL.assign(id=range(120), same=0.1).set_axis([7] * 120)
    annotate(data, "units", {"age": "years", "same": "m"})
    untouched = data.copy()
    result = mv.scale(data)
    pd.testing.assert_frame_equal(result.table[["arm", "id", "same"]], data[["arm", "id", "same"]])
    result.table.iloc[0, -1] = 5
    pd.testing.assert_frame_equal(data, untouched)
    assert (annotations(data, "units")["age"], annotations(result.table, "units")["age"]) == ("years", "")
    assert (result.left_out["id"], result.left_out["same"]) == ("counter", "constant")


def test_new_rows_use_the_stored_centres():
    result = mv.scale(SARATOGA)
    agree(result.transform(SARATOGA.head(1)), result.table.head(1))
    with pytest.raises(mv.MvreportError, match="lot_size"):
        result.transform(SARATOGA.drop(columns="lot_size"))


@pytest.mark.parametrize(
    ("data", "options", "message"),
    [
        (SARATOGA, {"method": "z"}, "standard"),
        ({"x": [1, 1]}, {}, "is none"),
        ({"x": [1, np.inf]}, {}, "row 2"),
    ],
)
def test_refusals(data, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.scale(data, **options)


@given(st.sampled_from(METHODS), st.floats(1e-100, 1e100))
def test_units_cancel_and_scaling_can_be_undone(method, factor):
    result = mv.scale(SARATOGA * factor, method=method)
    agree(result.table, mv.scale(SARATOGA, method=method).table)
    agree(result.inverse_transform(result.table) / factor, SARATOGA)
