"""The deviance away from the optimum: profile limits, and refits with coefficients held at zero.

Many such fits advance together, so that they share each pass over the data. They use the curvature at
the optimum, corrected by what their own steps reveal. The few that do not settle go to the solver.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import scipy  # loads its slow `optimize` on first use
from scipy import linalg

from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.regression.solving.design import whitener
from mvreport.analysis.regression.solving.likelihood import FirthLikelihood, Likelihood, Solution
from mvreport.analysis.regression.solving.solver import maximise, solve

MOST_PASSES = 150
MOST_TRIES = 40
MOST_TOGETHER = 256
REMEMBERED_STEPS = 10
# Firth's likelihood can have several peaks in a small design, which is cheap to search from other starts:
# a multiple of the coefficients, moved at random by so many standard errors.
MOST_ROWS_PER_COEFFICIENT = 30
MOST_CELLS_SEARCHED = 2_000
OTHER_STARTS = [(multiple, noise) for multiple in (1, 2) for noise in (1, 1, 2, 2, 4, 4, 8, 8)]


def _dot(left: Floats, right: Floats) -> Floats:
    return np.asarray(np.einsum("ij,ij->i", left, right))


class _Paths:
    """Where several fits last stood, and the L-BFGS inverse curvature of each."""

    def __init__(self, count: int, size: int) -> None:
        self.points, self.scores = np.zeros((2, count, size))
        self.known = np.zeros(count, dtype=bool)
        self.steps: list[tuple[Floats, Floats, Floats]] = []

    def advance(self, points: Floats, scores: Floats, valid: Mask) -> None:
        usable = (valid & self.known)[:, None]
        step, change = np.where(usable, points - self.points, 0), np.where(usable, self.scores - scores, 0)
        bend = _dot(step, change)
        weight = np.where(bend > 1e-8 * _dot(step, step), 1 / bend, 0)
        self.steps = [*self.steps[1 - REMEMBERED_STEPS :], (step, change, weight)]
        self.points[valid], self.scores[valid] = points[valid], scores[valid]
        self.known |= valid

    def solve(self, vectors: Floats) -> Floats:
        shares = []
        for step, change, weight in reversed(self.steps):
            shares.append(weight * _dot(step, vectors))
            vectors = vectors - shares[-1][:, None] * change
        for (step, change, weight), share in zip(self.steps, reversed(shares), strict=True):
            vectors = vectors + (share - weight * _dot(change, vectors))[:, None] * step
        return vectors


@dataclass(frozen=True)
class Surface:
    """The rise in deviance, in coordinates where the optimum is the origin and its curvature the identity."""

    likelihood: Likelihood
    solution: Solution

    @cached_property
    def root(self) -> Floats:
        return whitener(self.solution.information)

    @cached_property
    def optimum(self) -> Floats:
        """The estimate in these units, measured from where every coefficient is zero."""
        return np.asarray(linalg.solve_triangular(self.root, self.solution.estimate))

    def limits(self, contrasts: Floats, rise: float) -> tuple[Floats, Floats]:
        """For each row of `contrasts`, the two values at which the profile deviance has risen this much."""
        directions = contrasts @ self.root
        spreads = np.hypot.reduce(directions, axis=1, initial=0)
        directions = np.vstack([-directions, directions]) / np.tile(spreads, 2)[:, None]
        reach = _in_groups(len(directions), lambda group: self._farthest(directions[group], math.sqrt(rise)))
        estimates, (down, up) = contrasts @ self.solution.estimate, reach.reshape(2, -1)
        return estimates - down * spreads, estimates + up * spreads

    def rises(self, constraints: Sequence[Floats]) -> Floats:
        """For each matrix of contrasts, how far the deviance rises when they are all held at zero."""
        held = [linalg.qr((each @ self.root).T, mode="economic")[0] for each in constraints]
        starts = np.array([-basis @ (self.optimum @ basis) for basis in held]).reshape(-1, len(self.root))
        if self.likelihood.family.linear:
            return _dot(starts, starts)
        rises = _in_groups(len(held), lambda group: self._descend(starts[group], held[group])[0])
        for at in np.flatnonzero(np.isnan(rises)):
            rises[at] = self._refit([starts[at], *self._plain_starts(held[at])], held[at])
        if self._may_have_peaks and held:
            rises = np.fmin(rises, self._highest_peaks(starts, held)[0])
        return np.maximum(rises, 0)

    def summit(self) -> Solution:
        """The solution, or a higher peak if there is one to be found."""
        if self._may_have_peaks and self.solution.converged:
            (rise,), (peak,) = self._highest_peaks(
                np.zeros((1, len(self.root))), [np.zeros((len(self.root), 0))]
            )
            if rise < -1e-6:
                return maximise(self.likelihood, self.solution.estimate + self.root @ peak)
        return self.solution

    @property
    def _may_have_peaks(self) -> bool:
        rows, size = self.likelihood.matrix.shape
        small = rows <= MOST_ROWS_PER_COEFFICIENT * size and rows * size <= MOST_CELLS_SEARCHED
        return small and isinstance(self.likelihood, FirthLikelihood)

    def _highest_peaks(self, points: Floats, held: Sequence[Floats]) -> tuple[Floats, Floats]:
        """The lowest rise that other starts lead to, and where, without moving along `held`."""
        multiples, noise = np.transpose(OTHER_STARTS)[:, :, None]
        shakes = noise * np.random.default_rng(0).normal(size=(len(noise), len(self.root)))
        moves = (multiples - 1) * (points + self.optimum)[:, None] + shakes
        starts = [
            point + each - each @ basis @ basis.T
            for point, each, basis in zip(points, moves, held, strict=True)
        ]
        rises, ends = self._descend(np.vstack(starts), [basis for basis in held for _ in OTHER_STARTS])
        best = np.nan_to_num(rises, nan=np.inf).reshape(len(points), -1).argmin(axis=1)
        best += len(OTHER_STARTS) * np.arange(len(points))
        return rises[best], ends[best]

    def _farthest(self, directions: Floats, target: float) -> Floats:
        """How far along each direction the root of the profile deviance reaches the target."""
        reach, ends = self._reach(directions, target, target * directions)
        for at in np.flatnonzero(np.isnan(reach)):
            reach[at] = self._reach_by_refits(directions[at], target)
        pending = np.flatnonzero(np.isfinite(reach) & self._may_have_peaks)
        while len(pending):
            along = directions[pending]
            limits = ends[pending] + (reach[pending] - _dot(along, ends[pending]))[:, None] * along
            rises, peaks = self._highest_peaks(limits, list(along[:, :, None]))
            higher = rises < 0.999 * target**2
            pending = pending[higher]
            further, ends[pending] = self._reach(along[higher], target, peaks[higher])
            moved = further > 1.0001 * reach[pending]
            pending = pending[moved]
            reach[pending] = further[moved]
        return reach

    def _evaluate(self, points: Floats, wanted: Mask) -> tuple[Floats, Floats]:
        rises, scores = np.full(len(points), np.nan), np.zeros(points.shape)
        deviances, raw = self.likelihood.evaluate_many(self.solution.estimate + points[wanted] @ self.root.T)
        rises[wanted], scores[wanted] = deviances - self.solution.deviance, raw @ self.root
        return rises, scores

    @np.errstate(all="ignore")
    def _reach(self, directions: Floats, target: float, points: Floats) -> tuple[Floats, Floats]:
        """Newton's method on the root of the profile deviance, while the other coefficients catch up."""
        paths, reach = _Paths(*directions.shape), np.full(len(directions), np.nan)
        paths.known[:] = True
        for _ in range(MOST_PASSES):
            rises, scores = self._evaluate(points, np.isnan(reach))
            valid = (rises < 9 * target**2) & np.isfinite(scores).all(axis=1)
            paths.advance(points, scores, valid)
            uphill, along = paths.solve(scores), paths.solve(directions)
            slope = -_dot(directions, uphill) / _dot(directions, along)
            catch_up = uphill + slope[:, None] * along
            gain, distance = _dot(scores, catch_up), _dot(directions, points)
            root = np.sqrt(rises - gain)
            move = np.clip((target - root) * root / slope, -distance / 2, distance)
            move = np.where((slope > 0) & np.isfinite(move), move, (rises < target**2) * distance / 4)
            settled = (
                valid & (gain < 1e-5 * target**2) & (np.abs(root - target) < 1e-3 * target) & (slope > 0)
            )
            reach[settled] = (distance + move)[settled]
            if not np.isnan(reach).any():
                break
            onward = points + catch_up + (move / _dot(directions, along))[:, None] * along
            points = np.where(valid[:, None], onward, (points + paths.points) / 2)
        return reach, paths.points

    @np.errstate(all="ignore")
    def _descend(self, points: Floats, held: Sequence[Floats]) -> tuple[Floats, Floats]:
        paths, lowest = _Paths(*points.shape), np.full(len(points), np.nan)
        best = np.full(len(points), np.inf)
        for _ in range(MOST_PASSES):
            rises, scores = self._evaluate(points, np.isnan(lowest))
            scores -= np.array([basis @ (score @ basis) for basis, score in zip(held, scores, strict=True)])
            valid = (rises < best) & np.isfinite(scores).all(axis=1)
            paths.advance(points, scores, valid)
            step = paths.solve(scores)
            gain = _dot(scores, step)
            settled = valid & (gain < 1e-7 * np.abs(rises) + 1e-12 * abs(self.solution.deviance))
            lowest[settled], best[valid] = (rises - gain)[settled], rises[valid]
            if not (np.isnan(lowest) & paths.known).any():
                break
            points = np.where(valid[:, None], points + step, (points + paths.points) / 2)
            points[~paths.known] = np.nan
        return lowest, paths.points

    def _plain_starts(self, held: Floats) -> list[Floats]:
        """The model nearest to a constant mean, which is valid where a bounded link makes others not."""
        if not self.likelihood.matrix[0, 0]:  # so there is no intercept
            return []
        constant = np.zeros(len(self.root))
        constant[0] = np.mean(self.likelihood.matrix @ self.solution.estimate) / self.likelihood.matrix[0, 0]
        point = linalg.solve_triangular(self.root, constant)
        return [point - held @ (point @ held) - self.optimum]

    def _refit(self, starts: Sequence[Floats], held: Floats) -> float:
        """The lowest rise, moving at right angles to `held`. NaN if none is found."""
        free = self.root @ linalg.null_space(held.T)
        fits = (
            maximise(self.likelihood, self.solution.estimate + self.root @ start, free) for start in starts
        )
        return next((each.deviance - self.solution.deviance for each in fits if each.converged), math.nan)

    def _reach_by_refits(self, direction: Floats, target: float) -> float:
        """Bracket the limit, then close in. NaN if the link's range ends before the limit does."""
        contrast = linalg.solve_triangular(self.root, direction, trans="T")
        free, last = self.root @ linalg.null_space(direction[None]), self.solution

        def shortfall(distance: float) -> float:
            """Follow the profile from where it was left, in steps that keep every mean valid."""
            nonlocal last
            for _ in range(MOST_TRIES if distance else 0):
                tangent = solve(last.information, contrast)
                step = tangent * (distance - contrast @ (last.estimate - self.solution.estimate))
                step, share = step / (contrast @ tangent), 1.0
                ceiling = max(last.deviance, self.solution.deviance + target**2) + 100 * target**2
                while (
                    share > 1e-9
                    and not self.likelihood.evaluate(last.estimate + share * step).deviance < ceiling
                ):
                    share /= 2
                found = maximise(self.likelihood, last.estimate + share * step, free)
                if not found.converged:
                    return target
                last, excess = found, math.sqrt(max(found.deviance - self.solution.deviance, 0)) - target
                if share == 1 or (excess > 0 and contrast @ step > 0):
                    return excess
            return target if distance else -target

        near, far = 0.0, target / 2
        for _ in range(MOST_TRIES):
            if shortfall(far) > 0:
                try:
                    found = float(scipy.optimize.brentq(shortfall, near, far, rtol=1e-7))
                except ValueError:  # a refit that converges from one start only
                    break
                return found if abs(shortfall(found)) < 1e-3 * target else math.nan
            near, far = far, 2 * far
        return math.nan


def _in_groups(count: int, work: Callable[[slice], Floats]) -> Floats:
    groups = (slice(start, start + MOST_TOGETHER) for start in range(0, count, MOST_TOGETHER))
    return np.concatenate([np.zeros(0), *map(work, groups)])
