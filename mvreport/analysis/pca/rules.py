"""How many components to keep."""

from dataclasses import dataclass
from functools import cached_property
from numbers import Integral, Real

import numpy as np

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca.decomposition import Decomposition
from mvreport.errors import MvreportError, listed, quoted
from mvreport.progress import stage

RULES = ("kaiser", "elbow", "variance", "parallel")
NOISE_QUANTILE = 0.95
FEWEST_DRAWS, MOST_DRAWS, DRAWN_CELLS = 20, 1000, 1_000_000
SHORTEST_SCREE = 15
ROUNDING = 1e-10


@dataclass(frozen=True, eq=False)
class Rules:
    """Each rule's answer, by its name."""

    axes: Decomposition
    threshold: float
    seed: int

    @property
    def mean_eigenvalue(self) -> float:
        return float(self.axes.eigenvalues.sum() / len(self.axes.centre))

    @property
    def kaiser(self) -> int:
        return int((self.axes.eigenvalues > self.mean_eigenvalue * (1 + ROUNDING)).sum())

    @property
    def variance(self) -> int:
        cumulative = np.cumsum(self.axes.eigenvalues) / self.axes.eigenvalues.sum()
        return int((cumulative < self.threshold - ROUNDING).sum()) + 1

    @property
    def elbow(self) -> int | None:
        """The components before the one that lies farthest below the line from the first to the last.

        On variances a dominant first component would hide any later bend, so this uses their roots.
        A long tail would flatten the line and delay the bend, so it is found again without most of the tail.
        """
        lengths = np.sqrt(self.axes.eigenvalues[: self.axes.rank])
        return _bend(lengths[: max(SHORTEST_SCREE, 3 * _bend(lengths))]) or None

    @property
    def parallel(self) -> int:
        return int(np.cumprod(self.axes.eigenvalues > self.noise * (1 + ROUNDING)).sum())

    @property
    def draws(self) -> int:
        return int(np.clip(DRAWN_CELLS // self.axes.eigenvectors.size // 10 * 10, FEWEST_DRAWS, MOST_DRAWS))

    @cached_property
    @stage("Running parallel analysis")
    def noise(self) -> Floats:
        """Upper quantiles of the eigenvalues of independent normal variables with the same variances.

        Bartlett's decomposition of the Wishart distribution stands in for the rows, however many.
        """
        random = np.random.default_rng(self.seed)
        spreads = np.sort(np.sqrt(self.axes.variances))[::-1]
        steps = np.arange(len(self.axes.eigenvalues))
        eigenvalues = []
        for batch in np.array_split(range(self.draws), 1 if self.draws > FEWEST_DRAWS else self.draws):
            roots = np.triu(random.standard_normal((len(batch), len(steps), len(spreads))))
            roots[:, steps, steps] = np.sqrt(random.chisquare(self.axes.n - 1 - steps, roots.shape[:2]))
            roots *= spreads / np.linalg.norm(roots, axis=1, keepdims=True)
            eigenvalues.append(np.linalg.eigvalsh(roots @ roots.transpose(0, 2, 1))[:, ::-1])
        return np.asarray(np.quantile(np.concatenate(eigenvalues), NOISE_QUANTILE, axis=0))


def _bend(lengths: Floats) -> int:
    sag = np.linspace(lengths[0], lengths[-1], len(lengths)) - lengths
    return int(np.argmax(sag)) if sag.max() > ROUNDING * lengths[0] else 0


def choose(axes: Decomposition, components: object, threshold: float, seed: int) -> tuple[Rules, str, int]:
    """The rules, the one that `components` asks for ("count" for a number), and how many it keeps."""
    if isinstance(components, Integral) and not isinstance(components, bool) and int(components) >= 1:
        if int(components) > axes.rank:
            raise MvreportError(
                f"components is {components}, but {axes.n:,} rows of these {len(axes.centre):,} columns "
                f"give only {axes.rank:,} with any variance."
            )
        return Rules(axes, threshold, seed), "count", int(components)
    if isinstance(components, Real) and not isinstance(components, bool) and 0 < float(components) <= 1:
        components, threshold = "variance", float(components)
    if not isinstance(components, str) or components not in RULES:
        raise MvreportError(
            f"components cannot be {quoted(components)}. Give a whole number from 1, a share of variance "
            f"between 0 and 1, or one of {listed(RULES)}."
        )
    rules = Rules(axes, threshold, seed)
    return rules, components, getattr(rules, components) or 1
