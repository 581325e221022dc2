"""What the report of a PCA says, for ordinary and for degenerate tables."""

import itertools
import json
import re
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pages import Page
from pca_reference import CRIME, DC, planted, table
from summaries_reference import IRIS, agree

import mvreport as mv

UNCORRELATED = table(list(itertools.product([-1.0, 1.0], repeat=3)))
CASES = {
    "ordinary": (
        CRIME,
        {},
        "The first 2 components hold 78.8% of the variance of 7 standardised variables, over 51 rows.",
        "follows Kaiser’s rule; the scree plot’s elbow and parallel analysis agree, but the 80% variance "
        "threshold keeps 3.",
        "PC1 (58.0%) sets single, murder, violent and poverty against white and hs_grad.",
        f"An odd row shapes the axes: {DC} supplies 35.5%",
        f"2 still stand out: {DC} and Hawaii.",
    ),
    "dominant scale": (CRIME, {"scale": False}, "violent alone has 98.5% of the total variance"),
    "groups": (
        IRIS,
        {"group": "species"},
        "The 3 groups of species account for 93.5% of the variance of PC1",
    ),
    "groups off the map": (
        CRIME.assign(side=mv.pca(CRIME, components=3).scores.PC3.to_numpy() > 0),
        {"group": "side", "components": 3},
        "Scores on PC3 in each group of side",
    ),
    "hours": (
        CRIME.assign(state=pd.date_range("2020-01-01", periods=51, freq="h")),
        {"labels": "state"},
        "An odd row shapes the axes: 2020-01-01 08:00 supplies",
    ),
    "chance groups": (
        CRIME.assign(half=["a", "b"] * 25 + ["a"]),
        {"group": "half"},
        "groups formed at random could do as much.",
    ),
    "one gappy column": (
        CRIME.assign(extra=CRIME.murder.head(20) ** 2),
        {},
        "31 of 51 rows are left out for missing values",
        "extra is missing in 31: consider leaving that column out",
    ),
    "no groups": (CRIME, {"group": "state"}, "forms no groups to compare"),
    "shared labels": (IRIS, {"labels": "species"}, "highest for virginica (row 119)"),
    "rotated": (
        CRIME,
        {
            "rotation": "promax",
            "names": ["Crime"],
            "supplementary_rows": DC,
            "supplementary_columns": "white",
        },
        "After promax rotation, Crime",
        "Correlations between the rotated components",
        f"projected but do not shape the axes: {DC}.",
        "Correlations of supplementary variables",
    ),
    "nothing to rotate": (IRIS, {"rotation": "varimax"}, "there is nothing to rotate"),
    "left out": (
        CRIME.assign(ID=range(51), always=0.1, total=CRIME.murder + CRIME.violent),
        {},
        "Left out as a row counter: ID.",
        "always has the same value in every row used, and is left out.",
        "not applicable: the correlation matrix is singular, because some variables are exact combinations",
    ),
    "uncorrelated": (
        UNCORRELATED,
        {},
        "One is kept although Kaiser’s rule selects none",
        "undefined, because every correlation is 0",
        "PC1 and PC2 are too close",
    ),
    "one dimension": (table(np.outer(range(12), [1.5, -2])), {}, "PC1 (100%) sets v0 against v1."),
    "two rows": (planted(2, 3, 1), {}, "no more rows than variables", "too few rows for bootstrap"),
}


@pytest.mark.parametrize("case", CASES)
def test_sentences(case):
    data, options, *sentences = CASES[case]
    text = " ".join(Page(mv.report(mv.pca(data, **options)).to_html()).text.split())
    assert [each for each in sentences if each not in text] == []
    assert re.findall(r"\b(?:nan|inf|None|0\.000)\b", text) == []


@pytest.mark.parametrize(
    ("shape", "components"), [((300, 250, 25), 25), ((30, 3000, 3), None), ((50_000, 6, 2), 2)]
)
def test_large_tables_give_short_reports(shape, components):
    html = mv.report(mv.pca(planted(*shape), components=components)).to_html()
    assert len(html) < 600_000
    assert Page(html).tags.count("tr") < 160


@pytest.mark.parametrize(("shape", "kept"), [((30, 3000, 3), 3), ((9000, 6, 2), 2), ((300, 200, 4), 4)])
def test_large_tables_give_light_json(shape, kept, tmp_path):
    mv.report(mv.pca(planted(*shape), components=kept, rotation="promax")).save(tmp_path / "r.json")
    text = (tmp_path / "r.json").read_text("utf-8")
    (stored,) = json.loads(text)["results"].values()
    assert len(text) < 600_000
    assert "eigenvalues" in stored
    assert ("kept_loadings" in stored) == (shape[1] < 3000)


def test_pcr_tells_the_effect_of_its_strongest_component():
    # One SD of a score goes with r × SD of the outcome, since the components are uncorrelated.
    result = mv.pcr("murder ~ . - state", CRIME)
    size = CRIME.murder.corr(result.pca.scores.PC1.set_axis(CRIME.index)) * CRIME.murder.std()
    assert f"murder that is {size:.2f} higher (95% interval" in " ".join(repr(result).split())


def test_pcr_advises_nothing_that_it_refuses():
    data = planted(200, 3, 1)
    text = repr(mv.pcr("y ~ .", data.assign(y=np.exp(data.sum(axis=1) / 4))))
    assert "Non-linearity" in text
    assert "poly()" not in text


def test_the_summary_says_what_was_left_out():
    text = repr(mv.pca(CRIME.assign(ID=range(51)).replace(24.2, np.nan)))
    assert "Left out as a row counter: ID." in text
    assert "1 row with missing values is left out." in text


def test_the_command_saves_scores_that_a_spreadsheet_will_not_run(command):
    CRIME.replace("Alabama", "=1+1").to_csv("crime.csv", index=False)
    run = command(
        "pca", "crime.csv", "--rotation", "varimax", "--supplementary-rows", DC, "--scores", "s.csv"
    )
    saved = pd.read_csv("s.csv", index_col="state")
    result = mv.pca(CRIME, rotation="varimax", supplementary_rows=DC)
    both = pd.concat([result.scores, result.supplementary_scores])
    assert (run.status, saved.index[0], saved.role[DC]) == (0, "'=1+1", "supplementary")
    agree(saved[["PC1", "PC2"]], both)
    agree(saved[["RC1", "RC2"]], result.rotate_scores(both))


def test_a_report_loads_no_slow_library(folder):
    script = (
        "import sys, mvreport as mv; mv.report(mv.pca('iris.csv')).to_html(); "
        "print([name for name in ('scipy.stats', 'statsmodels', 'matplotlib.pyplot') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout == "[]\n"


def test_a_questionnaires_loadings_are_shown_whole():
    answers = table(np.random.default_rng(1).normal(size=(300, 60)))
    result = mv.pca(answers, components=10, rotation="varimax")
    assert mv.show(result, "rotated_loadings").to_frame().shape == (60, 11)
