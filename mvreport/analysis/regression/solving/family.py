"""statsmodels' families and links, in the form that the solver needs."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import special

from mvreport.analysis.columns import Floats

LARGEST_EXPONENT = 300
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
    "logit": "Logit",
    "probit": "Probit",
    "cloglog": "CLogLog",
    "log": "Log",
    "sqrt": "Sqrt",
    "inverse": "InversePower",
    "identity": "Identity",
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
        from statsmodels.genmod import families  # half a second, which a linear model is spared

        link = getattr(families.links, LINK_CLASSES[self.link])()
        if math.isfinite(self.theta):
            return families.NegativeBinomial(link, alpha=1 / self.theta, check_link=False)
        return getattr(families, "Poisson" if self.counts else self.name.title())(link, check_link=False)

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
            return eta if self.linear else np.asarray(self.statsmodels.link.inverse(eta))

    def variance(self, mu: Floats) -> Floats:
        return np.ones_like(mu) if self.linear else np.asarray(self.statsmodels.variance(mu))

    def slope(self, eta: Floats) -> Floats:
        """The derivative of the mean."""
        if self.linear:
            return np.ones_like(eta)
        # statsmodels' logit slope is ∞/∞ past η = 709. It is symmetric, and exact on the negative side.
        with np.errstate(all="ignore"):
            return np.asarray(self.statsmodels.link.inverse_deriv(-abs(eta) if self.link == "logit" else eta))

    def bend(self, eta: Floats) -> Floats:
        """The second derivative of the mean."""
        step = 1e-5 * (np.abs(eta) if self.link == "inverse" else 1)
        return (self.slope(eta + step) - self.slope(eta - step)) / (2 * step)

    def score(self, y: Floats, eta: Floats, mu: Floats) -> Floats:
        """The derivative of a row's log-likelihood in η."""
        if self._canonical:
            return y - mu
        if self.name == "binomial":
            up, down = _hazards(self.link, eta)
            return y * up - (1 - y) * down
        return (y - mu) * self._slope_over_variance(eta, mu)

    def information(self, eta: Floats, mu: Floats) -> Floats:
        if self._canonical:
            return self.variance(mu)
        if self.name == "binomial":
            return np.asarray(np.multiply(*_hazards(self.link, eta)))
        return self.slope(eta) * self._slope_over_variance(eta, mu)

    def _slope_over_variance(self, eta: Floats, mu: Floats) -> Floats:
        relative_slope = 1 if self.link == "log" else self.slope(eta) / mu
        return relative_slope / self._variance_over_mean(mu)

    def _variance_over_mean(self, mu: Floats) -> Floats:
        """The variance of a count or a gamma is used as two factors, since an outlier's can overflow."""
        return 1 + mu / self.theta if self.counts else mu

    def std_deviation(self, mu: Floats) -> Floats:
        if self.linear or self.name == "binomial":
            return np.sqrt(self.variance(mu))
        return np.sqrt(np.maximum(mu, 1e-300)) * np.sqrt(self._variance_over_mean(mu))

    @property
    def climbs_by_observed(self) -> bool:
        """With these, skewed outcomes put the expected information so far off that its steps crawl."""
        return self.link == "log" and not self._canonical

    def observed_ratio(self, y: Floats, mu: Floats) -> Floats:
        """A row's observed information over its expected one, under the log link."""
        theta = self.theta if self.counts else 0
        return (y + theta) / (mu + theta)

    @np.errstate(all="ignore")
    def loss(self, y: Floats, eta: Floats, mu: Floats) -> Floats:
        """Half the unit deviance, less `saturated`. NaN where η gives no valid mean.

        statsmodels' deviances are clipped: an outlier's stops growing, and no longer agrees with its score.
        """
        if self.link == "logit":
            half = np.maximum(eta, 0) - y * eta - np.log(np.maximum(mu, 1 - mu))
        elif self.name == "binomial":
            log_event, log_other = _log_probabilities(self.link, eta)
            half = -y * log_event - (1 - y) * log_other
        elif self.linear:
            half = (y - mu) ** 2 / 2
        elif self.name == "gamma":
            half = (y - mu) / mu - np.log(y / mu)
        else:
            half = self._count_loss(y, eta, mu)
        return np.where(eta > 0, half, np.nan) if self.bounded else np.asarray(half)

    def _count_loss(self, y: Floats, eta: Floats, mu: Floats) -> Floats:
        # A large dispersion puts a profile limit where the mean rounds to zero, but its logarithm does not.
        beyond = y * np.maximum(-LARGEST_EXPONENT - eta, 0)
        entropy = special.rel_entr(y, np.maximum(mu, math.exp(-LARGEST_EXPONENT))) + beyond
        if math.isinf(self.theta):
            return np.asarray(entropy + (mu - y))
        return np.asarray(entropy + (y + self.theta) * np.log1p((mu - y) / (y + self.theta)))

    def unit_deviance(self, y: Floats, eta: Floats, mu: Floats) -> Floats:
        entropy = special.entr(y) + special.entr(1 - y) if self.name == "binomial" else 0
        return np.asarray(2 * (self.loss(y, eta, mu) - entropy))

    def saturated(self, y: Floats, weights: Floats) -> float:
        """The weighted sum of what `loss` leaves out, which depends on y alone."""
        return saturated_binomial(y, weights) if self.name == "binomial" else 0.0

    def at_boundary(self, y: Floats) -> Floats:
        """+1 or −1 where the row's likelihood rises for ever as η goes that way, else 0."""
        if self.name == "binomial":
            return np.asarray(np.subtract(y == 1, y == 0, dtype=float))
        return -(y == 0).astype(float) if self.counts and self.link == "log" else np.zeros(len(y))


def _log_probabilities(link: str, eta: Floats) -> tuple[Floats, Floats]:
    """Of the event and the non-event, under probit or cloglog, without rounding either to zero."""
    if link == "probit":
        tail = special.log_ndtr(-np.abs(eta))
        rest = np.log1p(-np.exp(tail))
        return np.where(eta < 0, tail, rest), np.where(eta < 0, rest, tail)
    hazard = np.exp(np.clip(eta, -LARGEST_EXPONENT, LARGEST_EXPONENT))
    return np.log(-np.expm1(-hazard)) + np.minimum(eta + LARGEST_EXPONENT, 0), -hazard


def _hazards(link: str, eta: Floats) -> tuple[Floats, Floats]:
    """The slope of the mean, over the probability of the event and over that of the non-event."""
    log_event, log_other = _log_probabilities(link, eta)
    if link == "probit":
        log_slope = -(eta**2 + math.log(2 * math.pi)) / 2
        return np.exp(log_slope - log_event), np.exp(log_slope - log_other)
    return np.exp(eta + log_other - log_event), -log_other


def saturated_binomial(y: Floats, weights: Floats) -> float:
    """The log-likelihood, trial by trial, of a model that fits each row's share exactly."""
    mixed = (y > 0) & (y < 1)
    return -float(weights[mixed] @ (special.entr(y[mixed]) + special.entr(1 - y[mixed])))
