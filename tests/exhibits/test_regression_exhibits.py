"""The cells of the tables and the artists of the figures."""

import itertools
import re

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf
from regression_data import note, simulated
from scipy.special import expit, logit

import mvreport as mv
from mvreport.exhibits.catalog import catalog_of
from mvreport.exhibits.regression import EXHIBITS
from mvreport.exhibits.regression.digits import ratio_texts
from mvreport.reading import annotate
from mvreport.reporting.figures import Picture

D = simulated().assign(e=lambda table: (table.won == "yes") * 1)


def made(fit, name, **options):
    return catalog_of(fit).make(fit, name, **options)


def cells(table):
    return [[getattr(cell, "text", cell) for cell in row.cells] for row in table.rows]


def drawn(fit, name, **options):
    return Picture(made(fit, name, **options)).canvas()


def test_odds_ratios_have_reference_rows_and_steps():
    odds = np.exp(smf.logit("e ~ x + C(g, Treatment('b'))", D).fit(disp=0).params)
    table = made(mv.logit("won ~ x + g", D, reference={"g": "b"}), "odds_ratios")
    assert [row[:2] for row in cells(table)] == [
        ["x", f"{odds.x:.3f}"],
        ["per 10", f"{odds.x**10:.3f}"],
        ["g"],
        ["b", "reference"],
        ["a", f"{odds.iloc[1]:.3f}"],
        ["c", f"{odds.iloc[2]:.3f}"],
    ]


@pytest.mark.parametrize(
    ("family", "link", "offered"),
    [
        ("binomial", "logit", {"odds_ratios"}),
        ("binomial", "probit", set()),
        ("poisson", "log", {"rate_ratios"}),
    ],
)
def test_ratios_are_offered_only_under_their_own_name(family, link, offered):
    assert {name for name in EXHIBITS.names(mv.glm("e ~ x", D, family, link)) if "ratios" in name} == offered


def test_the_journal_table_sets_each_predictor_alone_beside_the_model():
    alone, together = (smf.ols(formula, D).fit().params.b for formula in ("y ~ b", "y ~ b + x"))
    row = cells(made(mv.lm("y ~ b + x", D), "unadjusted", decimals=4))[0]
    assert [float(row[at].replace("−", "-")) for at in (1, 4)] == pytest.approx([alone, together], abs=5e-5)


def test_a_coefficient_is_named_with_its_unit():
    table = D.copy()
    annotate(table, "units", {"x": "fathoms", "z": "kg"})
    assert [row[0] for row in cells(made(mv.lm("y ~ x + log(z)", table), "coefficients"))] == [
        "Intercept",
        "x (fathoms)",
        "log(z)",
    ]


def test_marginal_effects_are_in_percentage_points_per_step():
    slope = smf.logit("e ~ x", D).fit(disp=0).get_margeff().margeff[0]
    assert cells(made(mv.logit("won ~ x", D), "marginal_effects"))[0][:2] == [
        "x, per 10",
        f"{1000 * slope:.1f}",
    ]


def test_the_confusion_table_counts_every_repeat_of_a_row():
    table = smf.logit("e ~ x", D.loc[D.index.repeat(D.tries)]).fit(disp=0).pred_table(0.4)
    found = made(mv.logit("won ~ x", D, frequency_weights="tries"), "confusion", threshold=0.4)
    assert found.data.to_numpy().tolist() == table.T[::-1, ::-1].tolist()


def test_a_rare_event_is_cut_at_its_own_share():
    assert "at least 0.0500, the overall share" in note(
        mv.logit("I(y > cut) ~ x", D.assign(cut=D.y.quantile(0.95))), "confusion"
    )


def test_a_true_zero_of_an_exact_fit_is_written_as_zero():
    assert cells(made(mv.lm("I(1 + 0.3 * x) ~ x + z", D), "coefficients"))[2] == ["z", "0"]


def test_equations():
    table = pd.DataFrame({"x": [0, 1, 2, 3], "g": list("abba")}).assign(
        y=lambda d: 1 - 2 * d.x + 3 * (d.g == "b")
    )
    assert made(mv.lm("y ~ x + g", table), "equation", decimals=1).terms == [
        r"\text{predicted }\text{y} = 1.0",
        r"- 2.0\,\text{x}",
        r"+ 3.0\,[\text{g} = \text{b}]",
    ]
    assert made(mv.glm("count ~ 0 + x", D, "poisson", exposure="z"), "model").terms == [
        r"\log\,\mu = \beta_{1}\,\text{x}",
        r"+ \log(\text{z})",
    ]


def test_the_forest_plot_draws_only_overall_associations():
    reference = smf.logit("e ~ x + b * z", D).fit(disp=0)
    (axes,) = drawn(mv.logit("won ~ x + b * z", D, ci="wald"), "forest").axes
    assert [label.get_text() for label in axes.get_yticklabels()] == ["x, per 10"]
    assert axes.collections[0].get_segments()[0][:, 0] == pytest.approx(
        10 * reference.conf_int().loc["x"].to_numpy()
    )
    assert np.exp(axes.get_xticks()) == pytest.approx(
        [float(each.get_text()) for each in axes.get_xticklabels()]
    )


def test_curves_are_split_by_the_partner_in_an_interaction():
    reference = smf.logit("e ~ x * g", D).fit(disp=0)
    (axes,) = drawn(mv.logit("won ~ g * x", D), "effects").axes
    curves = [line for line in axes.lines if line.get_linestyle() == "-"]
    assert [text.get_text() for text in axes.get_legend().get_texts()] == list("abc")
    for level, curve in zip("abc", curves, strict=True):
        expected = reference.predict(pd.DataFrame({"x": curve.get_xdata(), "g": level}))
        assert curve.get_ydata() == pytest.approx(expected.to_numpy(), abs=1e-7)
    assert sum(len(line.get_xdata()) for line in axes.lines if line not in curves) == len(D)


def test_rates_are_drawn_over_observed_rates():
    (axes,) = drawn(mv.glm("count ~ g", D, "poisson", exposure="z"), "effects").axes
    points, rates = axes.lines
    totals = D.groupby("g")[["count", "z"]].sum()
    assert points.get_ydata() == pytest.approx((D["count"] / D.z).to_numpy())
    assert rates.get_ydata() == pytest.approx((totals["count"] / totals.z).to_numpy())


def test_points_are_partial_residuals_where_raw_data_would_slope_against_the_line():
    table = D.assign(z=D.x + D.z).assign(y=lambda d: d.y + 3 * d.z - 2 * d.x)
    reference = smf.ols("y ~ x + z", table).fit()
    assert reference.params.x < 0 < table.y.corr(table.x)
    fit = mv.lm("y ~ x + z", table)
    expected = reference.resid + reference.predict(table.assign(z=table.z.mean()))
    assert drawn(fit, "effects", variable="x").axes[0].lines[0].get_ydata() == pytest.approx(
        expected.to_numpy()
    )
    assert "adjusted for the other predictors" in note(fit, "effects")


def test_the_points_of_one_predictor_are_the_data():
    fit = mv.lm("y ~ log(z)", D)
    assert drawn(fit, "effects").axes[0].lines[0].get_ydata().tolist() == D.y.tolist()
    assert "adjusted" not in note(fit, "effects")


def test_shares_lie_as_far_from_the_curve_in_log_odds_as_from_their_fitted_values():
    reference = smf.logit("e ~ tries + x", D).fit(disp=0)
    groups = D.assign(fitted=reference.predict()).groupby("tries")[["e", "fitted"]].mean()
    curve = reference.predict(pd.DataFrame({"tries": groups.index, "x": D.x.mean()})).to_numpy()
    (axes,) = drawn(mv.logit("won ~ tries + x", D), "effects", variable="tries").axes
    expected = expit(logit(curve) + logit(groups.e) - logit(groups.fitted)).to_numpy()
    assert np.array(axes.collections[0].get_offsets())[:, 1] == pytest.approx(expected, abs=1e-5)


def test_rows_go_with_the_nearest_line_of_a_number_that_splits_the_panel():
    (axes,) = drawn(mv.lm("y ~ x * z", D), "effects", variable="x").axes
    quartiles = np.quantile(D.z, [0.25, 0.5, 0.75], method="inverted_cdf")
    nearest = np.abs(D.z.to_numpy()[:, None] - quartiles).argmin(axis=1)
    assert [len(line.get_xdata()) for line in axes.lines[::2]] == np.bincount(nearest).tolist()


@pytest.mark.parametrize(
    ("ratios", "written"),
    [
        ((0.98384, 0.96991, 0.99649), ["0.984", "0.970", "0.996"]),
        ((0.999827, 0.999706, 0.999929), ["0.99983", "0.99971", "0.99993"]),
        ((1.087, 1.000066, 1.184), ["1.087", "1.000066", "1.184"]),
        ((0.00695, 0.0001234, 4.7342), ["0.00695", "0.000123", "4.734"]),
    ],
)
def test_a_ratio_and_its_limits_share_their_decimals_and_never_round_to_one(ratios, written):
    assert ratio_texts(np.log(ratios)) == written


def test_every_check_has_advice_whether_or_not_it_fails():
    for fit in (
        mv.lm("y ~ x", D),
        mv.logit("hits ~ x", D, trials="tries"),
        mv.glm("count ~ x", D, "poisson"),
    ):
        table = made(fit, "advice").data
        assert list(table.index) == list(fit.checks.index)
        assert table.advice.str.endswith(".").all()
    assert "negative binomial" in table.advice["overdispersion"]


def test_residuals_are_standardised():
    expected = smf.ols("y ~ x", D).fit().get_influence().resid_studentized_internal
    left, right = drawn(mv.lm("y ~ x", D), "residuals").axes
    assert left.lines[0].get_ydata() == pytest.approx(expected)
    assert right.lines[0].get_ydata() == pytest.approx(np.sort(expected))


@pytest.mark.parametrize("name", ["forest", "effects", "residuals"])
def test_labels_neither_overlap_nor_leave_the_figure(name):
    long = "How satisfied were you with the service at your last visit, on the whole"
    table = D.assign(y=D.y * 1e6, x=D.x * 1e5, site=[f"{long} {at % 12}" for at in D.index], g=long + D.g)
    canvas = drawn(mv.lm(f"`{long}` ~ x + site + day + g * z", table.rename(columns={"y": long})), name)
    canvas.draw_without_rendering()
    inside = canvas.get_tightbbox()
    assert canvas.bbox_inches.padded(0.02).contains(*inside.min)
    assert canvas.bbox_inches.padded(0.02).contains(*inside.max)
    for axes in canvas.axes:
        low, high = axes.get_xlim()
        level = [
            each
            for each in axes.get_xticklabels()
            if low <= each.get_position()[0] <= high and not each.get_rotation()
        ]
        boxes = [each.get_window_extent() for each in level]
        assert not any(one.overlaps(other) for one, other in itertools.pairwise(boxes))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("effects", {"variable": "xx"}, "xx"),
        ("effects", {"variable": "x", "by": "x"}, "other than"),
        ("effects", {"at": "g"}, "at must"),
        ("coefficients", {"most": 0}, "most"),
        ("confusion", {"threshold": 2}, "threshold"),
    ],
)
def test_bad_options_are_refused(name, options, message):
    with pytest.raises(mv.MvreportError, match=message):
        made(mv.logit("won ~ x + g", D), name, **options)


def test_the_manual_names_every_exhibit(root):
    fits = [
        mv.logit("won ~ x + g", D),
        mv.glm("e ~ x", D, link="cloglog"),
        mv.glm("z ~ x", D, "gamma", "log"),
    ]
    results = [*fits, mv.glm("count ~ x", D, "poisson"), mv.compare(mv.logit("won ~ x", D), fits[0])]
    named = set(re.findall(r"`(\w+)`", (root / "docs/regression-reports.md").read_text("utf-8")))
    assert {name for result in results for name in catalog_of(result).names(result)} <= named
