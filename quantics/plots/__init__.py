"""Plots. Each function returns its Matplotlib Figure, draws on `ax=` if given, and needs no screen."""

from quantics.plots.canvas import save
from quantics.plots.factors import loadings, sources
from quantics.plots.fits import error_by_terms, fit_history
from quantics.plots.heatmap import rank_map
from quantics.plots.overview import fit_overview
from quantics.plots.regions import real_rank_regions

__all__ = [
    "error_by_terms",
    "fit_history",
    "fit_overview",
    "loadings",
    "rank_map",
    "real_rank_regions",
    "save",
    "sources",
]


def __dir__() -> list[str]:
    return list(__all__)
