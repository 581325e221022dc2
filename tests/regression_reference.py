"""The simulated table of the regression tests, and R's results on it (reference/regression.R)."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

import mvreport as mv

_TESTS = Path(__file__).parent
R = json.loads((_TESTS / "reference/regression.json").read_text("utf-8"))
DATA = pd.read_csv(_TESTS / "data/regression_simulated.csv")
# One model of each kind, as the outcome and the options of glm.
KINDS = {
    "linear": ("y", {"family": "gaussian"}),
    "weighted": ("y", {"family": "gaussian", "precision_weights": "z", "se": "HC3"}),
    "logit": ("ok", {}),
    "firth": ("ok", {"firth": True}),
    "probit": ("ok", {"link": "probit", "cluster": "site"}),
    "grouped": ("hits", {"link": "cloglog", "trials": "k"}),
    "poisson": ("count", {"family": "poisson", "exposure": "z"}),
    "quasi_poisson": ("count", {"family": "quasi_poisson"}),
    "negative_binomial": ("count", {"family": "negative_binomial"}),
    "gamma": ("cost", {"family": "gamma"}),
}


def fit_kind(kind, right="x * h + g", data=DATA, **more):
    outcome, options = KINDS[kind]
    return mv.glm(f"{outcome} ~ {right}", data, **options, **more)


def assert_columns(table, expected, rtol=1e-5):
    """R interpolates its profile limits, so intervals agree to a share of their width."""
    for name, values in expected.items():
        if name.startswith("ci_"):
            width = np.subtract(expected["ci_high"], expected["ci_low"])
            np.testing.assert_allclose((table[name] - values) / width, 0, atol=1e-3, err_msg=name)
        else:
            np.testing.assert_allclose(table[name], values, 1e-3 if name == "p_value" else rtol, err_msg=name)


def assert_same(one, other, rtol=1e-5):
    np.testing.assert_allclose(np.asarray(one, dtype=float), np.asarray(other, dtype=float), rtol, 1e-9)
