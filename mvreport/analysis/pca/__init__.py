"""Principal component analysis."""

from mvreport.analysis.pca.fit import pca
from mvreport.analysis.pca.result import PCA

__all__ = ["PCA", "pca"]
