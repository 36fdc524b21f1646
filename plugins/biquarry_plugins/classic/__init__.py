"""Established methods, and the controls that every comparison needs."""

from biquarry import Miner, hookimpl
from biquarry_plugins.classic.cheng_church.miner import ChengChurch
from biquarry_plugins.classic.controls.ica import Ica
from biquarry_plugins.classic.controls.kmeans import KMeans
from biquarry_plugins.classic.controls.nmf import Nmf
from biquarry_plugins.classic.controls.spectral import Spectral
from biquarry_plugins.classic.e_ccc.miner import ECcc
from biquarry_plugins.classic.genes_at_work.miner import GenesAtWork
from biquarry_plugins.classic.isa.miner import Isa
from biquarry_plugins.classic.las.miner import Las
from biquarry_plugins.classic.order_preserving.miner import OrderPreserving
from biquarry_plugins.classic.pcluster.miner import PCluster
from biquarry_plugins.classic.plaid.miner import Plaid
from biquarry_plugins.classic.qubic.miner import Qubic
from biquarry_plugins.classic.random_sets.miner import RandomSets


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [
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
        Nmf,
        Spectral,
        RandomSets,
    ]
