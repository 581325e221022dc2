"""The car sales write-up shows the published values, and the election write-up those of statsmodels."""

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from pages import Page

import mvreport as mv

PUBLISHED = [
    "Car ID row counter",
    "5.2 (5.1)",
    "0.5 to 34.5",
    "5.5 (1.0)",
    "23 (23.0%)",
    "65 (65.0%)",
    "=0.80−0.03Price",
    "χ² on 1 df 9.454 p 0.002 McFadden’s R² 0.073 Cragg–Uhler R² 0.124",
    "AIC 124.036 BIC 129.246",
    "χ² on 2 df 18.407 p < 0.001 McFadden’s R² 0.142 Cragg–Uhler R² 0.232",
    "AIC 117.083 BIC 124.898",
    "Intercept 1.386 0.356 3.894 < 0.001",
    "Price ($1,000) −0.143 0.053 −2.695 0.007",
    "Intercept 0.396 0.480 0.824 0.410 −0.552 to 1.354",
    "Price ($1,000) −0.173 0.057 −3.044 0.002 −0.295 to −0.071",
    "Pink slip 1.555 0.531 2.926 0.003 0.533 to 2.632",
    "Intercept 1.486 0.576 to 3.872",
    "Price ($1,000) 0.841 0.745 to 0.931",
    "Pink slip 4.734 1.704 to 13.903",
]


def text_of(root, folder, name, **options):
    outcome = mv.build(root / "reports" / f"{name}.md", output=folder / "report.html", **options)
    assert outcome.ok, outcome.problems
    return " ".join(Page((folder / "report.html").read_text("utf-8").replace("</t", " </t")).text.split())


@pytest.mark.parametrize("file", ["car_sales.csv", "car_sales_currency.csv"])
def test_car_sales_as_published(root, tmp_path, originals, file):
    text = text_of(root, tmp_path, "car-sales", data=originals / file)
    assert [each for each in PUBLISHED if each not in text] == []
    assert "simulated" not in text


def test_car_sales_simulated(root, tmp_path):
    cars = pd.read_csv(root / "data/car_sales_simulated.csv")
    reference = sm.Logit(cars["Sold?"], sm.add_constant(cars[["Price", "Pink slip"]])).fit(disp=0)
    text = text_of(root, tmp_path, "car-sales")
    assert "100 simulated used cars" in text
    assert f"{1 - np.exp(1000 * reference.params.Price):.1%} lower odds of a sale" in text


def test_election_vote(root, tmp_path):
    survey = sm.datasets.anes96.load_pandas().data
    survey = survey.assign(educ=survey.educ.clip(3, 5), income=np.digitize(survey.income, [15, 20]))
    slopes = np.exp(
        smf.logit("vote ~ C(educ) / selfLR + C(income) + age", survey)
        .fit(disp=0)
        .params.filter(like="selfLR")
    )
    text = text_of(root, tmp_path, "election-vote")
    for level, odds in zip(["High school or less", "Some college", "Degree"], slopes, strict=True):
        assert f"{level}: {odds:.3f} (95% interval" in text
