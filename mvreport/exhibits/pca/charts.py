"""The figures that are not maps of two components."""

from typing import TYPE_CHECKING, Any

import numpy as np

from mvreport.analysis.pca import PCA
from mvreport.errors import MvreportError
from mvreport.exhibits import style
from mvreport.exhibits.heatmap import MOST_CELLS_ACROSS, heatmap
from mvreport.exhibits.model import Figure
from mvreport.exhibits.pca.marks import Colouring, add_legend, draw_rows
from mvreport.exhibits.pca.row_tables import category
from mvreport.exhibits.pca.tables import correlations_among
from mvreport.exhibits.pca.view import (
    EXHIBITS,
    MOST_VARIABLES,
    Components,
    View,
    largest,
    row_names,
)

if TYPE_CHECKING:
    from matplotlib.figure import Figure as Canvas

MOST_PANELS = 3
FEWEST_NAMED = 5
ALIKE = 0.9
"""The typical correlation of neighbouring columns that marks them as points along one curve."""


def is_series(result: PCA) -> bool:
    """Whether the variables are many and their order means something, as the wavelengths of a spectrum do."""
    loadings = result.decomposition.loadings
    neighbours = np.einsum("ij,ij->i", loadings[1:], loadings[:-1])
    return len(loadings) > MOST_VARIABLES and bool(np.median(neighbours) > ALIKE)


@EXHIBITS.add()
def correlations(result: PCA) -> Figure:
    p, sort = len(result.variables), not is_series(result)
    whole = p <= MOST_CELLS_ACROSS
    view = View.of(result, range(1, result.kept + 1) if whole else None, rotated=None)
    variables = view.variables(p if whole else MOST_VARIABLES, sort)
    if sort:
        # Within a component's variables, those on one side come before those on the other.
        loadings = view.loadings.loc[variables].to_numpy()
        homes = np.abs(loadings).argmax(axis=1)
        variables = variables[np.lexsort((loadings[np.arange(len(homes)), homes] < 0, homes))]
    return heatmap(correlations_among(result, variables), "Correlation", shown=len(variables), sorted=sort)


@EXHIBITS.add()
def scree(result: PCA, *, most: int | None = None) -> Figure:
    most = max(30, result.kept * 3 // 2) if most is None else most
    values = result.decomposition.eigenvalues[:most]
    numbers, kept, elbow = np.arange(1, len(values) + 1), result.kept, result.criteria.elbow
    bend = elbow if elbow is not None and elbow < len(values) else None

    def draw(canvas: "Canvas") -> None:
        axes = canvas.add_subplot(xlabel="Component", ylabel="Eigenvalue")
        size = 6 if len(values) <= 30 else 4 if len(values) <= 80 else 2.5
        axes.plot(numbers, values, color=style.BLUE, linewidth=1.2)
        dots: Any = {"color": style.BLUE, "markersize": size, "clip_on": False, "zorder": 4}
        axes.plot(numbers[:kept], values[:kept], "o", label="Kept", **dots)
        if kept < len(values):
            axes.plot(numbers[kept:], values[kept:], "o", markerfacecolor="white", label="Not kept", **dots)
        noise = result.criteria.noise[:most]
        axes.plot(numbers, noise, "--", color=style.ORANGE, linewidth=1.2, label="Parallel analysis")
        mean = result.criteria.mean_eigenvalue
        axes.axhline(mean, color=style.GREY, linestyle=":", linewidth=1.2, label="Kaiser’s rule")
        if bend is not None:
            ring: Any = {"markerfacecolor": "none", "markersize": 12, "clip_on": False}
            axes.plot(bend + 1, values[bend], "o", color=style.INK, label="Elbow", **ring)
        axes.set_ylim(bottom=0)
        if len(values) <= 20:
            axes.set_xticks(numbers)
        else:
            axes.locator_params(axis="x", integer=True)
        add_legend(axes)

    return Figure(draw, height=3.2, details={"shown": len(values), "elbow": bend})


def _panels(view: View) -> View:
    if len(view.names) > MOST_PANELS:
        raise MvreportError(f"components can name at most {MOST_PANELS} components for this figure.")
    return view


@EXHIBITS.add()
def contributions(result: PCA, *, components: Components = None, most: int = 12) -> Figure:
    view, p = _panels(View.of(result, components, most=2)), len(result.variables)
    shown = min(most, p)

    def draw(canvas: "Canvas") -> None:
        for axes, name in zip(canvas.subplots(1, len(view.names), squeeze=False)[0], view.names, strict=True):
            shares = (100 * result.eigenvectors[name] ** 2).nlargest(shown)
            colours = np.where(result.eigenvectors[name][shares.index] < 0, style.ORANGE, style.BLUE)
            axes.barh(range(shown), shares, height=0.7, color=colours)
            axes.axvline(100 / p, color=style.INK, linestyle=":", linewidth=1)
            width = 36 // len(view.names)
            labels = [style.short(result.origin.label(each), width) for each in shares.index]
            axes.set_yticks(range(shown), labels, size=style.SMALL_FONT_SIZE)
            axes.tick_params(axis="y", length=0)
            axes.locator_params(axis="x", nbins=4)
            axes.set(ylim=(shown - 0.4, -0.6), xlabel=f"% of {style.short(name, width)}")

    return Figure(draw, height=0.8 + 0.22 * shown, details={**view.details, "shown": shown})


@EXHIBITS.add(when=is_series)
def profiles(result: PCA, *, components: Components = None, rotated: bool | None = None) -> Figure:
    if components is None and not result.rotation:
        components = range(1, min(MOST_PANELS, result.decomposition.rank) + 1)
    view = _panels(View.of(result, components, most=MOST_PANELS, rotated=rotated))
    curves, last = view.loadings if view.rotated else result.eigenvectors[view.names], len(view.loadings) - 1
    drawn, named = (np.unique(np.linspace(0, last, count).round().astype(int)) for count in (1000, 5))

    def draw(canvas: "Canvas") -> None:
        axes = canvas.add_subplot(xlabel="Variable", ylabel="Loading" if view.rotated else "Weight")
        axes.axhline(0, color=style.FAINT, linewidth=0.8)
        for curve, title, dashes in zip(curves.to_numpy().T, view.titles, ("-", "--", ":"), strict=False):
            axes.plot(drawn, curve[drawn], dashes, label=f" {title}")
        axes.set_xticks(named, [style.short(result.origin.label(name), 14) for name in curves.index[named]])
        add_legend(axes)

    return Figure(draw, height=3.2, details=view.details)


@EXHIBITS.add(when=lambda result: np.isfinite(result.outlier_limits.t2))
def outliers(result: PCA) -> Figure:
    limits = result.outlier_limits
    has_q, odd = bool(np.isfinite(limits.q)), result.odd_positions
    radius, height = np.sqrt([limits.t2, limits.q if has_q else limits.t2])
    named = odd if len(odd) >= FEWEST_NAMED else largest(limits.excess(result.outliers), FEWEST_NAMED)

    def draw(canvas: "Canvas") -> None:
        from mvreport.exhibits.labelling import label_points

        axes = canvas.add_subplot()
        points = np.sqrt(result.outliers.to_numpy())
        line: Any = {"color": style.GREY, "linestyle": "--", "linewidth": 1}
        within = "Distance from the centre, √T²"
        if has_q:
            axes.set(xlabel=within, ylabel="Distance from the components, √Q")
            axes.axvline(radius, **line)
        else:
            points = np.column_stack([np.arange(1, len(points) + 1), points[:, 0]])
            axes.set(xlabel="Position among the rows analysed", ylabel=within)
            axes.locator_params(axis="x", integer=True)
        axes.axhline(height, **line)
        markers = draw_rows(axes, points, square=False)
        axes.plot(*points[odd].T, "o", color=style.ORANGE, markersize=5, markeredgewidth=0, zorder=4)
        axes.margins(0.08)
        axes.set(xlim=np.maximum(axes.get_xlim(), 0), ylim=np.maximum(axes.get_ylim(), 0))
        across = np.linspace((axes.get_xlim()[0], height), (axes.get_xlim()[1], height), 60)
        up = np.linspace((radius, axes.get_ylim()[0]), (radius, axes.get_ylim()[1]), 40 * has_q)
        names = row_names(result, named)
        label_points(axes, points[named], names, markers=markers, curve=np.vstack([across, up]))

    return Figure(
        draw, height=3.6, details={"q": has_q, "binned": result.decomposition.n > style.MOST_POINTS}
    )


@EXHIBITS.add()
def score_boxes(
    result: PCA, *, group: str | None = None, components: Components = None, rotated: bool | None = None
) -> Figure:
    view, column = _panels(View.of(result, components, most=2, rotated=rotated)), category(result, group)
    colouring, title = Colouring.by(column), result.origin.label(str(column.name))
    entries = colouring.entries

    def draw(canvas: "Canvas") -> None:
        panels = canvas.subplots(1, len(view.names), sharey=True, squeeze=False)[0]
        for axes, name, label in zip(panels, view.names, view.titles, strict=True):
            scores = view.scores[name].to_numpy()
            for place, (code, _) in enumerate(entries):
                colour = style.PALETTE[code]
                axes.bxp(
                    [_box(scores[colouring.codes == code])],
                    [place],
                    widths=0.55,
                    orientation="horizontal",
                    patch_artist=True,
                    manage_ticks=False,
                    boxprops={"facecolor": (colour, 0.25), "edgecolor": colour},
                    medianprops={"color": style.INK},
                    flierprops={"markersize": 3, "markeredgecolor": colour},
                )
            axes.set(xlabel=label, ylim=(len(entries) - 0.5, -0.5))
        panels[0].set_yticks(range(len(entries)), [style.short(level, 20) for _, level in entries])

    return Figure(draw, height=0.9 + 0.5 * len(entries), details={**view.details, "group": title})


def _box(values: Any) -> dict[str, Any]:
    """Tukey's box, without the outlying points that would only print on top of each other."""
    from matplotlib.cbook import boxplot_stats

    box: dict[str, Any] = boxplot_stats(values)[0]
    _, distinct = np.unique(np.round(200 * box["fliers"] / (np.ptp(values) or 1)), return_index=True)
    return {**box, "fliers": box["fliers"][distinct]}
