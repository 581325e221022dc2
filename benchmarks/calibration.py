"""Measure by seeded simulation how often the 95% intervals cover the truth and the model checks fail.

Prints the tables of docs/checks.md. Name some of coverage, quiet, usefulness and power to run only those.
"""

import sys
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd
from scipy import special

import mvreport as mv
from mvreport.analysis.regression import Regression

SLOPE = 0.5
POINT = {"x": 1.0, "z": 1.0, "g": "a"}
MEANS = {
    "identity": lambda eta: eta,
    "logit": special.expit,
    "probit": special.ndtr,
    "cloglog": lambda eta: -np.expm1(-np.exp(eta)),
    "log": np.exp,
}
# These say that a model predicts poorly or has too few rows, which can be so of a right model.
OF_USEFULNESS = ["events_per_coefficient", "auc", "brier", "overfitting"]


@dataclass(frozen=True)
class World:
    """A model of a normal `x`, a skewed `z` correlated with it, a category `g` and useless predictors."""

    family: str
    link: str
    options: dict = field(default_factory=dict)
    intercept: float = -0.5
    useless: int = 0
    quirk: str = ""

    def table(self, rng: np.random.Generator, n: int) -> pd.DataFrame:
        group = np.arange(n) // 5
        x, level = rng.normal(size=n), rng.permutation(n) % 3
        if self.quirk == "clustered":
            x = 0.8 * x[group] + 0.6 * rng.normal(size=n)
        z = np.exp(0.2 * x + 0.4 * rng.normal(size=n))
        useless = {f"u{at}": rng.normal(size=n) for at in range(self.useless)}
        eta = self.intercept + SLOPE * x + 0.4 * (z - 1) + 0.3 * level
        if self.quirk == "bent":
            eta += 0.4 * (x**2 - 1)
        elif self.quirk == "twin":
            useless["u0"] = x + 0.2 * useless["u0"]
        elif self.quirk == "no signal":
            eta = np.zeros(n)
        elif self.quirk == "plateau":
            eta = special.logit(0.2 + 0.6 * special.expit(6 * eta))
        elif self.quirk == "jump":
            eta = special.logit(np.where(x > 0, 0.9, 0.1))
        columns = {"x": x, "z": z, "g": pd.Categorical.from_codes(level, list("abc")), **useless}
        table = pd.DataFrame({**columns, "eta": eta, "group": group, "size": rng.integers(1, 10, n)})
        table["y"] = self.outcome(rng, table)
        if self.quirk == "typo":
            table.loc[0, "y"] = 1000
        return table

    def outcome(self, rng: np.random.Generator, table: pd.DataFrame) -> np.ndarray:
        n, mean = len(table), MEANS[self.link](table["eta"].to_numpy())
        noise, size = rng.normal(size=n), table["size"].to_numpy()
        if self.quirk == "clustered":
            noise = 0.7 * noise[table["group"]] + np.sqrt(0.51) * rng.normal(size=n)
        elif self.quirk == "unequal":
            noise *= np.exp(0.4 * table["x"].to_numpy())
        elif self.quirk == "skewed":
            noise = rng.exponential(size=n) - 1
        if self.family == "gaussian":
            return mean + noise / np.sqrt(size if "precision_weights" in self.options else 1)
        if self.family == "gamma":
            return rng.gamma(3, mean / 3)
        if "trials" in self.options:
            return rng.binomial(size, rng.beta(4 * mean, 4 * (1 - mean)) if self.quirk == "spread" else mean)
        if self.family == "binomial":
            return (special.ndtr(noise) < mean).astype(int)
        if self.family == "quasi_poisson":
            mean = rng.gamma(mean, 1)
        elif self.family == "negative_binomial" or self.quirk == "spread":
            mean = rng.gamma(2, mean / 2)
        return rng.poisson(mean) * (rng.random(n) > 0.25 * (self.quirk == "zeros"))

    def fits(self, n: int, runs: int, formula: str = "") -> Iterator[tuple[Regression, pd.DataFrame]]:
        rng = np.random.default_rng(zlib.crc32(f"{self}{n}".encode()))
        formula = formula or " + ".join(["y ~ x + z + g", *(f"u{at}" for at in range(self.useless))])
        for _ in range(runs):
            table = self.table(rng, n)
            yield mv.glm(formula, table, self.family, self.link, **self.options), table


def having(world: World, quirk: str = "", **options: object) -> World:
    return replace(world, quirk=quirk, options=world.options | options)


LINEAR, LOGIT = World("gaussian", "identity"), World("binomial", "logit")
POISSON, GAMMA = World("poisson", "log", intercept=1), World("gamma", "log")
NEGATIVE_BINOMIAL = World("negative_binomial", "log", intercept=1.5)
GROUPED = having(LOGIT, trials="size")
WORLDS = {
    "Linear": LINEAR,
    "Linear, precision weights": having(LINEAR, precision_weights="size"),
    "Linear, unequal variance, HC3": having(LINEAR, "unequal", se="HC3"),
    "Linear, clusters of 5": having(LINEAR, "clustered", cluster="group"),
    "Logit": LOGIT,
    "Logit, Wald": having(LOGIT, ci="wald"),
    "Logit, Firth, 1 event in 8": having(replace(LOGIT, intercept=-2.5), firth=True),
    "Logit, clusters of 5": having(LOGIT, "clustered", cluster="group"),
    "Logit, grouped": GROUPED,
    "Probit": World("binomial", "probit"),
    "Cloglog": World("binomial", "cloglog", intercept=-1),
    "Poisson": POISSON,
    "Poisson, overdispersed, HC3": having(POISSON, "spread", se="HC3"),
    "Quasi-Poisson": World("quasi_poisson", "log", intercept=1),
    "Negative binomial": NEGATIVE_BINOMIAL,
    "Gamma": GAMMA,
}
WIDE = {
    f"{name}, 40 more predictors": replace(WORLDS[name], useless=40)
    for name in ("Linear", "Logit", "Poisson")
}
DEFECTS = [
    ("collinearity", "Linear, a predictor correlated 0.98 with x", replace(LINEAR, useless=1, quirk="twin")),
    ("influence", "Linear, one outcome typed as 1000", having(LINEAR, "typo")),
    ("influence", "Gamma, the same", having(GAMMA, "typo")),
    ("non_linearity", "Linear, 0.4 x² left out", having(LINEAR, "bent")),
    ("non_linearity", "Logit, the same", having(LOGIT, "bent")),
    ("non_linearity", "Logit, the same, clustered errors", having(LOGIT, "bent", cluster="group")),
    ("unequal_variance", "SD proportional to exp(0.4 x)", having(LINEAR, "unequal")),
    ("non_normal_residuals", "Exponential errors", having(LINEAR, "skewed")),
    ("overdispersion", "Poisson fitted to θ = 2", having(POISSON, "spread")),
    ("overdispersion", "Grouped logit fitted to a beta-binomial", having(GROUPED, "spread")),
    ("excess_zeros", "Poisson, a quarter of counts set to 0", having(POISSON, "zeros")),
    ("excess_zeros", "Negative binomial, the same", having(NEGATIVE_BINOMIAL, "zeros")),
    ("calibration", "Risk levels off at 20% and 80%", having(LOGIT, "plateau")),
    ("binned_residuals", "The same", having(LOGIT, "plateau")),
    ("binned_residuals", "Risk jumps from 10% to 90%", having(LOGIT, "jump")),
    ("auc", "Outcome unrelated to the predictors", having(LOGIT, "no signal")),
    ("brier", "The same", having(LOGIT, "no signal")),
    ("overfitting", "Logit, 20 useless predictors", replace(LOGIT, useless=20)),
    ("events_per_coefficient", "The same", replace(LOGIT, useless=20)),
]
# Rows, and how many tables of that size are drawn.
COVERAGE_ROWS, CLUSTERED_ROWS, COVERAGE_RUNS = 200, 1000, 2000
QUIET_SIZES = {60: 400, 1000: 400, 200_000: 3}
POWER_SIZES = {100: 100, 1000: 100, 200_000: 2}


def covers(row: pd.Series, truth: float) -> bool:
    return bool(row["ci_low"] <= truth <= row["ci_high"])


def covered(world: World, fit: Regression, table: pd.DataFrame) -> list[bool]:
    mean, eta = MEANS[world.link], table["eta"].to_numpy()
    slopes = SLOPE * (mean(eta + 1e-5) - mean(eta - 1e-5)) / 2e-5
    return [
        covers(fit.coefficients.loc["x"], SLOPE),
        covers(fit.marginal_effects.loc["x"], np.average(slopes, weights=fit.rows.trials)),
        covers(fit.predict(POINT).iloc[0], mean(world.intercept + SLOPE)),
    ]


def auc_coverage(world: World, n: int, runs: int) -> float:
    """With x alone every fit ranks the rows alike, so the true AUC is that of x in a huge table."""
    huge = world.table(np.random.default_rng(0), 2_000_000).sort_values("x")
    risk = MEANS[world.link](huge["eta"].to_numpy())
    truth = risk @ np.cumsum(1 - risk) / (risk.sum() * (1 - risk).sum())
    areas = (fit.performance.in_sample.auc for fit, _ in world.fits(n, runs, "y ~ x"))
    return float(np.mean([area.ci_low <= truth <= area.ci_high for area in areas]))


def coverage() -> Iterator[list[str]]:
    yield ["Model", "Rows", "Coefficient", "Marginal effect", "Predicted mean", "AUC"]
    for name, world in WORLDS.items():
        for n in (COVERAGE_ROWS, CLUSTERED_ROWS) if "cluster" in world.options else (COVERAGE_ROWS,):
            shares = np.mean([covered(world, *each) for each in world.fits(n, COVERAGE_RUNS)], axis=0)
            has_area = name in ("Logit", "Logit, clusters of 5")
            area = f"{auc_coverage(world, n, COVERAGE_RUNS):.1%}" if has_area else ""
            yield [name, f"{n:,}", *(f"{share:.1%}" for share in shares), area]


def failures(world: World, n: int, runs: int) -> pd.DataFrame:
    return pd.DataFrame([fit.checks["status"] == "fail" for fit, _ in world.fits(n, runs)])


def rate(failed: pd.Series) -> str:
    return f"{failed.mean():.1%}" if len(failed) >= 100 else f"{failed.sum()} of {len(failed)}"


def quiet() -> Iterator[list[str]]:
    yield ["Right model", *(f"{n:,} rows" for n in QUIET_SIZES), "Most often"]
    for name, world in (WORLDS | WIDE).items():
        if "ci" in world.options:
            continue
        sizes = [(max(n, 5 * world.useless), runs) for n, runs in QUIET_SIZES.items()]
        found = [failures(world, *size).drop(columns=OF_USEFULNESS, errors="ignore") for size in sizes]
        highest = pd.DataFrame([each.mean() for each in found]).max()
        yield [name, *(rate(each.any(axis=1)) for each in found), f"`{highest.idxmax()}` {highest.max():.1%}"]


def usefulness() -> Iterator[list[str]]:
    yield ["Check", *(f"{n:,} rows" for n in QUIET_SIZES)]
    found = [failures(LOGIT, *size) for size in QUIET_SIZES.items()]
    for check in OF_USEFULNESS:
        yield [f"`{check}`", *(rate(each[check]) for each in found)]


def power() -> Iterator[list[str]]:
    yield ["Check", "Defect", *(f"{n:,} rows" for n in POWER_SIZES)]
    for check, defect, world in DEFECTS:
        yield [f"`{check}`", defect, *(rate(failures(world, *size)[check]) for size in POWER_SIZES.items())]


if __name__ == "__main__":
    parts = {part.__name__: part for part in (coverage, quiet, usefulness, power)}
    for wanted in sys.argv[1:] or parts:
        for at, cells in enumerate(parts[wanted]()):
            print(
                "| " + " | ".join(cells) + " |" + ("\n" + "|---" * len(cells) + "|") * (at == 0), flush=True
            )
        print()
