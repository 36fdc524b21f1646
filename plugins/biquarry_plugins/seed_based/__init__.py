"""Seed-based additive biclustering."""

from biquarry import Miner, hookimpl
from biquarry_plugins.seed_based.miner import SeedBased


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [SeedBased]
