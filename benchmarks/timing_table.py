"""The simulated table that every race runs on."""

import numpy as np
import pandas as pd

MEASUREMENTS = 16
COEFFICIENTS = 21


def timing_table(rows: int, seed: int) -> pd.DataFrame:
    """Correlated measurements x1 to x16 on unlike scales, a five-level category g and a 0/1 outcome y."""
    random = np.random.default_rng(seed)
    factors = random.normal(0, 0.5, (3, MEASUREMENTS))
    slopes = random.normal(0, 0.2, MEASUREMENTS)
    scales, centres = random.uniform(1, 50, MEASUREMENTS), random.uniform(0, 100, MEASUREMENTS)
    standard = random.standard_normal((rows, 3)) @ factors
    standard += random.standard_normal(standard.shape)
    group = random.integers(5, size=rows)
    chance = 1 / (1 + np.exp(0.5 - standard @ slopes - 0.15 * group))
    columns = {
        f"x{at + 1}": (centres[at] + scales[at] * standard[:, at]).round(3) for at in range(MEASUREMENTS)
    }
    return pd.DataFrame({**columns, "g": np.array([*"abcde"])[group], "y": random.binomial(1, chance)})
