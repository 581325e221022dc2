import math
import re

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mvreport.exhibits import formats, latex
from mvreport.exhibits.tables import excerpt

STYLES = [formats.number, formats.significant, formats.fixed, formats.ratio, formats.exact, formats.percent]


@pytest.mark.parametrize(
    ("style", "value", "written"),
    [
        (formats.number, 1.38629, "1.386"),
        (formats.number, -0.000173, "−0.000173"),
        (formats.number, 1960.957, "1,960.96"),
        (formats.number, 2e14, "2.00 × 10¹⁴"),
        (formats.number, -0.0, "0"),
        (formats.number, math.nan, "undefined"),
        (formats.number, -math.inf, "−∞"),
        (formats.significant, 0.05344, "0.0534"),
        (formats.significant, 9.996, "10.0"),
        (formats.fixed, -1e-17, "≈ 0"),
        (formats.ratio, 0.999827, "0.99983"),
        (formats.exact, 34.5, "34.5"),
        (formats.count, 17414, "17,414"),
        (formats.percent, 0.9032, "90.3%"),
        (formats.percent, 0.99999, "> 99.9%"),
        (formats.percent, 1e-6, "< 0.1%"),
        (formats.level, 0.975, "97.5%"),
        (formats.p_value, 0.0004, "< 0.001"),
        (formats.p_value, 0.04996, "0.0499"),
        (formats.p_value, 0.99991, "> 0.999"),
        (latex.number, -1.5e-9, r"-1.50 \times 10^{-9}"),
    ],
)
def test_examples(style, value, written):
    assert style(value) == written


@pytest.mark.parametrize("style", STYLES)
@given(st.floats(min_value=-1e300, max_value=1e300) | st.sampled_from([math.nan, math.inf]))
def test_no_false_zero_hyphen_or_computer_word(style, value):
    assert not re.search(r"^−?0\.0+%?$|^−0$|-|nan|\binf|e\+", style(value))


@given(st.floats(min_value=1e-6, max_value=1e11), st.sampled_from([-1, 1]))
def test_a_number_reads_back_to_two_digits_at_least(size, sign):
    written = formats.number(sign * size).replace("−", "-").replace(",", "")
    assert float(written) == pytest.approx(sign * size, rel=0.05)


def test_series():
    assert formats.series("abc") == "a, b and c"
    assert formats.series("abcdef", most=2) == "a, b and 4 others"


def test_a_users_table_keeps_its_values_as_typed():
    frame = pd.DataFrame({"year": [1999, 2020], "size": [0.0, 2.5], "n": [1200, 3], "note": ["a", None]})
    first, second = (row.cells for row in excerpt(frame).rows)
    assert list(first) == ["1999", "0", "1,200", "a"]
    assert second[3].text == "missing"
