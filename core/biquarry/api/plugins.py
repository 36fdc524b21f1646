"""Plugins by name."""

from typing import Any

from biquarry.model.errors import InputError
from biquarry.plugin.interfaces import Discretizer, Evaluator, Miner, Source
from biquarry.plugin.registry import Kind, registry


def miner(name: str, /, **params: Any) -> Miner:
    """The registered miner of this name, with checked parameters."""
    return registry().create(Miner, name, params)


def discretizer(name: str, /, **params: Any) -> Discretizer:
    """The registered discretizer of this name, with checked parameters."""
    return registry().create(Discretizer, name, params)


def evaluator(name: str, /, **params: Any) -> Evaluator:
    """The registered evaluator of this name, with checked parameters."""
    return registry().create(Evaluator, name, params)


def source(name: str, /, **params: Any) -> Source:
    """The registered source of this name, with checked parameters."""
    return registry().create(Source, name, params)


def as_plugin(kind: type[Kind], given: object) -> Kind:
    """A plugin, given itself or by name."""
    if isinstance(given, str):
        return registry().create(kind, given, {})
    if not isinstance(given, kind):
        raise InputError(f"Expected a name or an instance of {kind.__name__}, not {given!r}.")
    return given
