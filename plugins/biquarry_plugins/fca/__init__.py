"""Formal concept analysis: one lattice for a matrix, or one for each sample and their distances."""

from biquarry import Miner, hookimpl
from biquarry_plugins.fca.compare import FcaCompare
from biquarry_plugins.fca.lattice import Fca


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Fca, FcaCompare]
