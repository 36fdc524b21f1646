"""Established methods, and the controls that every comparison needs."""

from biquarry import Miner, hookimpl
from biquarry_plugins.classic.bimax import Bimax
from biquarry_plugins.classic.cheng_church import ChengChurch
from biquarry_plugins.classic.controls import Ica, KMeans, Spectral
from biquarry_plugins.classic.e_ccc import ECcc
from biquarry_plugins.classic.genes_at_work import GenesAtWork
from biquarry_plugins.classic.isa import Isa
from biquarry_plugins.classic.las import Las
from biquarry_plugins.classic.order_preserving import OrderPreserving
from biquarry_plugins.classic.pcluster import PCluster
from biquarry_plugins.classic.plaid import Plaid
from biquarry_plugins.classic.qubic import Qubic
from biquarry_plugins.classic.random_sets import RandomSets


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [
        Bimax,
        ChengChurch,
        ECcc,
        GenesAtWork,
        Isa,
        Las,
        OrderPreserving,
        PCluster,
        Plaid,
        Qubic,
        Ica,
        KMeans,
        Spectral,
        RandomSets,
    ]
