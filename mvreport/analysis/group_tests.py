"""Whether a variable differs between groups, and by how many standard deviations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import special

from mvreport.analysis.columns import Floats

Counts = NDArray[np.int64]

SMALLEST_EXPECTED = 5
MOST_TABLES = 300_000
SIMULATIONS, FEWEST_SIMULATIONS, SIMULATED_CELLS = 20_000, 2000, 2_000_000
"""A table of over 100 cells is drawn fewer times, down to R's default."""
_SAME_PROBABILITY = 1e-7


@dataclass(frozen=True)
class GroupTest:
    name: str
    """The test that was run, or the reason why none could be."""
    statistic: float = np.nan
    df: float = np.nan
    df_residual: float = np.nan
    p_value: float = np.nan


def welch(sizes: Floats, means: Floats, sds: Floats) -> GroupTest:
    """Welch's test of equal means, as F. For two groups that is the square of his t."""
    varying = sds > 0
    groups = len(sizes)
    if (sizes < 2).any():
        return GroupTest("too_few")
    if varying.sum() < (1 if groups == 2 else groups):
        return GroupTest("no_spread")
    errors = (sds / sds.max()) ** 2 / sizes
    centres = (means - means[0]) / sds.max()
    if groups == 2:
        statistic, df = centres[1] ** 2 / errors.sum(), errors.sum() ** 2 / (errors**2 / (sizes - 1)).sum()
    else:
        weights = (1 / errors) / (1 / errors).sum()
        imbalance = ((1 - weights) ** 2 / (sizes - 1)).sum() / (groups**2 - 1)
        between = ((centres - weights @ centres) ** 2 / errors).sum() / (groups - 1)
        statistic, df = between / (1 + 2 * (groups - 2) * imbalance), 1 / (3 * imbalance)
    return GroupTest("welch", statistic, groups - 1, df, special.fdtrc(groups - 1, df, statistic))


def kruskal_wallis(samples: list[Floats]) -> GroupTest:
    """The rank-sum test, corrected for ties, on samples that are each sorted."""
    values, ties = np.unique(np.concatenate(samples), return_counts=True)
    n = ties.sum()
    ranks = ties.cumsum() - (ties - 1) / 2 - (n + 1) / 2
    if len(values) == 1:
        return GroupTest("no_spread")
    between = sum(ranks[values.searchsorted(each)].sum() ** 2 / len(each) for each in samples)
    statistic, df = (n - 1) * between / (ties * ranks**2).sum(), len(samples) - 1
    return GroupTest("kruskal_wallis", statistic, df, p_value=special.chdtrc(df, statistic))


def independence(table: Counts, seed: int) -> GroupTest:
    """Pearson's χ² without continuity correction, or Fisher's test where an expected count is small."""
    expected = np.outer(table.sum(axis=1), table.sum(axis=0) / table.sum())
    if len(table) < 2:
        return GroupTest("no_spread")
    if expected.min() < SMALLEST_EXPECTED - 1e-9:
        return _fisher(table, seed)
    statistic, df = ((table - expected) ** 2 / expected).sum(), (len(table) - 1) * (table.shape[1] - 1)
    return GroupTest("chi2", statistic, df, p_value=special.chdtrc(df, statistic))


def _fisher(table: Counts, seed: int) -> GroupTest:
    """The probability of the tables with these margins that are no likelier than the one observed."""
    table = table if table.shape[0] <= table.shape[1] else table.T
    rows, columns = np.sort(table.sum(axis=1)), np.sort(table.sum(axis=0))
    observed = special.gammaln(table + 1).sum() - _SAME_PROBABILITY
    every_table = _log_factorials(rows, columns, None)
    if every_table is not None:
        chances = np.exp(every_table.min() - every_table)
        return GroupTest("fisher", p_value=chances[every_table >= observed].sum() / chances.sum())
    drawn: Any = _log_factorials(rows, columns, np.random.default_rng(seed))
    return GroupTest("fisher_simulated", p_value=(1 + (drawn >= observed).sum()) / (1 + len(drawn)))


def _log_factorials(rows: Counts, columns: Counts, random: np.random.Generator | None) -> Floats | None:
    """Σ log(cell!) of tables with these margins, filled a cell at a time.

    With a generator they are drawn at random. Without, all are listed, or None if there are too many.
    """
    draws = np.clip(SIMULATED_CELLS // (len(rows) * len(columns)), FEWEST_SIMULATIONS, SIMULATIONS)
    left = np.tile(rows, (draws if random else 1, 1))
    sums: Floats = np.zeros(len(left))
    for total in columns[:-1]:
        wanted, below = np.full(len(left), total), left.sum(axis=1)
        for row in range(len(rows)):
            below = below - left[:, row]
            if random:
                cell = random.hypergeometric(left[:, row], below, wanted)
            else:
                least = np.maximum(wanted - below, 0)
                choices = np.minimum(wanted, left[:, row]) - least + 1
                if choices.sum() > MOST_TABLES:
                    return None
                cell = np.arange(choices.sum()) - np.repeat(choices.cumsum() - choices - least, choices)
                left, wanted, below = (each.repeat(choices, 0) for each in (left, wanted, below))
                sums = sums.repeat(choices)
            left[:, row] -= cell
            wanted = wanted - cell
            sums += special.gammaln(cell + 1)
    sums += special.gammaln(left + 1).sum(axis=1)
    return sums


def mean_difference(means: Floats, sds: Floats) -> float:
    """|difference| / √(average variance), averaged over the pairs of groups."""
    first, second = np.triu_indices(len(means), 1)
    return _mean_ratio(np.abs(means[first] - means[second]), np.hypot(sds[first], sds[second]) / np.sqrt(2))


def share_difference(table: Counts) -> float:
    """Yang and Dalton's Mahalanobis distance between the groups' shares, averaged over their pairs.

    The Sherman–Morrison formula reduces it to √(q / (1 − q/4)), where q = Σ difference² / mean share.
    1 − q/4 equals the overlap below, which is exactly 0 for groups that share no level.
    """
    shares = table / table.sum(axis=0)
    first, second = (shares[:, side] for side in np.triu_indices(table.shape[1], 1))
    middle = np.where(first + second > 0, (first + second) / 2, 1)
    q, overlap = ((first - second) ** 2 / middle).sum(axis=0), (first * second / middle).sum(axis=0)
    return _mean_ratio(np.sqrt(q), np.sqrt(overlap))


def _mean_ratio(gaps: Floats, spreads: Floats) -> float:
    with np.errstate(divide="ignore", invalid="ignore"):
        return float(np.where(gaps == 0, 0, gaps / spreads).mean())


def holm(p_values: Floats) -> Floats:
    """Holm's adjustment, which bounds the chance of any false finding. NaN is not counted as a test."""
    order = np.argsort(p_values)[: np.count_nonzero(~np.isnan(p_values))]
    adjusted = np.full(len(p_values), np.nan)
    adjusted[order] = np.minimum(np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1)), 1)
    return adjusted
