"""Statistical reports from a data file: R's numbers, plain sentences, checked in CI."""

from importlib import import_module
from typing import TYPE_CHECKING

from mvreport.errors import MvreportError

__version__ = "0.1.0"

# Loaded on first use, so that `mvreport --help` imports no pandas and a PCA no statsmodels.
_HOMES = {
    "read": "reading",
    "lm": "analysis.regression",
    "logit": "analysis.regression",
    "glm": "analysis.regression",
    "compare": "analysis.comparison",
    "from_statsmodels": "analysis.regression",
    "pca": "analysis.pca",
    "pcr": "analysis.pcr",
    "pca_classify": "analysis.pca_classify",
    "scale": "analysis.scale",
    "confusion": "analysis.confusion",
    "describe": "analysis.describe",
    "correlation": "analysis.correlation",
    "report": "reporting.report",
    "show": "reporting.report",
    "build": "reporting.writeups.build",
    "check": "reporting.writeups.check",
}

__all__ = [
    "MvreportError",
    "build",
    "check",
    "compare",
    "confusion",
    "correlation",
    "describe",
    "from_statsmodels",
    "glm",
    "lm",
    "logit",
    "pca",
    "pca_classify",
    "pcr",
    "read",
    "report",
    "scale",
    "show",
]

if TYPE_CHECKING:
    from mvreport.analysis.comparison import compare
    from mvreport.analysis.confusion import confusion
    from mvreport.analysis.correlation import correlation
    from mvreport.analysis.describe import describe
    from mvreport.analysis.pca import pca
    from mvreport.analysis.pca_classify import pca_classify
    from mvreport.analysis.pcr import pcr
    from mvreport.analysis.regression import from_statsmodels, glm, lm, logit
    from mvreport.analysis.scale import scale
    from mvreport.reading import read
    from mvreport.reporting.report import report, show
    from mvreport.reporting.writeups.build import build
    from mvreport.reporting.writeups.check import check
else:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module 'mvreport' has no attribute {name!r}")
        return getattr(import_module(f"mvreport.{_HOMES[name]}"), name)

    def __dir__() -> list[str]:
        return __all__
