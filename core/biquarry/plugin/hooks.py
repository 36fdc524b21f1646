"""The pluggy hooks. They only announce classes; the classes do the work."""

from typing import Protocol

import pluggy

from biquarry.plugin.interfaces import (
    Analysis,
    Discretizer,
    Evaluator,
    Miner,
    Reader,
    Source,
    Transform,
)

PROJECT = "biquarry"
hookspec = pluggy.HookspecMarker(PROJECT)
hookimpl = pluggy.HookimplMarker(PROJECT)
"""Marks a function of a plugin module, such as `biquarry_miners`, that returns plugin classes."""


class Hooks(Protocol):
    """A plugin module defines any of these as functions, marked with `hookimpl`."""

    @hookspec
    def biquarry_miners(self) -> list[type[Miner]]:
        """The module's miners."""

    @hookspec
    def biquarry_discretizers(self) -> list[type[Discretizer]]:
        """The module's discretizers."""

    @hookspec
    def biquarry_evaluators(self) -> list[type[Evaluator]]:
        """The module's evaluators."""

    @hookspec
    def biquarry_transforms(self) -> list[type[Transform]]:
        """The module's steps of preparation."""

    @hookspec
    def biquarry_analyses(self) -> list[type[Analysis]]:
        """The module's analyses."""

    @hookspec
    def biquarry_sources(self) -> list[type[Source]]:
        """The module's sources of data."""

    @hookspec
    def biquarry_readers(self) -> list[type[Reader]]:
        """The module's readers of matrix files."""
