"""The reports of confusion, describe, correlation, scale, pcr and pca_classify say true things."""

import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pages import Page
from summaries_reference import IRIS, SARATOGA, TRIAL, TWO_SPECIES, R

import mvreport as mv
from mvreport.reporting.figures import Picture

MACHINE_TALK = re.compile(r"\b(nan|inf|None|NaN|NaT)\b|(?<![\d.,])−?0\.00+(?![\d%])|\*\w+\*|\{\{|\x02")
ANALYSES = {
    "confusion": lambda data: mv.confusion(data, actual="g", predicted="h"),
    "describe": mv.describe,
    "table_one": lambda data: mv.describe(data, by="g"),
    "correlation": mv.correlation,
    "scale": mv.scale,
    "pcr": lambda data: mv.pcr("y ~ . - g - h", data),
    "pcr_cv": lambda data: mv.pcr("y ~ . - g - h", data, components="cv"),
    "pca_classify": lambda data: mv.pca_classify(data, label="g", method="weighted"),
    "pridit": lambda data: mv.pca_classify(data, method="pridit"),
}


@pytest.fixture
def undrawn(monkeypatch):
    monkeypatch.setattr(Picture, "svg", b"<svg/>")


def said(result):
    return " ".join(Page(mv.report(result).to_html()).text.split())


def scored(actual, predicted):
    return mv.confusion({"actual": list(actual), "predicted": list(predicted)})


def noise(rows, columns):
    return pd.DataFrame(np.random.default_rng(0).normal(size=(rows, columns))).add_prefix("v")


CASES = {
    "perfect": (lambda: scored("aabb", "aabb"), "no mistakes to compare, McNemar’s test is undefined"),
    "one class": (lambda: scored("aaa", "aaa"), "only one class, kappa and McNemar’s test are undefined"),
    "swapped": (lambda: scored("ab" * 20, "ba" * 20), "coded the other way round"),
    "lopsided": (lambda: scored("a" * 95 + "b" * 5, "a" * 100), "Always guessing “a” would do as well"),
    "many classes": (lambda: scored(range(200), [*range(199), 0]), "30 of 200 classes"),
    "infinite": (lambda: mv.describe({"x": [1.5, 2, np.inf]}), "1 value in x is infinite"),
    "missing code": (
        lambda: mv.describe({"age": [*range(20, 60), -999]}),
        "The value −999 in age stands apart",
    ),
    "groups": (
        lambda: mv.describe(IRIS, by="species"),
        "the mean is 5.55 in “virginica” and 1.46 in “setosa”",
    ),
    "null groups": (lambda: mv.describe(TRIAL, by="arm"), "does not show that the groups are the same"),
    "direction": (
        lambda: mv.correlation(IRIS.iloc[:, 1:3]),
        "higher sepal_width tend to have lower petal_length",
    ),
    "null pairs": (lambda: mv.correlation(noise(50, 8)), "does not show that the variables are unrelated"),
    "lone point": (
        lambda: mv.correlation(pd.concat([noise(30, 2), noise(1, 2) + 50])),
        "correlation of ranks",
    ),
    "scaled": (lambda: mv.scale({"x": [0, 1, 2], "y": [0, 50, 100]}), "of y was 50.0 times that of x"),
    "no labels": (
        lambda: mv.pca_classify(SARATOGA),
        "nothing here shows that the two sides are real classes",
    ),
    "labels": (lambda: mv.pca_classify(TWO_SPECIES, label="species"), "labels only name the two sides"),
    "wrong cut": (
        lambda: mv.pca_classify(TWO_SPECIES, label="species", quantile=0.9),
        "some mistakes are forced",
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_what_is_said(case, undrawn):
    make, sentence = CASES[case]
    text = said(make())
    assert sentence in text
    assert not MACHINE_TALK.search(text)


def test_table_one_prints_rs_numbers():
    text, want = mv.show(mv.describe(TRIAL, by="sex"), "table").to_markdown(), R["table_one"]["sex"]
    age = next(line for line in text.splitlines() if "age" in line)
    for value in (
        *(f"({sd:.1f})" for sd in want["age_sd"]),
        f"{want['smd'][0]:.2f}",
        f"{want['p_value'][0]:.3f}",
    ):
        assert value in age


def test_a_dropped_component_that_holds_the_outcome_is_pointed_out(undrawn):
    shared, gap, error = noise(200, 3).to_numpy().T
    data = {"a": shared + 0.1 * gap, "b": shared - 0.1 * gap, "y": gap + 0.1 * error}
    assert "most of all PC2" in said(mv.pcr("y ~ a + b", data))
    assert "most of all PC2" not in said(mv.pcr("y ~ a + b", data, components="cv"))


@pytest.mark.parametrize("name", ["correlation", "scale", "describe"])
def test_stray_cells_are_named(name, write, undrawn):
    path = write(
        "t.csv", "dose,a,b\n" + "".join(f"{at}.5,{at % 7},{at % 5}\n" for at in range(30)) + "approx 7,3,1\n"
    )
    assert '"approx 7" (line 32)' in said(getattr(mv, name)(path))


def test_the_histogram_puts_each_row_on_its_own_side():
    result = mv.pca_classify(IRIS, quantile=0.3)
    low, high = (each.get_data() for each in mv.show(result, "split").to_figure().axes[0].patches)
    assert (low.values - low.baseline)[low.edges[1:] <= result.cut].sum() == 45
    assert (high.values - high.baseline)[high.edges[:-1] >= result.cut].sum() == 105


@pytest.mark.parametrize("name", ANALYSES)
def test_text_stays_text(name):
    odd = "<b>$x$ `*{{7}}*_|価"
    data = (
        noise(40, 3).set_axis([odd, "x", "y"], axis=1).assign(g=[odd, "_b"] * 20, h=[odd] * 10 + ["_b"] * 30)
    )
    html = mv.report(ANALYSES[name](data)).to_html()
    assert odd in Page(html).text
    assert "<b>$" not in html


@pytest.mark.parametrize("name", ANALYSES)
def test_a_thousand_columns_give_a_short_report(name, undrawn):
    data = noise(60, 1000).rename(columns={"v0": "y"}).assign(g=["a", "b"] * 30, h="a")
    result = mv.pcr("y ~ . - g - h", data, components=3) if name == "pcr" else ANALYSES[name](data)
    assert len(said(result)) < 25_000


@pytest.mark.parametrize("name", ANALYSES)
@settings(max_examples=12)
@given(rows=st.sampled_from([1, 3, 4, 8, 30]), values=st.sampled_from([2, 3, 1000]), seed=st.integers(0, 999))
def test_any_small_table_gives_a_clean_report_or_a_message(name, rows, values, seed, undrawn):
    random = np.random.default_rng(seed)
    data = pd.DataFrame(random.integers(0, values, (rows, 4)), columns=[*"abcy"]) * 10.0 ** random.integers(
        -9, 9
    )
    data = data.assign(g=random.choice(["u", "v"], rows), h=random.choice(["u", "v"], rows))
    try:
        result = ANALYSES[name](data.mask(random.random(data.shape) < 0.1 * (seed % 2)))
    except mv.MvreportError:
        assert rows < 30
    else:
        assert not MACHINE_TALK.search(said(result))


def test_summaries_load_neither_statsmodels_nor_scipy_stats(root):
    code = """
import sys, mvreport as mv
d = mv.read(sys.argv[1])
results = mv.describe(d), mv.describe(d, by="species"), mv.correlation(d), mv.scale(d), mv.pca_classify(d)
mv.report(*results, mv.confusion(d.assign(s=d.species), actual="species", predicted="s")).to_html()
print(sorted({"statsmodels", "scipy.stats"} & set(sys.modules)))
"""
    run = subprocess.run(
        [sys.executable, "-c", code, root / "data/iris.csv"], capture_output=True, check=True
    )
    assert run.stdout.strip() == b"[]"


def test_scatter_panels_share_one_marker():
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(220, 3)), columns=list("abc"))
    frame.loc[:50, "a"] = np.nan
    panels = mv.show(mv.correlation(frame), "scatter").to_figure().axes
    assert len({axes.lines[0].get_markersize() for axes in panels}) == 1


def test_rating_scales_are_circles_whose_area_is_their_count():
    frame = pd.DataFrame([(1, 1)] * 40 + [(2, 3)] * 20 + [(3, 2)] * 10, columns=["a", "b"])
    (axes,) = mv.show(mv.correlation(frame), "scatter").to_figure().axes
    areas = axes.collections[0].get_sizes()
    assert list(areas / areas.min()) == pytest.approx([4, 2, 1])


def test_a_few_repeated_fractions_are_counted():
    frame = pd.DataFrame({"arm": ["a", "b"] * 20, "dose": [0] * 34 + [0.5] * 4 + [1] * 2})
    assert mv.describe(frame, by="arm").forms == {"dose": "counts"}


def test_json_holds_no_more_names_than_the_report(tmp_path):
    report = mv.report(mv.describe(pd.DataFrame({"name": [f"person-{at}x" for at in range(150)]})))
    (record,) = report.files(tmp_path / "r.json").values()
    html = report.to_html()
    assert all(name in html for name in re.findall(r"person-\d+x", record.decode()))
