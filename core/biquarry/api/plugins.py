"""Plugins by name."""

from typing import Any

from biquarry.model.errors import InputError
from biquarry.plugin.base import Plugin
from biquarry.plugin.interfaces import Analysis, Discretizer, Evaluator, Miner, Source, Transform
from biquarry.plugin.registry import registry


def miner(name: str, /, **params: Any) -> Miner:
    """The registered miner of this name.

    Parameters
    ----------
    name : str
        One that `biquarry list` shows.
    **params
        Its parameters, which are checked at once.

    Returns
    -------
    Miner

    Examples
    --------
    >>> bq.miner("rap", alpha=0.3).alpha
    0.3
    """
    return registry().create(Miner, name, params)


def analysis(name: str, /, **params: Any) -> Analysis:
    """The registered analysis of this name.

    Parameters
    ----------
    name : str
        One that `biquarry list` shows.
    **params
        Its parameters, which are checked at once.

    Returns
    -------
    Analysis

    Examples
    --------
    >>> bq.analysis("unheard-of")
    Traceback (most recent call last):
    biquarry.model.errors.InputError: There is no analysis 'unheard-of'...
    """
    return registry().create(Analysis, name, params)


def transform(name: str, /, **params: Any) -> Transform:
    """The registered transform of this name.

    Parameters
    ----------
    name : str
        One that `biquarry list` shows.
    **params
        Its parameters, which are checked at once.

    Returns
    -------
    Transform

    Examples
    --------
    >>> bq.transform("top-genes", count=500).count
    500
    """
    return registry().create(Transform, name, params)


def discretizer(name: str, /, **params: Any) -> Discretizer:
    """The registered discretizer of this name.

    Parameters
    ----------
    name : str
        One that `biquarry list` shows.
    **params
        Its parameters, which are checked at once.

    Returns
    -------
    Discretizer

    Examples
    --------
    >>> bq.discretizer("zscore", cut=2).cut
    2.0
    """
    return registry().create(Discretizer, name, params)


def evaluator(name: str, /, **params: Any) -> Evaluator:
    """The registered evaluator of this name.

    Parameters
    ----------
    name : str
        One that `biquarry list` shows.
    **params
        Its parameters, which are checked at once.

    Returns
    -------
    Evaluator

    Examples
    --------
    >>> bq.evaluator("prediction", folds=3).folds
    3
    """
    return registry().create(Evaluator, name, params)


def source(name: str, /, **params: Any) -> Source:
    """The registered source of this name.

    Parameters
    ----------
    name : str
        One that `biquarry list` shows.
    **params
        Its parameters, which are checked at once.

    Returns
    -------
    Source

    Examples
    --------
    >>> bq.source("planted", noise=0.5).noise
    0.5
    """
    return registry().create(Source, name, params)


def as_plugin[Kind: Plugin](kind: type[Kind], given: object) -> Kind:
    """A plugin, given itself or by name."""
    if isinstance(given, str):
        return registry().create(kind, given, {})
    if not isinstance(given, kind):
        raise InputError(f"Expected a name or an instance of {kind.__name__}, not {given!r}.")
    return given
