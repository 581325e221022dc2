"""R's values from reference/summaries.R, and the tables that they come from."""

import json
from pathlib import Path

import numpy as np
import pandas as pd

TESTS = Path(__file__).parent
R = json.loads((TESTS / "reference" / "summaries.json").read_text())
TRIAL = pd.read_csv(TESTS / "data" / "trial_simulated.csv")
IRIS = pd.read_csv(TESTS.parent / "data" / "iris.csv")
SARATOGA = pd.read_csv(TESTS.parent / "data" / "saratoga.csv")
TWO_SPECIES = IRIS[IRIS.species != "setosa"]


def agree(got, want, rtol=1e-9, atol=1e-12):
    got, want = np.asarray(got, float), np.asarray(want, float)
    assert got.shape == want.shape
    np.testing.assert_allclose(got, want, rtol=rtol, atol=atol)
