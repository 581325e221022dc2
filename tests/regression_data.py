"""A simulated table with a column for every kind of regression, and a way to read a report's words."""

import numpy as np
import pandas as pd

from mvreport.reporting.composer import Composer
from mvreport.reporting.markup import plain
from mvreport.reporting.theme import theme_for


def simulated(rows=200, seed=1):
    random = np.random.default_rng(seed)
    x, z = random.normal(50, 12, rows), random.lognormal(0, 0.7, rows)
    g, b, tries = random.choice(list("abc"), rows), random.integers(0, 2, rows), random.integers(3, 7, rows)
    chance = 1 / (1 + np.exp(-(x - 50) / 10 - (g == "b")))
    return pd.DataFrame(
        {
            "x": x,
            "z": z,
            "g": g,
            "b": b,
            "day": pd.Timestamp("2020-01-01") + pd.to_timedelta(random.integers(0, 2000, rows), unit="D"),
            "tries": tries,
            "hits": random.binomial(tries, chance),
            "won": np.where(random.random(rows) < chance, "yes", "no"),
            "count": random.poisson(z * np.exp(x / 50)),
            "y": x / 12 + np.log(z) + 2 * (g == "b") + random.normal(size=rows),
        }
    )


def words(markdown):
    return " ".join(plain(" ".join(markdown.split())).split())


def part(result, name):
    return words(Composer(theme_for(None)).wording(result, name))


def note(result, exhibit, **options):
    return words(Composer(theme_for(None)).place(result, exhibit, **options).note)
