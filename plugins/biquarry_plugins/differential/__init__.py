"""Methods that test each gene with a linear model: differential expression and two miners on it."""

from biquarry import Analysis, Miner, hookimpl
from biquarry_plugins.differential.analysis import Differential
from biquarry_plugins.differential.contrasts.miner import Contrasts
from biquarry_plugins.differential.signature.miner import Signature


@hookimpl
def biquarry_analyses() -> list[type[Analysis]]:
    return [Differential]


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [Contrasts, Signature]
