"""R's values from reference/pca.R, the tables that they come from, and simulated tables."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
from summaries_reference import agree

TESTS = Path(__file__).parent
R = json.loads((TESTS / "reference" / "pca.json").read_text())
CRIME = pd.read_csv(TESTS.parent / "data" / "statecrime.csv")
DC = "District of Columbia"


def table(values):
    return pd.DataFrame(values).rename(columns=lambda at: f"v{at}")


def planted(rows, columns, components, seed=0):
    """Each column is one of `components` independent factors, plus noise."""
    random = np.random.default_rng(seed)
    factors = random.normal(size=(rows, components))[:, np.arange(columns) % components]
    return table(factors * random.uniform(0.9, 1.5, columns) + random.normal(size=(rows, columns)))


def signs_matching(got, want):
    return np.sign((np.asarray(got) * want).sum(axis=0))


def agree_but_for_sign(got, want, **tolerance):
    agree(np.asarray(got) * signs_matching(got, want), want, **tolerance)
