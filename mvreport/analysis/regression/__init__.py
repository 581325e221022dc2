"""Linear and generalised linear models."""

from mvreport.analysis.regression.functions import glm, lm, logit
from mvreport.analysis.regression.importing import from_statsmodels
from mvreport.analysis.regression.result import Regression

__all__ = ["Regression", "from_statsmodels", "glm", "lm", "logit"]
