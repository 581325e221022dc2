"""statsmodels' families and links, in the form that the solver needs."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special
from statsmodels.genmod import families

from mvreport.analysis.columns import Floats

_COUNT_LINKS = ("log", "sqrt", "identity")
# The first link is the default, as in R.
LINKS = {
    "binomial": ("logit", "probit", "cloglog"),
    "poisson": _COUNT_LINKS,
    "quasi_poisson": _COUNT_LINKS,
    "negative_binomial": _COUNT_LINKS,
    "gamma": ("inverse", "log", "identity"),
    "gaussian": ("identity",),
}
LINK_CLASSES = {
    "logit": families.links.Logit,
    "probit": families.links.Probit,
    "cloglog": families.links.CLogLog,
    "log": families.links.Log,
    "sqrt": families.links.Sqrt,
    "inverse": families.links.InversePower,
    "identity": families.links.Identity,
}
FAMILY_CLASSES = {
    "binomial": families.Binomial,
    "poisson": families.Poisson,
    "quasi_poisson": families.Poisson,
    "negative_binomial": families.NegativeBinomial,
    "gamma": families.Gamma,
    "gaussian": families.Gaussian,
}


@dataclass(frozen=True)
class Family:
    name: str
    link: str
    theta: float = math.inf
    """The negative binomial's θ. At infinity it is the Poisson."""

    @cached_property
    def statsmodels(self) -> Any:
        return self.statsmodels_family()

    def statsmodels_family(self) -> Any:
        """A new object each time, because statsmodels' models write into it."""
        link = LINK_CLASSES[self.link]()
        if math.isfinite(self.theta):
            return families.NegativeBinomial(link, alpha=1 / self.theta, check_link=False)
        return FAMILY_CLASSES["poisson" if self.counts else self.name](link, check_link=False)

    @property
    def counts(self) -> bool:
        return self.name in ("poisson", "quasi_poisson", "negative_binomial")

    @property
    def linear(self) -> bool:
        return self.name == "gaussian"

    @property
    def bounded(self) -> bool:
        """Whether only a positive η gives a valid mean."""
        return self.link in ("identity", "sqrt", "inverse") and not self.linear

    @property
    def estimates_dispersion(self) -> bool:
        return self.name in ("gaussian", "gamma", "quasi_poisson")

    @cached_property
    def _canonical(self) -> bool:
        poisson = self.counts and math.isinf(self.theta)
        return self.linear or self.link == "logit" or (poisson and self.link == "log")

    def mean(self, eta: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.statsmodels.link.inverse(eta))

    def variance(self, mu: Floats) -> Floats:
        return np.asarray(self.statsmodels.variance(mu))

    def slope(self, eta: Floats) -> Floats:
        """The derivative of the mean."""
        # statsmodels' logit slope is ∞/∞ past η = 709. It is symmetric, and exact on the negative side.
        with np.errstate(all="ignore"):
            return np.asarray(self.statsmodels.link.inverse_deriv(-abs(eta) if self.link == "logit" else eta))

    def bend(self, eta: Floats) -> Floats:
        """The second derivative of the mean."""
        step = 1e-5 * (np.abs(eta) if self.link == "inverse" else 1)
        return (self.slope(eta + step) - self.slope(eta - step)) / (2 * step)

    def score(self, y: Floats, eta: Floats, mu: Floats) -> Floats:
        """The derivative of a row's log-likelihood in η."""
        return y - mu if self._canonical else (y - mu) * self.slope(eta) / self.variance(mu)

    def information(self, eta: Floats, mu: Floats) -> Floats:
        return self.variance(mu) if self._canonical else self.slope(eta) ** 2 / self.variance(mu)

    def unit_deviance(self, y: Floats, mu: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.asarray(self.statsmodels._resid_dev(y, mu))

    def loss(self, y: Floats, eta: Floats, mu: Floats) -> Floats:
        """Half the unit deviance, less `saturated`. NaN where η gives no valid mean."""
        if self.link == "logit":
            # From η, because a probability rounds to 1 and an outlier's deviance would stop growing.
            return np.asarray(np.maximum(eta, 0) - y * eta - np.log(np.maximum(mu, 1 - mu)))
        half = self.unit_deviance(y, mu) / 2
        return np.where(eta > 0, half, np.nan) if self.bounded else half

    def saturated(self, y: Floats, weights: Floats) -> float:
        """The weighted sum of what `loss` leaves out, which depends on y alone."""
        return saturated_binomial(y, weights) if self.link == "logit" else 0.0

    def at_boundary(self, y: Floats) -> Floats:
        """+1 or −1 where the row's likelihood rises for ever as η goes that way, else 0."""
        if self.name == "binomial":
            return (y == 1).astype(float) - (y == 0)
        return -(y == 0).astype(float) if self.counts and self.link == "log" else np.zeros(len(y))


def saturated_binomial(y: Floats, weights: Floats) -> float:
    """The log-likelihood, trial by trial, of a model that fits each row's share exactly."""
    mixed = (y > 0) & (y < 1)
    return -float(weights[mixed] @ (special.entr(y[mixed]) + special.entr(1 - y[mixed])))
