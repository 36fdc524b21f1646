"""Range-support patterns: RAP and ET-bicluster."""

from biquarry import Miner, hookimpl
from biquarry_plugins.range.miners import EtBicluster, Rap


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [EtBicluster, Rap]
