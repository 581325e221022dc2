"""What the figures of a PCA draw."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from matplotlib.backends.backend_agg import FigureCanvasAgg
from pca_reference import CRIME, DC, TESTS, R, planted
from summaries_reference import IRIS, agree

import mvreport as mv
from mvreport.exhibits.heatmap import heatmap
from mvreport.reporting.figures import Picture

CARS = mv.read(TESTS.parent / "data" / "car_ratings_simulated.csv")
FORTY = planted(300, 40, 4).add_prefix("question ")


def axes_of(canvas):
    FigureCanvasAgg(canvas).draw()
    return canvas.axes[0]


def drawn(result, name, **options):
    return axes_of(mv.show(result, name, **options).to_figure())


def overlaps(texts):
    pairs = combinations([(text.get_text(), text.get_window_extent()) for text in texts], 2)
    return [(one, other) for (one, box), (other, its) in pairs if box.overlaps(its)]


@pytest.mark.parametrize(
    ("data", "name", "count"),
    [
        (CARS, "scores", 10),
        (CARS, "biplot", 16),
        (CARS, "circle", 6),
        (FORTY, "circle", 40),
        (CRIME, "outliers", 5),
    ],
)
def test_every_label_is_shown_inside_the_axes_and_none_collide(data, name, count):
    axes = drawn(mv.pca(data), name)
    texts = [text for text in axes.texts if text.get_visible()]
    assert len(texts) == count
    assert overlaps(texts) == []
    assert all(axes.bbox.count_contains(text.get_window_extent().corners()) == 4 for text in texts)


def test_many_variables_are_dots_so_that_no_name_crosses_an_arrow():
    axes = drawn(mv.pca(FORTY), "circle")
    assert not any(hasattr(each, "U") for each in axes.collections)
    assert 40 in [len(line.get_xdata()) for line in axes.lines]


def test_a_spectrum_is_drawn_as_curves_in_its_own_order():
    result = mv.pca(np.random.default_rng(0).normal(size=(40, 90)).cumsum(axis=1))
    agree(drawn(result, "profiles").lines[2].get_ydata(), result.eigenvectors["PC2"])
    assert drawn(result, "correlations").get_yticklabels()[0].get_text() == result.variables[0]
    with pytest.raises(mv.MvreportError):
        mv.show(mv.pca(planted(40, 90, 3)), "profiles")


def test_any_pair_is_drawn_on_equal_axes():
    axes = drawn(mv.pca(CRIME), "scores", components=(4, 1))
    (points,) = (line for line in axes.lines if len(line.get_xdata()) == 51)
    agree(points.get_xydata(), mv.pca(CRIME, components=4).scores[["PC4", "PC1"]])
    assert (axes.get_xlabel(), axes.get_ylabel()) == ("PC4 (6.7%)", "PC1 (58.0%)")
    across, up = np.diff(axes.transData.transform([(0, 0), (1, 1)]), axis=0)[0]
    assert across == pytest.approx(up, rel=0.01)


def test_biplot_arrows_are_proportional_to_the_weights():
    result = mv.pca(CRIME)
    (arrows,) = (each for each in drawn(result, "biplot").collections if hasattr(each, "U"))
    tips = np.column_stack([np.sort(arrows.U), np.sort(arrows.V)])
    stretch = tips / np.sort(result.eigenvectors[["PC1", "PC2"]], axis=0)
    agree(stretch, np.full((7, 2), stretch[0, 0]))


def test_an_ellipse_is_hotellings_region_for_the_mean():
    outline = drawn(mv.pca(IRIS, group="species"), "scores").patches[0].get_xy()
    agree(np.ptp(outline, axis=0), R["species"]["setosa_ellipse_size"], rtol=2e-3)  # a polygon of 60 sides


def test_a_supplementary_row_is_drawn_and_named():
    result = mv.pca(CRIME, supplementary_rows=DC)
    axes = drawn(result, "scores")
    (diamond,) = (line for line in axes.lines if line.get_label() == "supplementary")
    agree(diamond.get_xydata(), result.supplementary_scores)
    assert DC in [text.get_text() for text in axes.texts]


def test_dense_scores_are_binned():
    axes = drawn(mv.pca(planted(5000, 4, 2)), "scores")
    assert len(axes.images) == 1
    assert max(len(line.get_xdata()) for line in axes.lines) <= 10


@pytest.mark.parametrize(
    ("names", "angle"),
    [(list(CARS.columns[1:]), 0), (["Body mass index", "Blood pressure"] * 3, 0), (list(FORTY.columns), 90)],
)
def test_heatmap_names_are_level_where_they_fit(names, angle):
    axes = axes_of(Picture(heatmap(pd.DataFrame(np.eye(len(names)), names, names), "r")).canvas())
    labels = axes.get_xticklabels()
    assert [label.get_text().replace("\n", " ") for label in labels] == names
    assert {label.get_rotation() for label in labels} == {angle}
    assert overlaps(labels) == []


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("scores", {"components": (1, 9)}, "from 1 to 7"),
        ("circle", {"components": (1, 2, 3)}, "must be a pair"),
        ("scores", {"rotated": True}, "not rotated"),
        ("score_boxes", {}, "Name a category"),
        ("loadings", {"most": 0}, "whole number from 1"),
    ],
)
def test_bad_options_are_refused(name, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.show(mv.pca(CRIME), name, **options)
