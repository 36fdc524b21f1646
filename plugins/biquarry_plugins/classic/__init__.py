"""Established methods, and the controls that every comparison needs."""

from biquarry import Miner, hookimpl
from biquarry_plugins.classic.random_sets import RandomSets


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [RandomSets]
