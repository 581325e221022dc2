"""How much eigenvalues and loadings would vary from one sample of rows to another."""

from dataclasses import dataclass

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca.decomposition import Decomposition
from mvreport.progress import stage

FEWEST_ROWS = 5
MOST_COMPONENTS = 10
SPARE_COMPONENTS = 10
CHI2_2_AT_95 = 5.991464547107979


@dataclass(frozen=True)
class Plan:
    """The size of a bootstrap, which bounds its cost."""

    resamples: int
    units: int
    """How many things are resampled: the rows, or fewer random groups of them."""
    components: int
    """How many leading components get intervals."""
    searched: int
    """How many components each resample is refitted from. With all of them the refit is exact."""

    @classmethod
    def of(cls, axes: Decomposition, kept: int) -> "Plan":
        p = len(axes.centre)
        components = min(kept + 1, axes.rank, MOST_COMPONENTS, max(3, 60_000 // p))
        searched = min(axes.rank, max(components + SPARE_COMPONENTS, int((200_000 / p) ** 0.5)))
        resamples = int(np.clip(64_000_000 // (p * searched**2) // 100 * 100, 200, 1000))
        units = min(axes.n, int(np.clip(10_000_000 // (p * searched), 50, 1000)))
        return cls(resamples, units, components, searched)


@stage("Resampling the rows")
def bootstrap(
    axes: Decomposition, values: Floats, kept: int, level: float, seed: int
) -> tuple[Floats, Floats]:
    """Lower and upper limits (first axis) of the leading eigenvalues, and of their loadings."""
    plan, random = Plan.of(axes, kept), np.random.default_rng(seed)
    weights = axes.eigenvectors[:, : plan.searched] / np.sqrt(axes.eigenvalues[: plan.searched])
    weights *= (axes.deviations / axes.divisors)[:, None]
    sizes, sums = _unit_sums(axes, values, weights, plan.units, random)
    counts = random.multinomial(plan.units, np.full(plan.units, 1 / plan.units), plan.resamples)
    eigenvalues = np.empty((plan.components, plan.resamples))
    loadings = np.empty((len(weights), plan.components, plan.resamples), dtype=np.float32)
    step = max(10, 1_000_000 // weights.size)
    for batch in (slice(start, start + step) for start in range(0, plan.resamples, step)):
        rows = counts[batch] @ sizes
        means = np.tensordot(counts[batch] / rows[:, None], sums, 1)
        variances, correlations = _refit(axes, means, weights, plan.components)
        eigenvalues[:, batch], loadings[..., batch] = variances.T, correlations.transpose(1, 2, 0)
    tails = [(1 - level) / 2, (1 + level) / 2]
    loadings.sort()
    of_loadings = np.clip(np.quantile(loadings, tails, axis=2, overwrite_input=True), -1, 1)
    return _eigenvalue_limits(axes, eigenvalues, tails), of_loadings.astype(float)


def _eigenvalue_limits(axes: Decomposition, resampled: Floats, tails: list[float]) -> Floats:
    estimates, total = axes.eigenvalues[: len(resampled)], axes.eigenvalues.sum()
    # Repeated rows push eigenvalues apart, just as sampling already has: do not count that twice.
    spread = np.quantile(np.sqrt(resampled), tails, axis=1) - np.median(np.sqrt(resampled), axis=1)
    limits = np.maximum(np.sqrt(estimates) + spread, 0) ** 2
    if axes.scaled:
        limits = np.clip(limits, np.arange(len(estimates)) == 0, total)
    # A component takes up chance variance from all those after it (Lawley). Once that bias passes half a
    # standard error, an interval about the estimate misses far more often than it says.
    bias = (total - estimates.cumsum()) / (axes.n - 1)
    return np.where(bias > estimates * np.sqrt(2 / (axes.n - 1)) / 2, np.nan, limits)


def _unit_sums(
    axes: Decomposition, values: Floats, weights: Floats, units: int, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """For each random group of rows: its size, and sums of z, z² and z × scores (units × sums × p)."""
    groups = np.array_split(random.permutation(axes.n), units)
    sums = np.empty((units, weights.shape[1] + 2, len(weights)))
    by_variable = np.ascontiguousarray(values.T)
    for unit, rows in zip(sums, groups, strict=True):
        z = (by_variable.take(np.sort(rows), axis=1) - axes.centre[:, None]) / axes.deviations[:, None]
        unit[0], unit[1], unit[2:] = z.sum(axis=1), np.einsum("ij,ij->i", z, z), weights.T @ z @ z.T
    return np.array([len(rows) for rows in groups], dtype=float), sums


def _refit(axes: Decomposition, means: Floats, weights: Floats, components: int) -> tuple[Floats, Floats]:
    """Each resample's eigenvalues and loadings, matched to the sample's own in order and sign.

    With C a resample's covariances and W the weights, C W (W'C W)⁻¹ W'C is C itself when W spans the
    data and otherwise its leading part, and needs no p × p matrix.
    """
    centre = means[:, :1]
    variances = means[:, 1:2] - centre**2
    products = means[:, 2:] - (centre @ weights).transpose(0, 2, 1) * centre
    ridge = 1e-9 * np.eye(weights.shape[1])  # a resample of few rows spans fewer directions
    root = np.linalg.inv(np.linalg.cholesky(products @ weights + ridge)) @ products
    correlations = root / np.sqrt(np.where(variances > 1e-12, variances, np.inf))
    root = correlations if axes.scaled else root * (axes.deviations * np.sqrt(axes.n / (axes.n - 1)))
    eigenvalues, turns = np.linalg.eigh(root @ root.transpose(0, 2, 1))
    turns = turns.transpose(0, 2, 1)
    # The directions that a resample does not span are rounding noise, which must not be matched.
    eigenvalues = np.where(eigenvalues > 1e-13 * eigenvalues[:, -1:], eigenvalues, 0)
    lengths = np.sqrt(np.where(eigenvalues > 0, eigenvalues, np.inf))
    cosines = turns @ (root @ axes.eigenvectors[:, :components]) / lengths[..., None]

    each, free = np.arange(len(means)), np.ones(eigenvalues.shape)
    matched = np.empty((len(means), components), dtype=np.intp)
    for component in range(components):
        matched[:, component] = np.argmax(free * (1 + np.abs(cosines[..., component])), axis=1)
        free[each, matched[:, component]] = 0
    signs = np.sign(cosines[each[:, None], matched, np.arange(components)])
    loadings = (turns[each[:, None], matched] * signs[..., None]) @ correlations
    return eigenvalues[each[:, None], matched], loadings.transpose(0, 2, 1)


def close_pairs(axes: Decomposition, kept: int) -> list[int]:
    """The positions of kept components whose eigenvalue cannot be told from the next one.

    That is: within a factor of three, and not different at 5% by Anderson's test for two equal roots.
    """
    eigenvalues = axes.eigenvalues[: min(kept + 1, axes.rank)]
    ratios = eigenvalues[:-1] / eigenvalues[1:]
    chi2 = (axes.n - 1) * np.log((ratios + 2 + 1 / ratios) / 4)
    return [int(at) for at in np.flatnonzero((ratios < 3) & (chi2 < CHI2_2_AT_95))]
