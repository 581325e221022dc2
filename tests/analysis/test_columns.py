import pandas as pd
import pytest

from mvreport.analysis.columns import is_counter

DISTINCT = [1007, 1003, 1012, 1020]


@pytest.mark.parametrize(
    "name",
    ["Car ID", "patientId", "row", "Customer No", "Order number", "Serial nr.", "invoice_num", "Case #"],
)
def test_distinct_whole_numbers_named_as_an_id_count_rows(name):
    assert is_counter(pd.Series(DISTINCT, name=name))
    assert not is_counter(pd.Series([1, 2, 2, 3], name=name))


@pytest.mark.parametrize(
    "name", ["price", "humid", "Number of visits", "No. sold", "cell number", "NO", "NO2"]
)
def test_measurements_are_not_counters(name):
    assert not is_counter(pd.Series(DISTINCT, name=name))
