"""Miners made of other people's programs and results, with no Python to write."""

from biquarry import Miner, hookimpl
from biquarry_plugins.adapters.command import Command
from biquarry_plugins.adapters.estimator import Estimator
from biquarry_plugins.adapters.external import External


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Command, Estimator, External]
