"""A model fitted in statsmodels → the same model as an mvreport result."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from mvreport.analysis.columns import Floats, Mask
from mvreport.analysis.regression.fit import Imported
from mvreport.analysis.regression.functions import fit_model
from mvreport.analysis.regression.language.coding import design_columns
from mvreport.analysis.regression.language.syntax import spelt
from mvreport.analysis.regression.model import Model, prepare
from mvreport.analysis.regression.result import Regression
from mvreport.analysis.regression.settings import ROBUST_TYPES, Settings
from mvreport.analysis.regression.solving.design import is_spanned, regressed
from mvreport.analysis.regression.solving.family import LINK_CLASSES, Family
from mvreport.analysis.result import Origin
from mvreport.errors import MvreportError, checked_call, listed
from mvreport.reading import as_frame

_MODELS = {
    "OLS": ("gaussian", "identity"),
    "WLS": ("gaussian", "identity"),
    "Logit": ("binomial", "logit"),
    "Probit": ("binomial", "probit"),
    "Poisson": ("poisson", "log"),
}
_LEVEL_COLUMN = re.compile(r"(.+?)\[(?:T\.)?(.*)\]", re.DOTALL)
FURTHEST = 0.01
"""How many standard errors statsmodels' estimates may lie from the maximum of the likelihood."""


@checked_call
def from_statsmodels(result: Any, *, level: float = 0.95, ci: str | None = None) -> Regression:
    """Report a fitted OLS, WLS, GLM, Logit, Probit or Poisson model, with its own type of covariance."""
    family = _family_of(result)
    theirs = result.model
    table = _Table(theirs)
    left, options = _outcome(theirs, family, table)
    if np.any(getattr(theirs, "exposure", None)):
        options["exposure"] = table.add("exposure", np.exp(theirs.exposure))
    offset = getattr(theirs, "offset", None)
    tail = f" + offset({spelt(table.add('offset', offset))})" if np.any(offset) else ""
    errors, foreign = _errors(result, family, table)
    settings = Settings(family.name, family.link, level, ci, firth=False, **options, **errors)
    model = _as_written(theirs, table, settings, left, tail) or _by_columns(
        theirs, table, settings, left, tail
    )
    fit = fit_model(replace(model, origin=table.origin(model)), settings, family, Imported(result, foreign))

    to_whitened = np.linalg.solve(fit.root, regressed(theirs.exog[fit.rows.used], fit.design.matrix))
    gap = to_whitened @ np.asarray(result.params) - fit.surface.optimum
    if not fit.exact_fit and not np.abs(gap).max() < FURTHEST * math.sqrt(fit.dispersion):
        raise MvreportError(
            "These estimates are not the maximum of the likelihood: the fit is penalised, constrained or "
            "not converged. Fit the model with mvreport's lm or glm."
        )
    # For anything but least squares, statsmodels computes HC0 whichever type is asked for.
    if settings.se not in (None, "HC0") and not family.linear:
        return fit
    spread = to_whitened @ np.asarray(result.cov_params()) @ to_whitened.T
    return replace(fit, source=Imported(result, foreign, spread))


def _family_of(result: Any) -> Family:
    model = getattr(result, "model", None)
    kind = type(model).__name__
    if kind not in (*_MODELS, "GLM") or not hasattr(result, "cov_type"):
        given = f"{type(result).__name__} of {kind}" if model is not None else type(result).__name__
        raise MvreportError(
            f"from_statsmodels takes what .fit() returns for {listed([*_MODELS, 'GLM'])}, not {given}."
        )
    if result.model.exog is None:
        raise MvreportError("This result no longer holds its data. Do not call remove_data() on it.")
    if kind in _MODELS:
        name, link = _MODELS[kind]
    else:
        family = result.model.family
        name = re.sub("(?<=.)(?=[A-Z])", "_", type(family).__name__).lower()
        link = type(family.link).__name__.lower().replace("_", "")
        link = {each.lower(): ours for ours, each in LINK_CLASSES.items()}.get(link, link)
    # Amounts under robust errors, as in a gravity model of trade, rest on the quasi-likelihood too.
    amounts = result.cov_type != "nonrobust" and (result.model.endog % 1).any()
    if name == "poisson" and (amounts or result.scale != 1):
        name = "quasi_poisson"
    return Family(name, link, 1 / family.alpha if name == "negative_binomial" else math.inf)


class _Table:
    """The rows that statsmodels used, to which its arrays are added as columns."""

    def __init__(self, model: Any) -> None:
        given = getattr(model.data, "frame", None)
        self.whole, self.frame = None, pd.DataFrame(index=model.data.row_labels)
        if isinstance(given, pd.DataFrame | dict) and model.data.row_labels is not None:
            self.whole = as_frame(given)
            self.frame = self.whole[self._kept(model, self.whole)].copy()
        if len(self.frame) != len(model.endog):
            self.frame = pd.DataFrame(index=range(len(model.endog)))

    @staticmethod
    def _kept(model: Any, whole: pd.DataFrame) -> Mask:
        if whole.index.is_unique:
            return np.asarray(whole.index.isin(model.data.row_labels))
        return ~np.isin(np.arange(len(whole)), getattr(model.data, "missing_row_idx", []))

    def add(self, name: object, values: Any) -> str:
        """The name of the column that holds these values, which is new unless one has them already."""
        name, values = str(name), np.asarray(values)
        while name in self.frame and not np.array_equal(self.frame[name], values):
            name += "_"
        self.frame[name] = values
        return name

    def origin(self, model: Model) -> Origin:
        if self.whole is None:
            return model.origin
        used = self.whole.columns.intersection([*model.outcome.columns, *model.rows.columns])
        missing = self.whole[used].isna().sum()
        return Origin.of(self.whole, len(model.rows.y), missing[missing > 0].to_dict())


def _outcome(model: Any, family: Family, table: _Table) -> tuple[str, dict[str, Any]]:
    """The left side of a formula, and the options that go with it."""
    y, names = model.endog, model.endog_names
    weights: dict[str, Any] = {
        "frequency_weights": getattr(model, "freq_weights", 1),
        "precision_weights": getattr(model, "var_weights", getattr(model, "weights", 1)),
    }
    if type(model).__name__ == "OLS":
        weights = {}
    options: dict[str, Any] = {}
    trials = np.asarray(getattr(model, "n_trials", 1))
    name, paired = (names, False) if isinstance(names, str) else (names[0], True)
    binary = np.isin(y, (0, 1)).all()
    if family.name == "binomial" and not binary and not paired:
        trials, name = np.asarray(weights.pop("precision_weights")), f"{name} (events)"
        if not np.allclose(y * trials, np.round(y * trials)):
            raise MvreportError("A binomial outcome of shares needs the numbers of trials as var_weights.")
    levels = [_LEVEL_COLUMN.fullmatch(each) for each in names] if paired else []
    if family.name == "binomial" and ((trials != 1).any() or not binary):
        y, options["trials"] = np.round(y * trials), table.add("trials", trials)
    elif levels and levels[0] and levels[1]:
        # Given two labels, statsmodels models the first of them.
        name, options["event"] = levels[0][1], levels[0][2]
        y = np.where(y == 1, levels[0][2], levels[1][2])
        table.frame[name] = y
    for role, values in weights.items():
        if np.any(np.asarray(values) != 1):
            options[role] = table.add(role.replace("_", " "), values)
    return spelt(table.add(name, y)), options


def _errors(result: Any, family: Family, table: _Table) -> tuple[dict[str, Any], str | None]:
    """The options for a type of covariance that mvreport has, else that type's name."""
    kind, groups = result.cov_type, result.cov_kwds.get("groups")
    if kind.upper() in ROBUST_TYPES:
        return {"se": kind.upper()}, None
    if kind == "cluster" and np.ndim(groups) == 1:
        own = [name for name in table.frame if np.array_equal(table.frame[name], groups)]
        return {"cluster": table.add(own[0] if own else "cluster", groups)}, None
    if kind == "nonrobust":
        return {}, None if family.estimates_dispersion or result.scale == 1 else "scaled"
    return {}, "two-way cluster" if kind == "cluster" else kind


def _as_written(theirs: Any, table: _Table, settings: Settings, left: str, tail: str) -> Model | None:
    """The model of statsmodels' own formula, if that means the same here. It keeps variables and terms."""
    formula = getattr(theirs, "formula", None)
    if not isinstance(formula, str) or "~" not in formula:
        return None
    own_left, right = formula.split("~", 1)
    frame = table.frame.copy()
    for name in frame.select_dtypes(["object", "string"]):
        if str(name) in right:  # statsmodels sorts capitals first, which can change the reference level
            frame[name] = frame[name].astype("category")
    for side in (own_left.strip(), left):
        with suppress(MvreportError):
            model = prepare(f"{side} ~ {right.strip()}{tail}", frame, settings)
            if _reproduces(model, theirs.endog, theirs.exog):
                return model
    return None


def _reproduces(model: Model, endog: Floats, exog: Floats) -> bool:
    rows = model.rows
    if len(rows.y) + rows.weightless != len(endog) or not np.allclose(rows.y, endog[rows.used], 1e-12, 0):
        return False
    ours, exog = design_columns(model.terms, model.intercept, rows.columns, len(rows.y)), exog[rows.used]
    return is_spanned(exog, ours) and is_spanned(ours, exog)


def _by_columns(theirs: Any, table: _Table, settings: Settings, left: str, tail: str) -> Model:
    ones = (theirs.exog == 1).all(axis=0)
    names = [
        spelt(table.add(name, column))
        for name, column, constant in zip(theirs.exog_names, theirs.exog.T, ones, strict=True)
        if not constant
    ]
    right = " + ".join(names if ones.any() else ["0", *names]) or "1"
    return prepare(f"{left} ~ {right}{tail}", table.frame, settings)
