"""`auto`: one sparse factor model, for modules of every size and for tight blocks."""

from biquarry import Miner, hookimpl
from biquarry_plugins.auto.miner import Auto


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Auto]
