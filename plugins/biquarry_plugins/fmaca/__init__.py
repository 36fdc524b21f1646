"""FMACA: fuzzy gene clusters, association patterns and rules (Wu, Chan and Wong 2011)."""

from biquarry import Discretizer, Miner, Source, hookimpl
from biquarry_plugins.fmaca.miner import Fmaca
from biquarry_plugins.fmaca.ocdd import Ocdd
from biquarry_plugins.fmaca.synthetic import Synthetic


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Fmaca]


@hookimpl
def biquarry_discretizers() -> list[type[Discretizer]]:
    return [Ocdd]


@hookimpl
def biquarry_sources() -> list[type[Source]]:
    return [Synthetic]
