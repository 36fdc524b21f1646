"""Orthogonal axes of support vector machines (Komura et al. 2005)."""

from biquarry import Miner, hookimpl
from biquarry_plugins.svm_axes.miner import SvmAxes


@hookimpl
def biquarry_miners() -> list[type[Miner]]:
    return [SvmAxes]
