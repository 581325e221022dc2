import numpy as np
import pytest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from regression_reference import DATA, KINDS, assert_same, fit_kind

import mvreport as mv

F = sm.families
D = DATA.assign(won=(DATA.ok == "yes") * 1, misses=DATA.k - DATA.hits, share=DATA.hits / DATA.k)
X = sm.add_constant(D[["x", "z"]])


@pytest.mark.parametrize("kind", KINDS)
def test_the_statsmodels_result_is_at_our_solution(kind):
    fit = fit_kind(kind)
    result = fit.statsmodels
    assert list(result.params.index) == list(fit.coefficients.index)
    assert_same(np.c_[result.params, result.bse], fit.coefficients[["estimate", "std_error"]])
    assert_same(result.fittedvalues, fit.fitted)
    assert "x × h: q" in result.summary().as_text()


@pytest.mark.parametrize(
    ("stock", "ours"),
    [
        (lambda: sm.OLS(D.y, X).fit(), ("y", "gaussian", None)),
        (lambda: sm.GLM(D.won, X, F.Binomial()).fit(tol=1e-13), ("ok", "binomial", None)),
        (lambda: sm.GLM(D.won, X, F.Binomial(F.links.Probit())).fit(tol=1e-13), ("ok", "binomial", "probit")),
        (
            lambda: sm.GLM(D.won, X, F.Binomial(F.links.CLogLog())).fit(tol=1e-13),
            ("ok", "binomial", "cloglog"),
        ),
        (lambda: sm.GLM(D["count"], X, F.Poisson()).fit(tol=1e-13), ("count", "poisson", None)),
        (lambda: sm.GLM(D.cost, X, F.Gamma(F.links.Log())).fit(tol=1e-13), ("cost", "gamma", "log")),
    ],
)
def test_our_solver_equals_stock_statsmodels(stock, ours):
    result, fit = stock(), mv.glm(f"{ours[0]} ~ x + z", D, *ours[1:])
    assert_same(fit.coefficients[["estimate", "std_error"]], np.c_[result.params, result.bse])


def test_theta_equals_stock_statsmodels():
    result = sm.NegativeBinomial(D["count"], X).fit(method="bfgs", gtol=1e-8, maxiter=500, disp=0)
    found = mv.glm("count ~ x + z", D, "negative_binomial").statistics
    assert (found.theta, found.log_likelihood) == pytest.approx((1 / result.params["alpha"], result.llf))
    assert found.chi2 == pytest.approx(result.llr, rel=1e-4)


def binomial(formula, **options):
    return smf.glm(formula, D, family=F.Binomial(), **options)


FITS = {
    "formula": (lambda: smf.ols("np.log(y) ~ x * g + I(z**2)", D).fit(), {"se": None}),
    "missing": (lambda: smf.ols("y ~ gappy + C(k)", D.set_index("site")).fit(cov_type="HC3"), {"se": "HC3"}),
    "xor": (lambda: smf.ols("y ~ I(k^2)", D).fit(), {}),
    "other contrasts": (lambda: smf.ols("y ~ C(g, Sum)", D).fit(), {}),
    "clusters": (
        lambda: smf.ols("y ~ x", D).fit(cov_type="cluster", cov_kwds={"groups": D.site}),
        {"cluster": "site"},
    ),
    "HAC": (lambda: smf.ols("y ~ x", D).fit(cov_type="HAC", cov_kwds={"maxlags": 2}), {"se": "HAC"}),
    "WLS": (lambda: smf.wls("y ~ gappy - 1", D, weights=D.z).fit(), {"has_intercept": False}),
    "arrays": (lambda: sm.OLS(D.y.to_numpy(), X.to_numpy()).fit(), {"formula": "y ~ x1 + x2"}),
    "Logit": (lambda: sm.Logit(D.won, X).fit(disp=0), {"link": "logit"}),
    "Probit": (lambda: smf.probit("won ~ x + g", D).fit(disp=0), {"link": "probit"}),
    "Poisson": (lambda: smf.poisson("count ~ x", D, exposure=D.z).fit(disp=0), {"family": "poisson"}),
    "amounts": (lambda: smf.poisson("cost ~ x", D).fit(disp=0, cov_type="HC0"), {"family": "quasi_poisson"}),
    "offset": (lambda: sm.Poisson(D["count"], X, offset=D.k / 9).fit(disp=0), {}),
    "two columns": (lambda: binomial("hits + misses ~ x").fit(), {}),
    "shares": (lambda: binomial("share ~ x", var_weights=D.k).fit(), {}),
    "frequencies": (lambda: binomial("won ~ x", freq_weights=D.k).fit(), {}),
    "quasi": (lambda: sm.GLM(D["count"], X, F.Poisson()).fit(scale="X2"), {"family": "quasi_poisson"}),
    "fixed alpha": (lambda: sm.GLM(D["count"], X, F.NegativeBinomial(alpha=0.3)).fit(tol=1e-13), {}),
}


@pytest.mark.parametrize("name", FITS)
def test_an_imported_model_keeps_its_estimates_and_errors(name):
    make, attributes = FITS[name]
    result = make()
    fit = mv.from_statsmodels(result)
    assert_same(np.sort(fit.coefficients.estimate), np.sort(result.params), 1e-4)
    assert_same(np.sort(fit.coefficients.std_error), np.sort(result.bse), 1e-4)
    assert {each: getattr(fit, each) for each in attributes} == attributes
    assert fit.statsmodels is result
    assert all(hasattr(fit, each) for each in fit.stored_names())


def test_an_imported_formula_keeps_its_variables_and_missing_rows():
    fit, own = (
        mv.from_statsmodels(smf.logit("won ~ gappy * g", D).fit(disp=0)),
        mv.logit("won ~ gappy * g", D),
    )
    assert_same(fit.marginal_effects, own.marginal_effects)
    assert fit.origin == own.origin


@pytest.mark.parametrize(("outcome", "event"), [(D.ok, "no"), (D.won > 0, "False")])
def test_the_event_is_the_one_that_statsmodels_really_modelled(outcome, event):
    result = smf.glm("ok ~ x", D.assign(ok=outcome), family=F.Binomial()).fit()
    fit = mv.from_statsmodels(result)
    assert fit.outcome.event == event
    assert_same(fit.coefficients.estimate, result.params)


def test_hc3_in_a_glm_is_really_hc3():
    fit = mv.from_statsmodels(binomial("won ~ x").fit(cov_type="HC3"))
    assert_same(fit.coefficients, mv.logit("won ~ x", D, se="HC3").coefficients)


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: sm.OLS(D.y, X), r"what \.fit\(\) returns"),
        (lambda: sm.RLM(D.y, X).fit(), "of RLM"),
        (lambda: sm.GLM(D.y, X, F.InverseGaussian(F.links.Log())).fit(), "inverse_gaussian"),
        (lambda: sm.Logit(D.won, X).fit_regularized(alpha=3, disp=0), "not the maximum"),
    ],
)
def test_what_cannot_be_imported(make, message):
    with pytest.raises(mv.MvreportError, match=message):
        mv.from_statsmodels(make())
