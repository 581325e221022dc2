"""What the sentences about a PCA need: each component's variables and rows, and grounds for doubt."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from mvreport.analysis.pca import PCA
from mvreport.analysis.pca.bootstrap import Plan
from mvreport.analysis.pca.supplementary import Groups
from mvreport.exhibits.pca.view import (
    STRONG,
    WEAK,
    View,
    label_texts,
    largest,
    leading,
    row_names,
    rows_are_named,
)

STANDING_OUT = 3
MOST_DESCRIBED = 15


@dataclass(frozen=True)
class Component:
    name: str
    share: float
    positive: list[str]
    """The variables whose loading is 0.5 or more, strongest first."""
    negative: list[str]
    strongest: str
    strongest_loading: float
    high_rows: list[str]
    """Up to three rows that score at least one standard deviation above the mean, highest first."""
    low_rows: list[str]


@dataclass(frozen=True)
class Separation:
    """The component on which the levels of a category differ most."""

    column: str
    label: str
    component: str
    eta_squared: float
    levels: int
    chance: float
    clear: bool
    """Whether they differ at 5%, allowing for the number of components looked at."""
    highest: str
    lowest: str


@dataclass(frozen=True, eq=False)
class Facts:
    result: PCA
    strong: float = STRONG
    weak: float = WEAK

    @cached_property
    def components(self) -> list[Component]:
        """The kept components, or the leading ones of many, rotated if the result is."""
        described = self.result.kept if self.result.kept <= MOST_DESCRIBED else leading(self.result)
        return [self.component(at + 1) for at in range(described)]

    def component(self, which: int | str) -> Component:
        """Any component, by its number from 1 or its name."""
        view = View.of(self.result, [which], rotated=None)
        loadings = view.loadings.iloc[:, 0]
        loadings = loadings.iloc[largest(loadings.abs().to_numpy().round(10), len(loadings))]
        label, scores = self.result.origin.label, view.scores.to_numpy()[:, 0]
        deviation = 1.0 if view.rotated else np.sqrt(self.result.eigenvalues.iloc[view.positions[0]])

        def standing_out(values: np.ndarray) -> list[str]:
            top = largest(values, STANDING_OUT + 1)
            # A row that ties with one left unnamed does not stand out.
            floor = values[top[-1]] + 1e-9 * deviation if len(top) > STANDING_OUT else 0
            return row_names(self.result, top[values[top] > max(floor, deviation * (1 - 1e-9))])

        return Component(
            name=view.names[0],
            share=float(view.shares.iloc[0]),
            positive=[label(name) for name in loadings.index[loadings >= STRONG]],
            negative=[label(name) for name in loadings.index[loadings <= -STRONG]],
            strongest=label(loadings.index[0]),
            strongest_loading=float(loadings.iloc[0]),
            high_rows=standing_out(scores),
            low_rows=standing_out(-scores),
        )

    @cached_property
    def named_rows(self) -> bool:
        return rows_are_named(self.result)

    @property
    def other_rules(self) -> dict[int, list[str]]:
        """The rules that were not used, grouped by their answer, with those that agree first."""
        answers = self.result.rules.dropna().drop(self.result.rule, errors="ignore")
        counts = sorted(
            {int(count) for count in answers}, key=lambda count: (count != self.result.kept, count)
        )
        return {count: list(answers.index[answers == count]) for count in counts}

    def left_out(self, reason: str) -> list[str]:
        named_by = self.result.row_labels.name if reason == "not numeric" else None
        return [name for name, why in self.result.left_out.items() if why == reason and name != named_by]

    @property
    def poorly_represented(self) -> list[str]:
        """The variables of which the kept components hold less than half, worst first."""
        return self._below_half(self.result.communalities)

    @property
    def inadequate(self) -> list[str]:
        """The variables whose own KMO is below 0.5, worst first."""
        return self._below_half(self.result.kmo)

    def _below_half(self, values: pd.Series) -> list[str]:
        low = values[values < 0.5 - 1e-9].round(10).sort_values(kind="stable")
        return [self.result.origin.label(name) for name in low.index]

    @cached_property
    def beyond_limits(self) -> int:
        return int((self.result.outlier_limits.excess(self.result.outliers) > 1).sum())

    @cached_property
    def beyond_strict_limits(self) -> int:
        return int((self.result.extreme_limits.excess(self.result.outliers) > 1).sum())

    @property
    def limits(self) -> int:
        """How many limits there are: Q has none where the kept components hold everything."""
        return 1 + (self.result.kept < self.result.decomposition.rank)

    @property
    def close_pairs(self) -> list[tuple[str, str]]:
        """A rotation mixes the kept components anyway, so that only the pair at the cut matters."""
        last = self.result.names[self.result.kept - 1]
        return [pair for pair in self.result.close_pairs if not self.result.rotation or pair[0] == last]

    @property
    def extreme_rows(self) -> list[str]:
        return row_names(self.result, self.result.odd_positions[self.result.odd_rows["extreme"]])

    @property
    def influential_rows(self) -> list[tuple[str, str, float]]:
        """Extreme rows that supply far more than their share of a kept component, with it and that share."""
        odd = self.result.odd_rows.set_axis(row_names(self.result, self.result.odd_positions))
        odd = odd[
            odd["extreme"] & (odd["contribution"] >= np.clip(10 / self.result.decomposition.n, 0.1, 0.3))
        ]
        return list(zip(odd.index, odd["component"], odd["contribution"], strict=True))

    @property
    def supplementary_rows(self) -> list[str]:
        return label_texts(self.result.supplementary_values.index)

    @cached_property
    def separations(self) -> list[Separation]:
        """For `group` first, then each supplementary category."""
        result, found = self.result, []
        for column, groups in result.groups.items():
            if result.rotated_scores is not None:
                groups = Groups.of(result.column(column), result.rotated_scores)
            best = groups.eta_squared.fillna(0).idxmax()
            means, label = groups.means[best], result.origin.label(column)
            share = float(groups.eta_squared[best])
            sizes = len(means), groups.chance, bool(groups.p_values[best] < 0.05 / result.kept)
            found.append(Separation(column, label, best, share, *sizes, means.idxmax(), means.idxmin()))
        return found

    @property
    def bootstrap(self) -> Plan:
        return Plan.of(self.result.decomposition, self.result.kept)


def facts(result: PCA) -> Facts:
    return Facts(result)
