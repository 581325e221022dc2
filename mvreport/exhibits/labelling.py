"""Labels for points, placed so that they do not collide. It needs matplotlib: import it while drawing."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.text import Text

from mvreport.analysis.columns import Floats
from mvreport.exhibits import style

# In points.
REACHES = (4.0, 9.0, 15.0, 23.0, 33.0, 45.0, 60.0, 80.0)
LEADER_FROM = 8.0
MARKER_RADIUS = 3.0
# What a position costs, on the scale of points of distance.
COVERED_MARKER, COVERED_LINE, CROSSED_LABEL, AMBIGUOUS, INWARD = 30.0, 12.0, 40.0, 12.0, 4.0
FONT_ALLOWANCE = 1.04
"""The reader's browser may set the text in a slightly wider font."""

_ANGLES = np.tile(np.linspace(0, 2 * np.pi, 16, endpoint=False), len(REACHES))
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
_REACH = np.repeat(REACHES, 16)


def label_points(
    axes: Axes,
    points: Floats,
    labels: Sequence[object],
    *,
    colours: str | Sequence[str] = style.INK,
    markers: Floats | None = None,
    arrows: Floats | None = None,
    curve: Floats | None = None,
    size: float = style.SMALL_FONT_SIZE,
) -> list[Text]:
    """Label points (rows of x, y) inside the axes, the most important first. Call it once for each Axes.

    Labels keep off other `markers`, `arrows` from the origin to these tips and a `curve`, where they can.
    One that had to move gets a leader line, and one for which there is no room is left out.
    """
    colours = [colours] * len(labels) if isinstance(colours, str) else colours
    texts = [
        axes.text(x, y, style.short(label, 24), size=size, color=colour, ha="center", va="center")
        for (x, y), label, colour in zip(points, labels, colours, strict=True)
    ]
    for text in texts:
        text.set(in_layout=False, zorder=6)
    markers, arrows, curve = (np.empty((0, 2)) if each is None else each for each in (markers, arrows, curve))
    shafts = np.multiply.outer(np.linspace(0.05, 1, 20), arrows).reshape(-1, 2)
    if texts:
        axes.add_artist(
            _Placer(axes, texts, points, np.vstack([points, markers]), np.vstack([shafts, curve]))
        )
    return texts


class _Placer(Artist):
    """Moves the labels just before they are drawn, when the layout has fixed the size of the axes."""

    zorder = -100

    def __init__(self, axes: Axes, texts: list[Text], points: Floats, markers: Floats, lines: Floats) -> None:
        super().__init__()
        self.set_in_layout(False)
        self._host, self._texts, self._points = axes, texts, points
        self._markers, self._lines = markers, lines
        self._leaders = LineCollection([], colors=style.GREY, linewidths=0.5, zorder=2)
        self._placed_for: Any = None
        axes.add_collection(self._leaders, autolim=False)

    def draw(self, renderer: Any) -> None:
        unit, to_screen = renderer.points_to_pixels(1.0), self._host.transData
        frame = self._host.bbox.get_points() / unit
        state = np.round([*frame, *(to_screen.transform(self._points) / unit)], 1)
        if np.array_equal(state, self._placed_for):
            return
        self._placed_for = state
        for text in self._texts:
            text.set_visible(True)
        sizes = np.array([text.get_window_extent(renderer).size for text in self._texts]) / unit
        points, markers, lines, origin = (
            to_screen.transform(each) / unit
            for each in (self._points, self._markers, self._lines, np.zeros((1, 2)))
        )
        halves = sizes / 2 * (FONT_ALLOWANCE, 1) + (1.5, 0.5)
        centres, ends = place(points, halves, frame, markers, lines, origin[0])
        to_data = to_screen.inverted().transform
        for text, centre in zip(self._texts, centres, strict=True):
            text.set_visible(bool(np.isfinite(centre[0])))
            if text.get_visible():
                text.set_position(tuple(to_data(centre * unit)))
        far = np.hypot(*(ends - points).T) > LEADER_FROM
        self._leaders.set_segments([to_data(line * unit) for line in np.stack([points, ends], axis=1)[far]])


def place(
    points: Floats, halves: Floats, frame: Floats, markers: Floats, lines: Floats, origin: Floats
) -> tuple[Floats, Floats]:
    """Centres for boxes of these half sizes (NaN where there is no room), and their leaders' ends.

    Each takes the cheapest free position around its point, then chooses again knowing where the rest went.
    """
    ends = points[:, None] + _REACH[:, None] * _DIRECTIONS
    # Pushing the box out along a square keeps the leader's end on its edge.
    centres = ends + halves[:, None] * (_DIRECTIONS / np.abs(_DIRECTIONS).max(axis=1, keepdims=True))
    costs = np.empty(centres.shape[:2])
    for at, (point, half, options) in enumerate(zip(points, halves, centres, strict=True)):
        others = markers[(np.abs(markers - point) < 2 * half + REACHES[-1] + LEADER_FROM).all(axis=1)]
        others = others[(others != point).any(axis=1)]
        outward = (point - origin) / max(np.hypot(*(point - origin)), 1e-9)
        costs[at] = (
            _REACH
            + INWARD * (1 - _DIRECTIONS @ outward) / 2
            + COVERED_MARKER * np.sqrt(_covers(options, half + MARKER_RADIUS / 2, others).sum(axis=1))
            + COVERED_LINE * np.sqrt(_covers(options, half + 1, lines).sum(axis=1))
            + AMBIGUOUS * (_covers(options, half + REACHES[0], others).any(axis=1) & (_REACH < LEADER_FROM))
        )
        costs[at, ((options - half < frame[0]) | (options + half > frame[1])).any(axis=1)] = np.inf

    along = np.linspace(0.15, 0.95, 8)[:, None, None]
    boxes, tips = np.full(points.shape, np.nan), np.full(points.shape, np.nan)
    for at in [*range(len(points))] * 3:
        boxes[at] = tips[at] = np.nan
        own_leaders = (points[at] + along * (ends[at] - points[at])).reshape(-1, 2)
        crossed = _covers(own_leaders, halves, boxes).reshape(len(along), -1, len(points)).any(axis=0)
        leaders = (points + along * (tips - points))[:, np.hypot(*(tips - points).T) > LEADER_FROM]
        covering = _covers(centres[at], halves[at], leaders.reshape(-1, 2)).any(axis=1)
        total = costs[at] + CROSSED_LABEL * (crossed.sum(axis=1) + covering)
        total[_covers(centres[at], halves[at] + halves, boxes).any(axis=1)] = np.inf
        best = np.argmin(total.round(3))
        if np.isfinite(total[best]):
            boxes[at], tips[at] = centres[at, best], ends[at, best]
    return boxes, tips


def _covers(centres: Floats, half: Floats, points: Floats) -> Any:
    """For each centre (rows) and point (columns), whether they are within this half size of each other."""
    across = np.abs(centres[:, :1] - points[:, 0]) < half[..., 0]
    return across & (np.abs(centres[:, 1:] - points[:, 1]) < half[..., 1])
