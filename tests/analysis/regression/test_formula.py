import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from regression_reference import DATA, assert_same

import mvreport as mv
from mvreport.analysis.regression.language.syntax import backticked

PLAIN = DATA[["y", "x"]]


@pytest.mark.parametrize(
    ("name", "spelling"),
    [
        ("Pink slip", "PinkSlip"),
        ("Pink slip", "Pink slip"),
        ("Sold?", "Sold"),
        ("Solar.R", "Solar.R"),
        ("Weight (kg)", "Weight (kg)"),
        ("a+b", "`a+b`"),
        ("2020", "`2020`"),
        *((name, name) for name in ("C", "I", "T", "log", "class", "lambda", "pi", "年齢")),
    ],
)
def test_names_are_found_and_shown_as_in_the_file(name, spelling):
    table = mv.lm(f"y ~ {spelling}", PLAIN.rename(columns={"x": name})).coefficients
    assert list(table.index) == ["Intercept", name]
    assert_same(table, mv.lm("y ~ x", PLAIN).coefficients)


@given(st.text("x`\\'\"(){}~+.: \n$", min_size=1).filter(str.strip))
def test_any_name_works_through_the_dot_and_in_backticks(name):
    data = PLAIN.rename(columns={"x": name})
    for right in (".", backticked(name)):
        assert list(mv.lm(f"y ~ {right}", data).coefficients.index) == ["Intercept", name]


def test_names_and_cells_are_never_run(tmp_path):
    code = f"open({str(tmp_path / 'ran')!r}, 'w')"
    fit = mv.lm("y ~ .", pd.DataFrame({"y": DATA.y, code: DATA.h.replace({"q": code})}))
    assert fit.terms[0].label == code
    with pytest.raises(mv.MvreportError, match="no function"):
        mv.lm(f"y ~ I({code})", DATA)
    assert not list(tmp_path.iterdir())


def test_the_dot_passes_over_roles_counters_and_row_names():
    data = DATA[["y", "x", "z", "site"]].assign(id=range(150), name=[f"car {at}" for at in range(150)])
    fit = mv.lm("y ~ .", data, precision_weights="z", cluster="site")
    assert [term.label for term in fit.terms] == ["x"]
    assert fit.left_out == {"id": "counter", "name": "row_labels"}


def test_a_splines_columns_are_numbered():
    fit = mv.lm("y ~ ns(x, df = 2)", DATA)
    assert [fit.terms[0].label, *fit.coefficients.index[1:]] == ["ns(x, 2)", "x: spline 1", "x: spline 2"]


def test_dates_declared_a_category_are_named_as_dates():
    fit = mv.lm(
        "y ~ factor(day)", DATA.assign(day=pd.Timestamp("2020-01-01") + pd.to_timedelta(DATA.flag, unit="D"))
    )
    assert fit.coefficients.index[1] == "day: 2020-01-02 (vs 2020-01-01)"
    assert_same(fit.predict({"day": "2020-01-02"}).estimate, [DATA.y[DATA.flag == 1].mean()])


def test_terms_read_as_people_name_them():
    assert list(mv.lm("y ~ x * h + I(z^2) + log(z) + C(flag)", DATA).coefficients.index) == [
        *("Intercept", "x", "h: q (vs p)", "z²", "log(z)", "flag: 1 (vs 0)", "x × h: q"),
    ]


@pytest.mark.parametrize(
    ("formula", "message"),
    [
        ("y ~ gapy", 'Did you mean "gappy"'),
        ("y ~ x +", "ends too soon"),
        ("y ~ `x", "never closed"),
        ("y ~ x^2", r"write I\(x\^2\)"),
        ("y ~ 2 * x", r"inside I\(\)"),
        ("y ~ x + (1 | site)", "random effect"),
        ("y ~ bs(x, df = 4)", r"write ns\(x, 3\)"),
        ("y ~ cut(x, 3)", r"write I\(x > 3\)"),
        ("y ~ ifelse(x > 0, 1, 0)", "the condition alone"),
        ("y ~ ns(x, knots = 9)", "must lie between"),
        ("y ~ ns(x, knots = z)", "must be numbers"),
        ("y ~ ns(flag, 2)", "more than 2 distinct values"),
        ("y ~ factor(g, c('c', 'a', 'b'))", "lists levels"),
        ("y ~ I(x > '2021-01-01')", "can only follow"),
        ("y ~ poly(x, z, degree = 2)", "takes one variable"),
        ("y ~ log(scale(x))", "cannot stand inside"),
        ("y ~ log(g)", "holds labels"),
        ("y ~ I(g == 'd')", '"a", "b", "c"'),
        ("cbind(y, z) ~ x", "several columns"),
        ("poly(y, 2) ~ x", "several columns"),
        ("y ~ 0", "nothing to estimate"),
        ("y ~ .^12", "more than 2,000 terms"),
        ("y ~ " + "(" * 500 + "x" + ")" * 500, "nested too deeply"),
        ("y + x", "formula must be text"),
    ],
    ids=lambda text: text[:30],
)
def test_mistakes(formula, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.lm(formula, DATA)


TOKENS = [
    *"xzgk+-*/:^(),.012<!=&",
    "I(",
    "log(",
    "poly(",
    "ns(",
    "factor(",
    "offset(",
    "'a'",
    "==",
    "%in%",
    "c(",
]


@given(st.lists(st.lists(st.sampled_from(TOKENS), max_size=7).map("".join), min_size=40, max_size=40))
def test_any_text_is_fitted_or_refused_plainly(rights):
    for right in rights:
        try:
            assert mv.lm(f"y ~ {right}", DATA[["y", "x", "z", "g", "k"]]).statistics.n == 150
        except mv.MvreportError as error:
            assert str(error).endswith((".", "?"))
