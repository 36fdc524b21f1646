"""`auto`: other miners' candidates, refined under several models and scored on one scale."""

from biquarry import Miner, hookimpl
from biquarry_plugins.auto.miner import Auto


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Auto]
