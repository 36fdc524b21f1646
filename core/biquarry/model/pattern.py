"""One pattern: what every miner returns."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np


@dataclass(frozen=True, init=False)
class Pattern:
    """A set of genes and a set of conditions, with scores.

    Parameters
    ----------
    genes, conditions : iterable of str
        The ids. A Python set is sorted, and anything else keeps its order.
    scores : mapping of str to float, optional
        Numbers that describe the whole pattern.
    notes : mapping of str to str, optional
        Text that describes the whole pattern.
    gene_columns : mapping of str to iterable, optional
        Columns with one value for each gene, such as `sign`.
    condition_columns : mapping of str to iterable, optional
        Columns with one value for each condition, such as `level`.
    errors : iterable of (str, str), optional
        The (gene, condition) entries that do not fit the pattern, but are tolerated.

    Examples
    --------
    >>> bq.Pattern(["TP53", "MYC"], ["ko"], {"score": 2.5}, gene_columns={"sign": [1, -1]})
    Pattern(2 genes x 1 conditions, score=2.5)
    """

    genes: list[str]
    conditions: list[str]
    scores: dict[str, float]
    notes: dict[str, str]
    gene_columns: dict[str, list[Any]]
    condition_columns: dict[str, list[Any]]
    errors: frozenset[tuple[str, str]]

    def __init__(
        self,
        genes: Iterable[str],
        conditions: Iterable[str],
        scores: Mapping[str, float] | None = None,
        notes: Mapping[str, str] | None = None,
        gene_columns: Mapping[str, Iterable[Any]] | None = None,
        condition_columns: Mapping[str, Iterable[Any]] | None = None,
        errors: Iterable[tuple[str, str]] = (),
    ) -> None:
        genes, conditions = _ids(genes, "genes"), _ids(conditions, "conditions")
        vars(self).update(
            genes=genes,
            conditions=conditions,
            scores={name: float(score) for name, score in (scores or {}).items()},
            notes={name: str(note) for name, note in (notes or {}).items()},
            gene_columns=_columns(gene_columns or {}, len(genes)),
            condition_columns=_columns(condition_columns or {}, len(conditions)),
            errors=frozenset((gene, condition) for gene, condition in errors),
        )

    def __repr__(self) -> str:
        scores = "".join(f", {name}={score:.4g}" for name, score in self.scores.items())
        return f"Pattern({len(self.genes)} genes x {len(self.conditions)} conditions{scores})"


def _ids(ids: Iterable[str], what: str) -> list[str]:
    if isinstance(ids, str):
        raise TypeError(f"A pattern's {what} are a list of ids, not the one string {ids!r}.")
    # A set has no order of its own, and results must not depend on string hashing.
    return sorted(ids) if isinstance(ids, set | frozenset) else _plain(ids)


def _plain(values: Iterable[Any]) -> list[Any]:
    return [value.item() if isinstance(value, np.generic) else value for value in values]


def _columns(columns: Mapping[str, Iterable[Any]], length: int) -> dict[str, list[Any]]:
    lists = {name: _plain(column) for name, column in columns.items()}
    for name, column in lists.items():
        if len(column) != length:
            raise ValueError(f"A pattern's column {name!r} has {len(column)} values, not {length}.")
    return lists
