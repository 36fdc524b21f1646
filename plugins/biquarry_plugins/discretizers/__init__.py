"""Discretizers. Any of them works with any miner that takes levels."""

from biquarry import Discretizer, hookimpl
from biquarry_plugins.discretizers.bins import EqualFrequency, EqualWidth, KMeans
from biquarry_plugins.discretizers.overlapping import Gap, Shared
from biquarry_plugins.discretizers.signed import Qualitative, Trend
from biquarry_plugins.discretizers.tails import Threshold, ZScore


@hookimpl
def biquarry_discretizers() -> list[type[Discretizer]]:
    return [Threshold, ZScore, EqualWidth, EqualFrequency, KMeans, Gap, Shared, Qualitative, Trend]
