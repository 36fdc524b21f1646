"""Miners of formal concepts: Bimax, one lattice for a matrix, and one lattice for each sample."""

from biquarry import Miner, hookimpl
from biquarry_plugins.fca.bimax import Bimax
from biquarry_plugins.fca.compare import FcaCompare
from biquarry_plugins.fca.lattice import Fca


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Bimax, Fca, FcaCompare]
