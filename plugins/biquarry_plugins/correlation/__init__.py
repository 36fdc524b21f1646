"""All-against-all distances and correlations, in tiles (Wang et al. 2014)."""

from biquarry import Analysis, hookimpl
from biquarry_plugins.correlation.analysis import Correlation


@hookimpl
def biquarry_analyses() -> list[type[Analysis]]:
    return [Correlation]
