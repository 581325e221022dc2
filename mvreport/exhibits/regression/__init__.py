"""The tables, figures and equations of a regression. docs/regression-reports.md lists them."""

from mvreport.exhibits.regression import checks, curves, diagnostics, equations, estimates, forest, summaries
from mvreport.exhibits.regression.facts import Facts as facts
from mvreport.exhibits.regression.naming import EXHIBITS

__all__ = [
    "EXHIBITS",
    "checks",
    "curves",
    "diagnostics",
    "equations",
    "estimates",
    "facts",
    "forest",
    "summaries",
]
