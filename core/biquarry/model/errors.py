"""The errors that biquarry raises, and helpers for writing their messages."""

from collections.abc import Iterable
from difflib import get_close_matches
from itertools import islice


class InputError(ValueError):
    """The user's data or options cannot be used. The message names the cause and the remedy.

    Examples
    --------
    >>> try:
    ...     bq.read("absent.tsv")
    ... except bq.InputError as error:
    ...     print(error)
    There is no file ...absent.tsv.
    """


class NotApplicable(InputError):
    """A plugin cannot work on this data, such as one that needs labels where there are none.

    Examples
    --------
    >>> try:
    ...     bq.Dataset(np.ones((1, 1)), ["TP53"], ["wt"]).labels
    ... except bq.NotApplicable as error:
    ...     print(error)
    The data have no labels...
    """


class PluginError(RuntimeError):
    """A plugin failed or broke its contract. The message names the plugin.

    Examples
    --------
    >>> class Broken(bq.Miner):
    ...     name = "broken"
    ...     def mine(self, data, run):
    ...         return 1 / 0
    >>> try:
    ...     bq.mine(bq.Dataset(np.eye(2), ["a", "b"], ["x", "y"]), Broken(), transform="none")
    ... except bq.PluginError as error:
    ...     print("broken" in str(error))
    True
    """


def examples(items: Iterable[object], most: int = 5) -> str:
    """Quote the first few items for an error message.

    Parameters
    ----------
    items : iterable
        The items, such as gene ids.
    most : int, default 5
        How many to show.

    Returns
    -------
    str
        The items separated by commas, followed by "and more" if some are left out.

    Examples
    --------
    >>> print(bq.examples(["TP53", "MYC", "EGFR"], most=2))
    'TP53', 'MYC' and more
    """
    first = [repr(str(item)) for item in islice(items, most + 1)]
    return ", ".join(first[:most]) + (" and more" if len(first) > most else "")


def suggestion(name: str, known: Iterable[str]) -> str:
    """Suggest what an unknown name was meant to be, for an error message.

    Parameters
    ----------
    name : str
        The name that the user gave.
    known : iterable of str
        The valid names.

    Returns
    -------
    str
        A sentence with the nearest valid name, or with the choices if none is near.

    Examples
    --------
    >>> print(bq.suggestion("bacth", ["batch", "sex"]))
    Did you mean 'batch'?
    >>> print(bq.suggestion("tumour", ["batch", "sex"]))
    Choose from 'batch', 'sex'.
    """
    choices = list(known)
    if nearest := get_close_matches(name.lower(), choices, n=1):
        return f"Did you mean {nearest[0]!r}?"
    return f"Choose from {examples(choices, 30)}." if choices else "There are none."
