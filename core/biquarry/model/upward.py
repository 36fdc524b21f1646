"""The one import that leads from a lower layer of the core to a higher one."""

from types import ModuleType


def methods() -> ModuleType:
    """The module that does the work of convenience methods, such as `Result.save`.

    Those methods belong to the lowest layers, but need files, the registry or a miner.
    """
    from biquarry import methods

    return methods
