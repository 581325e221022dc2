"""The tables and figures of a principal component analysis."""

from mvreport.exhibits.pca import charts, maps, row_tables, tables
from mvreport.exhibits.pca.facts import facts
from mvreport.exhibits.pca.view import EXHIBITS

__all__ = ["EXHIBITS", "charts", "facts", "maps", "row_tables", "tables"]
