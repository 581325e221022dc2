"""Whole reports: short, light and free of nonsense, for every kind of model."""

import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pages import Page, as_github_shows
from regression_data import part, simulated

import mvreport as mv
from mvreport.exhibits.catalog import catalog_of

NONSENSE = re.compile(
    r"\bnan\b|\binf\b|\bNone\b|(?<![\d.])[−-]?0\.000(?!\d)|[−-]0\.0+(?!\d)|\.\.| [,.;)]|\( "
)
FORBIDDEN = re.compile(r"no effect|\brisk\b|times as likely|\bcauses\b")
D = simulated()
EMPTY_CELL = D[(D.g != "c") | (D.b == 0)]
MODELS = {
    "linear": lambda: mv.lm("y ~ x + log(z) + g + b", D),
    "logistic": lambda: mv.logit("won ~ x * g + b", D, level=0.9),
    "probit": lambda: mv.glm("won ~ x + g", D, link="probit"),
    "cloglog with exposure": lambda: mv.glm("won ~ x", D, link="cloglog", exposure="z"),
    "grouped": lambda: mv.logit("hits ~ x + g", D, trials="tries"),
    "cbind": lambda: mv.logit("cbind(hits, tries - hits) ~ x", D),
    "condition as outcome": lambda: mv.logit("I(y > 4) ~ scale(x) + I(z > 2)", D, ci="wald"),
    "poisson rate": lambda: mv.glm("count ~ x + g", D, "poisson", exposure="z"),
    "offset": lambda: mv.glm("count ~ g + offset(log(z))", D, "quasi_poisson"),
    "offset alone": lambda: mv.glm("count ~ offset(log(z))", D, "poisson"),
    "sqrt link": lambda: mv.glm("tries ~ x * b", D, "poisson", "sqrt"),
    "negative binomial": lambda: mv.glm("count ~ poly(x, 2) + b", D, "negative_binomial"),
    "negative binomial at its boundary": lambda: mv.glm("tries ~ x", D, "negative_binomial"),
    "spline": lambda: mv.lm("y ~ ns(z, 3) + g", D),
    "gamma": lambda: mv.glm("z ~ x + g", D, "gamma"),
    "gamma with log link": lambda: mv.glm("z ~ day * b", D, "gamma", "log"),
    "log outcome": lambda: mv.lm("log10(z) ~ x:g + I(x / tries)", D, se="HC3"),
    "linear probability": lambda: mv.lm("won ~ x", D),
    "intercept only": lambda: mv.logit("won ~ 1", D),
    "mean only": lambda: mv.lm("y ~ 1", D),
    "nothing estimable": lambda: mv.lm("y ~ k", D.assign(k=3)),
    "no intercept": lambda: mv.lm("y ~ 0 + g + x", D),
    "logit through zero": lambda: mv.logit("won ~ 0 + x", D),
    "cell means": lambda: mv.logit("won ~ 0 + g:factor(b)", D),
    "exact fit": lambda: mv.lm("I(2 * x + 1) ~ x + z + g", D),
    "separation": lambda: mv.logit("I(x > 50) ~ x + g", D),
    "one event": lambda: mv.logit("y ~ x", pd.DataFrame({"x": range(9), "y": np.arange(9) == 4})),
    "three rows": lambda: mv.lm("y ~ x", D.head(3)),
    "frequencies": lambda: mv.logit("won ~ x + g", D, frequency_weights="count"),
    "precision": lambda: mv.lm("y ~ x * g * b", D, precision_weights="z"),
    "too few clusters": lambda: mv.lm("y ~ x + z + factor(tries)", D, cluster="g"),
    "empty cell": lambda: mv.lm("y ~ g * factor(b) + x + I(2 * x)", EMPTY_CELL),
    "huge and tiny": lambda: mv.logit("won ~ x + z", D.assign(x=D.x + 2e14, z=D.z * 1e-12)),
    "years": lambda: mv.logit("won ~ x + I(x^2)", D.assign(x=D.x.round() + 1950)),
    "imported formula": lambda: mv.from_statsmodels(smf.ols("y ~ x + g", D).fit(cov_type="HC1")),
    "imported arrays": lambda: mv.from_statsmodels(
        sm.Probit(D.b, sm.add_constant(D.x.to_numpy())).fit(disp=0)
    ),
}


def sentences(text):
    return re.split(r"(?<=[^A-Z]\.) (?=[A-Z])", text)


def prose(html):
    return " ".join(Page(re.sub(r"(?s)<(math|code).*?</\1>", "x", html).replace("</t", " </t")).text.split())


@pytest.mark.parametrize("name", MODELS)
def test_every_kind_of_model_reads_cleanly(name, tmp_path):
    fit = MODELS[name]()
    findings = part(fit, "findings")
    assert 3 <= len(sentences(findings)) <= 5, findings
    assert "undefined" not in findings
    assert not FORBIDDEN.search(findings)
    others = [
        mv.show(fit, each)
        for each in ("standardised", "marginal_effects")
        if catalog_of(fit).offers(fit, each)
    ]
    mv.report(fit, *others).save(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    text = prose(html)
    assert [text[max(found.start() - 30, 0) : found.end() + 30] for found in NONSENSE.finditer(text)] == []
    assert all(image["alt"] for image in Page(html).images)
    assert not {"nan", "inf", "undefined"} & set(Page(html).figure_labels())


def test_the_short_body_comes_before_the_appendix(tmp_path):
    mv.report(mv.logit("won ~ x + g", D)).save(tmp_path / "report.md")
    body, appendix = as_github_shows((tmp_path / "report.md").read_text("utf-8")).text.rsplit("Appendix", 1)
    for caption in (
        "Odds ratios for won",
        "Predicted probability",
        "fitted equation",
        "ROC curve",
        "won, in-sample",
    ):
        assert caption in body
    for caption in (
        "whole terms",
        "marginal effects",
        "alone, and adjusted",
        "Standardised",
        "each level",
        "Calibration",
    ):
        assert caption in appendix
        assert caption not in body


def large(kind):
    random = np.random.default_rng(3)
    if kind == "rows":
        return mv.lm("y ~ x * g + z", simulated(100_000))
    if kind == "levels":
        return mv.lm("y ~ site + x", simulated(3000).assign(site=[f"s{at % 500}" for at in range(3000)]))
    table = pd.DataFrame(random.normal(size=(1000, 200))).add_prefix("v")
    return mv.lm("y ~ .", table.assign(y=table.v150 + random.normal(size=1000)))


@pytest.mark.parametrize(
    ("kind", "said"),
    [
        ("rows", "Darker cells hold more rows"),
        ("levels", "491 more levels"),
        ("columns", "Of 201 coefficients, the 40"),
    ],
)
def test_large_models_stay_short_and_say_what_they_cut(kind, said, tmp_path):
    mv.report(large(kind)).save(tmp_path / "report.html")
    html = (tmp_path / "report.html").read_text("utf-8")
    assert said in prose(html)
    assert len(html) < 500_000
    assert html.count("<tr") < 250


def test_a_cut_table_keeps_the_strongest_coefficient():
    fit = large("columns")
    assert list(catalog_of(fit).make(fit, "coefficients", most=2).data.index) == ["Intercept", "v150"]


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_names_stay_text(suffix, tmp_path):
    outcome, level, long = "{{ 7*7 }} <i>y</i>", "<script>$\\frac{a}$ **b** | c", "A very long question " * 20
    table = pd.DataFrame({outcome: D.won, "g": D.g.replace("b", level), long: D.x})
    fit = mv.logit(f"`{outcome}` ~ .^2", table)
    both = mv.compare(mv.logit(f"`{outcome}` ~ g", table), fit, names=["<u>a</u>", "*b*"])
    mv.report(fit, both).save(tmp_path / f"report.{suffix}")
    written = (tmp_path / f"report.{suffix}").read_text("utf-8")
    page = Page(written) if suffix == "html" else as_github_shows(written)
    assert not {"script", "i", "u"} & set(page.tags)
    assert outcome in page.text
    assert level in page.text
    assert long.strip() not in page.text.replace(fit.formula, "")
