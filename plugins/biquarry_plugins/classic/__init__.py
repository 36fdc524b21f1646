"""Established methods, and the controls that every comparison needs."""

from biquarry import Miner, hookimpl
from biquarry_plugins.classic.bimax import Bimax
from biquarry_plugins.classic.random_sets import RandomSets


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Bimax, RandomSets]
