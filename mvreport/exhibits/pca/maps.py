"""Variables and rows in the plane of two components."""

from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats
from mvreport.analysis.pca import PCA
from mvreport.errors import require_choice
from mvreport.exhibits import style
from mvreport.exhibits.model import Figure
from mvreport.exhibits.pca.marks import Colouring, add_legend, draw_ellipses, draw_rows
from mvreport.exhibits.pca.view import (
    EXHIBITS,
    MOST_VARIABLES,
    STRONG,
    Components,
    View,
    label_texts,
    largest,
    row_names,
    rows_are_named,
)

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure as Canvas

MOST_LABELS = 10
"""How many rows or variables are named when there are too many to name them all."""
MOST_ARROWS = 14


def _has_plane(result: PCA) -> bool:
    return result.decomposition.rank > 1


@EXHIBITS.add(when=_has_plane)
def circle(
    result: PCA, *, components: Components = (1, 2), rotated: bool | None = None, most: int | None = None
) -> Figure:
    view = View.plane(result, components, rotated)
    if most is None:
        most = MOST_VARIABLES if len(view.loadings) <= MOST_VARIABLES else MOST_ARROWS
    tips = _leading_variables(view, most)
    # With correlated axes, correlations and pattern loadings do not belong on one map.
    extra = result.correlate_supplementary(view.scores).dropna().head(0 if view.oblique else MOST_LABELS)
    crowded, both = len(tips) > MOST_ARROWS, pd.concat([tips, extra])
    longest = max(np.hypot(*each.to_numpy().T).max() for each in (view.loadings, both))
    magnified = bool(longest < STRONG)

    def draw(canvas: "Canvas") -> None:
        from mvreport.exhibits.labelling import label_points

        axes = _plane(canvas, view)
        angles = np.linspace(0, 2 * np.pi, 0 if view.oblique or magnified else 121)
        ring = np.column_stack([np.cos(angles), np.sin(angles)])
        axes.plot(*ring.T, color=style.GREY, linewidth=0.7)
        if len(tips) < len(view.loadings):
            draw_rows(axes, view.loadings.to_numpy(), palette=[style.SKY])
        if crowded:  # so many shafts would leave no room for the names
            draw_rows(axes, tips.to_numpy())
        else:
            _arrows(axes, tips.to_numpy(), style.BLUE)
        _arrows(axes, extra.to_numpy(), style.ORANGE)
        reach, across = longest if magnified else max(1.0, longest), 1.25 if crowded else 1.5
        axes.set_aspect("equal", adjustable="box")
        axes.set(xlim=np.multiply((-1, 1), across * reach), ylim=(-1.15 * reach, 1.15 * reach))
        if not magnified:
            axes.set(xticks=np.linspace(-1, 1, 5), yticks=np.linspace(-1, 1, 5))
        label_points(
            axes,
            both.to_numpy(),
            [result.origin.label(name) for name in both.index],
            colours=[style.INK] * len(tips) + [style.ORANGE] * len(extra),
            arrows=(extra if crowded else both).to_numpy(),
            curve=ring,
            size=_label_size(len(both)),
        )

    details = {
        **view.details,
        "shown": len(tips),
        "supplementary": len(extra),
        "magnified": magnified,
        "dots": crowded,
    }
    return Figure(draw, height=5.4 if crowded else 4.6, details=details)


@EXHIBITS.add(when=_has_plane)
def scores(
    result: PCA,
    *,
    components: Components = (1, 2),
    rotated: bool | None = None,
    group: str | None = None,
    labels: int | None = None,
    ellipses: str | None = None,
) -> Figure:
    """`labels` is how many rows to name. `ellipses` are for each group's "mean", its "rows", or "none"."""
    view = View.plane(result, components, rotated)
    if ellipses is None:
        ellipses = "mean" if result.decomposition.n <= style.MOST_POINTS else "rows"
    require_choice("ellipses", ellipses, ("mean", "rows", "none"))
    return _row_map(view, group, labels, ellipses, view.loadings.head(0), name_all_up_to=35)


@EXHIBITS.add(when=_has_plane)
def biplot(
    result: PCA,
    *,
    components: Components = (1, 2),
    rotated: bool | None = None,
    group: str | None = None,
    labels: int | None = None,
    most: int = MOST_ARROWS,
) -> Figure:
    view = View.plane(result, components, rotated)
    tips = _leading_variables(view, most)
    if not view.rotated:
        # Scores times weights give back the data; times loadings, they would overstate the first axis.
        tips = result.eigenvectors.loc[tips.index, view.names]
    return _row_map(view, group, labels, "none", tips, name_all_up_to=20)


def _row_map(
    view: View, group: str | None, labels: int | None, ellipses: str, tips: pd.DataFrame, name_all_up_to: int
) -> Figure:
    result, n = view.result, view.result.decomposition.n
    group = result.group if group is None else group
    column = None if group is None else result.column(group)
    title = None if column is None else result.origin.label(str(column.name))
    if labels is None:
        every = n <= (name_all_up_to if rows_are_named(result) else 20)
        roomy = rows_are_named(result) and tips.empty and n <= 100
        labels = n if every else 2 * MOST_LABELS if roomy else MOST_LABELS // 2
    labels = min(labels, n, 100)
    extra = result.supplementary_values

    def draw(canvas: "Canvas") -> None:
        from mvreport.exhibits.labelling import label_points

        axes, points = _plane(canvas, view), view.scores.to_numpy()
        colouring = None if column is None else Colouring.by(column)
        markers = draw_rows(axes, points, colouring)
        if colouring and ellipses != "none":
            draw_ellipses(axes, points, colouring, result.level, ellipses == "mean")
        named = view.outermost(labels)
        if not len(markers):
            axes.plot(*points[named].T, "o", color=style.INK, markersize=2.5)
        apart = view.project(extra.to_numpy())
        if len(apart):
            hollow: Any = {"color": style.INK, "markerfacecolor": "none", "markersize": 5, "zorder": 4}
            axes.plot(*apart[: style.MOST_POINTS].T, "D", label="supplementary", **hollow)
        arrows = tips.to_numpy()
        if len(arrows):
            reach = np.array([np.abs(each).max() for each in points.T])
            room = np.maximum(0.8 * reach, 0.55 * reach.max())
            arrows = arrows * np.min(room / (np.abs(arrows).max(axis=0) + 1e-9))
        arrow_colour = style.ORANGE if colouring is None and len(markers) else style.INK
        _arrows(axes, arrows, arrow_colour)
        axes.margins(0.12)
        axes.set_aspect("equal", adjustable="datalim")
        add_legend(axes, title)
        names = [*map(result.origin.label, tips.index), *label_texts(extra.index[:MOST_LABELS])]
        names += row_names(result, named)
        row_colour = style.GREY if len(arrows) else style.INK
        label_points(
            axes,
            np.vstack([arrows, apart[:MOST_LABELS], points[named]]),
            names,
            colours=[arrow_colour] * len(arrows) + [row_colour] * (len(names) - len(arrows)),
            markers=markers,
            arrows=arrows,
            size=_label_size(len(names)),
        )

    tallness = 1.0 if view.rotated else np.sqrt(view.shares.iloc[1] / view.shares.iloc[0])
    height = float(np.clip(5.4 * tallness + 0.5, 4.6 if labels > 25 else 3.4, 4.8))
    details = {
        **view.details,
        "group": title,
        "ellipses": ellipses if title else "none",
        "binned": n > style.MOST_POINTS,
        "named": labels,
        "shown": len(tips),
        "supplementary": len(extra),
    }
    return Figure(draw, height=height + 0.4 * bool(title), details=details)


def _leading_variables(view: View, most: int) -> pd.DataFrame:
    """The loadings of each component's strongest variables, longest first."""
    tips = view.loadings.loc[view.variables(most, sort=False)]
    return tips.iloc[largest((tips**2).sum(axis=1).to_numpy().round(10), most)]


def _plane(canvas: "Canvas", view: View) -> "Axes":
    axes = canvas.add_subplot(xlabel=view.titles[0], ylabel=view.titles[1])
    axes.axhline(0, color=style.FAINT, linewidth=0.8, zorder=0)
    axes.axvline(0, color=style.FAINT, linewidth=0.8, zorder=0)
    return axes


def _arrows(axes: "Axes", tips: Floats, colour: str) -> None:
    if len(tips):
        origins = np.zeros(len(tips))
        look: Any = {"width": 0.003, "headwidth": 5, "headlength": 6, "headaxislength": 5.5, "zorder": 4}
        axes.quiver(origins, origins, *tips.T, angles="xy", scale_units="xy", scale=1, color=colour, **look)
        axes.update_datalim(tips)


def _label_size(count: int) -> float:
    return style.SMALL_FONT_SIZE if count <= 25 else 7.5
