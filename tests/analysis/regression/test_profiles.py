"""Profile limits where they are hard to find, held to their definition."""

import numpy as np
import pandas as pd
import pytest
from scipy import optimize, special

import mvreport as mv
from mvreport.analysis.regression import fit as fit_module

RISE = special.ndtri(0.975) ** 2


def skewed_sample(seed):
    random = np.random.default_rng(seed)
    x = random.lognormal(0, 1.3, 12).round(2)
    return pd.DataFrame({"x": x, "y": (x / 2 - 0.5 + random.logistic(size=12) > 0) * 1})


def penalised_deviance(data, intercepts, slopes):
    """Firth's, for every pair of coefficients."""
    x, y = data.x.to_numpy(), data.y.to_numpy()
    eta = intercepts[:, None, None] + slopes[:, None] * x
    weights = special.expit(eta) * special.expit(-eta)
    determinant = ((weights @ np.subtract.outer(x, x) ** 2) * weights).sum(axis=-1) / 2
    with np.errstate(divide="ignore"):
        return -2 * special.log_expit(eta * (2 * y - 1)).sum(axis=-1) - np.log(determinant)


@pytest.mark.parametrize("seed", [14, 39])
def test_firths_estimates_and_limits_come_from_the_highest_of_several_peaks(seed):
    data = skewed_sample(seed)
    table = mv.logit("y ~ x", data, firth=True).coefficients
    widths = table.ci_high - table.ci_low
    grids = np.linspace(table.ci_low - widths, table.ci_high + widths, 500).T
    deviances = penalised_deviance(data, *grids)
    own = penalised_deviance(data, *table[["estimate"]].to_numpy()).item()
    assert own <= deviances.min() + 1e-9
    for at, grid in enumerate(grids):
        inside = grid[deviances.min(axis=1 - at) < own + RISE]
        limits = table.iloc[at][["ci_low", "ci_high"]].tolist()
        assert limits == pytest.approx([inside[0], inside[-1]], abs=2 * (grid[1] - grid[0]))


def test_a_huge_dispersion_puts_a_limit_where_the_mean_rounds_to_zero():
    data = pd.DataFrame({"g": list("aaaabbbb"), "y": [1, 0, 2, 0, 5, 3e6, 40, 7]})
    fit = mv.glm("y ~ 0 + g", data, "quasi_poisson")
    estimate = np.log(3 / 4)

    def shortfall(eta):
        return 2 * (4 * np.exp(eta) - 3 - 3 * (eta - estimate)) - RISE * fit.dispersion

    limits = [optimize.brentq(shortfall, estimate, end) for end in (-1e9, 100)]
    assert limits[0] < -1e5
    assert fit.coefficients.loc["g: a", ["ci_low", "ci_high"]].tolist() == pytest.approx(limits, rel=1e-4)


def test_past_the_limit_of_work_only_the_default_intervals_are_walds(monkeypatch):
    monkeypatch.setattr(fit_module, "MOST_FIRTH_PROFILE_WORK", 1)
    fits = [mv.logit("y ~ x", skewed_sample(0), firth=True, ci=ci) for ci in (None, "profile")]
    assert [(fit.ci, fit.profile_too_costly) for fit in fits] == [("wald", True), ("profile", False)]
