"""The analyses' commands and options. Each option is the Python keyword of the same name."""

import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Analysis:
    summary: str
    options: tuple[str, ...]
    formulas: int | str = 0
    """How many formulas follow the data file, as argparse counts them."""
    required: tuple[str, ...] = ()
    saves: tuple[str, str] | None = None
    """The option that saves a table of the rows as CSV, and what that table holds."""


def count_share_or_rule(text: str) -> int | float | str:
    for kind in (int, float):
        try:
            return kind(text)
        except ValueError:
            continue
    return text


def _one(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return {"metavar": metavar, "help": help, **more}


def _several(metavar: str, help: str, **more: Any) -> dict[str, Any]:
    return _one(metavar, help, nargs="+", action="extend", **more)


READING = {
    "sheet": _one("NAME", "sheet of a workbook, by name or number from 1"),
    "sep": _one("SIGN", "field separator: one character, tab or space"),
    "decimal": _one("MARK", "decimal mark: a point or a comma"),
    "encoding": _one("NAME", "text encoding, such as cp1251"),
    "na": _several("TEXT", "cells that mean missing, instead of NA, n/a and the like"),
    "dates": _one("ORDER", "order of a date such as 03/04/2026: dmy, mdy or ymd"),
    "skip": _one("N", "number of lines above the column names", type=int),
    "drop_lines": _several("N", "lines to leave out, such as units or totals; -1 is the last", type=int),
    "keep_lines": _several("N", "lines that are data although they look like units or totals", type=int),
    "types": _several("COLUMN=TYPE", "read a column as number, date, category or caseless"),
}


def with_flags(message: str) -> str:
    """A message that names reading options as the command spells them."""
    return re.sub(
        rf"(?<=option )({'|'.join(READING)})\b", lambda name: f"--{name[0].replace('_', '-')}", message
    )


SWITCH = {"switch": True}
COLUMN_LISTS = ("columns", "supplementary_columns", "means", "medians", "counts")
OPTIONS = {
    "family": _one("NAME", "binomial, poisson, quasi_poisson, negative_binomial or gamma"),
    "link": _one("NAME", "link function, such as probit, cloglog or log"),
    "level": _one("SHARE", "confidence level (default: 0.95)", type=float),
    "ci": _one("KIND", "intervals: profile (the default) or wald"),
    "event": _one("VALUE", "the outcome's value that counts as the event"),
    "reference": _several("COLUMN=LEVEL", "a category's reference level"),
    "se": _one("KIND", "robust standard errors: HC0, HC1, HC2 or HC3"),
    "cluster": _one("COLUMN", "cluster the standard errors by this column"),
    "trials": _one("COLUMN", "the number of trials behind each count of events"),
    "exposure": _one("COLUMN", "the time or population behind each count"),
    "frequency_weights": _one("COLUMN", "how many times each row occurred"),
    "precision_weights": _one("COLUMN", "weights inversely proportional to each row's variance"),
    "firth": {**SWITCH, "help": "Firth's penalised likelihood (default: only under separation)"},
    "common_rows": {**SWITCH, "help": "fit every model on the rows that are complete for all of them"},
    "seed": _one("N", "seed of the random draws (default: 0)", type=int),
    "columns": _several("COLUMN", "the columns to use"),
    "scale": {**SWITCH, "help": "standardise the variables first"},
    "components": _one(
        "N", "components to keep: a count, a share of variance or a rule", type=count_share_or_rule
    ),
    "threshold": _one("SHARE", "share of variance for the variance rule (default: 0.8)", type=float),
    "rotation": _one("NAME", "varimax or promax"),
    "names": _several("NAME", "your own names, in order"),
    "labels": _one("COLUMN", "the column that names the rows"),
    "group": _one("COLUMN", "a category that colours the score plot"),
    "supplementary_columns": _several("COLUMN", "variables to project without shaping the axes"),
    "supplementary_rows": _several("LABEL", "rows to project without shaping the axes"),
    "actual": _one("COLUMN", "the true classes"),
    "predicted": _one("COLUMN", "the predicted classes"),
    "positive": _one("VALUE", "the class that sensitivity refers to"),
    "by": _one("COLUMN", "compare the groups of this column, as a paper's Table 1 does"),
    "means": _several("COLUMN", "with --by, columns to give as mean and SD"),
    "medians": _several("COLUMN", "with --by, columns to give as median and quartiles"),
    "counts": _several("COLUMN", "with --by, columns to treat as categories"),
    "label": _one("COLUMN", "known classes, used only to name the two sides and score them"),
    "quantile": _one("SHARE", "where the scores are cut (default: 0.5)", type=float),
    "folds": _one("N", "folds for --components cv", type=int),
    "correlation.method": _one("NAME", "pearson (the default) or spearman"),
    "scale.method": _one("NAME", "standard (the default), centred_range, range or magnitude"),
    "pca_classify.method": _one("NAME", "first (the default), weighted or pridit"),
}

_MODEL = ("level", "reference", "se", "cluster", "frequency_weights", "precision_weights", "seed")
_BINARY = ("ci", "event", "trials", "firth")
_GLM = ("family", "link", *_BINARY, "exposure", *_MODEL)
COMPARISON = ("names", "common_rows")
_PCA = ("columns", "scale", "components", "threshold", "rotation", "names", "labels", "group")
ANALYSES = {
    "lm": Analysis("linear regression", ("event", *_MODEL), formulas=1),
    "logit": Analysis("logistic regression", (*_BINARY, *_MODEL), formulas=1),
    "glm": Analysis("generalised linear model", _GLM, formulas=1, required=("family",)),
    "compare": Analysis(
        "models side by side (linear, unless --family is given)", (*_GLM, *COMPARISON), formulas="+"
    ),
    "pca": Analysis(
        "principal component analysis",
        (*_PCA, "supplementary_columns", "supplementary_rows", "level", "seed"),
        saves=("scores", "each row's scores"),
    ),
    "pcr": Analysis(
        "regression on principal components",
        ("components", "scale", "names", "folds", "se", "level", "seed"),
        formulas=1,
    ),
    "pca_classify": Analysis(
        "split the rows in two by their component scores",
        ("columns", "label", "method", "components", "scale", "quantile", "positive", "level"),
        saves=("table", "each row's score and class"),
    ),
    "confusion": Analysis(
        "a classifier's confusion matrix and statistics", ("actual", "predicted", "positive", "level")
    ),
    "describe": Analysis("a summary of each column", ("columns", "by", "means", "medians", "counts", "seed")),
    "correlation": Analysis("correlations of the numeric columns", ("columns", "method", "level")),
    "scale": Analysis(
        "numeric columns on a common scale", ("columns", "method"), saves=("table", "the scaled table")
    ),
}
