"""The Saratoga and iris write-ups show the published values."""

import json

import pytest
from pages import Page

import mvreport as mv


def built(root, folder, name):
    outcome = mv.build(root / "reports" / f"{name}.md", output=folder)
    assert outcome.ok, outcome.problems
    html = (folder / f"{name}.html").read_text("utf-8").replace("</t", " </t")
    return " ".join(Page(html).text.split()), json.loads((folder / f"{name}.json").read_bytes())["results"]


def test_saratoga(root, tmp_path):
    text, results = built(root, tmp_path, "saratoga-housing")
    assert "1 2,524 12,839 −0.025 −0.231" in text
    assert "holds 76.58% of the variance" in text
    assert "Intercept 1,960.96" in text
    assert "density 544.33" in text
    assert "R² of 0.7064" in text
    estimates = [row[0] for row in results["fit"]["component_coefficients"]["data"]]
    assert estimates == pytest.approx([1960.96, 544.33], abs=0.005)


def test_iris(root, tmp_path):
    text, _ = built(root, tmp_path, "iris-classification")
    published = [
        "versicolor 44 6 50 virginica 6 44 50",
        "Accuracy 0.8800 0.7998 to 0.9364",
        "No-information rate 0.5000",
        "9.557 × 10⁻¹⁶",
        "kappa 0.7600",
        "McNemar’s test 1.000",
        "Positive class: versicolor",
        "Sensitivity (recall) 0.8800",
        "Specificity 0.8800",
        "(precision) 0.8800",
        "Negative predictive value 0.8800",
        "Balanced accuracy 0.8800",
        "Prevalence 0.5000",
        "Detection rate 0.4400",
        "Detection prevalence 0.5000",
    ]
    assert [each for each in published if each not in text] == []
