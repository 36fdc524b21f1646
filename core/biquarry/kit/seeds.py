"""Searches that grow one pattern from each seed gene."""

from collections.abc import Callable
from itertools import islice
from typing import TypeVar

import numpy as np

from biquarry.kit.null import chance_ceiling
from biquarry.model.arrays import Floats, Ints
from biquarry.model.run import Run

Grown = TypeVar("Grown")

_BATCH = 32  # seeds between two looks at what is covered, whatever the number of threads
_NULL_SEEDS = 1500
_MOST_SHUFFLES = 49
_TAIL = 25


def grow_uncovered(
    seeds: Ints,
    grow: Callable[[int], Grown | None],
    genes_of: Callable[[Grown], Ints],
    run: Run,
    most: int | None = None,
) -> list[Grown]:
    """Grow a pattern from each seed gene that is in no earlier pattern.

    Seeds are grown in batches of 32 on all threads, so two seeds of one batch may give the same
    pattern. The result does not depend on the number of threads.

    Parameters
    ----------
    seeds : array of int
        The positions of the genes, in the order in which to try them.
    grow : callable
        It takes a seed, and returns a pattern in any form or None.
    genes_of : callable
        It takes such a pattern, and returns the positions of its genes.
    run : Run
        It gives the threads and shows the progress.
    most : int, optional
        Stop after growing this many seeds.

    Returns
    -------
    list
        The patterns, in the order of their seeds.

    Examples
    --------
    >>> from biquarry import kit
    >>> def grow(seed):
    ...     return np.arange(100)  # every seed leads to the same 100 genes
    >>> len(kit.grow_uncovered(np.arange(100), grow, lambda genes: genes, bq.Run()))
    32
    """
    found: list[Grown] = []
    covered: set[int] = set()
    quiet = Run(threads=run.threads)
    with run.progress("Growing patterns", len(seeds)) as advance:

        def is_open(seed: int) -> bool:
            advance()
            return seed not in covered

        waiting = islice(filter(is_open, seeds.tolist()), most)
        while batch := list(islice(waiting, _BATCH)):
            for grown in quiet.map(grow, batch):
                if grown is not None:
                    found.append(grown)
                    covered.update(genes_of(grown).tolist())
    return found


def seeded_ceiling(n_genes: int, scores_on_a_shuffle: Callable[[Ints], Floats]) -> float:
    """Compute the permutation threshold of a search that grows a pattern from every gene.

    Up to 1,500 seeds are grown in all: a sample of the genes of large data, or all genes of
    several shuffles of small data. Their best scores go to `chance_ceiling`.

    Parameters
    ----------
    n_genes : int
        The number of seeds in a whole search.
    scores_on_a_shuffle : callable
        It shuffles the data anew, grows the seeds that it is given, and returns their scores.

    Returns
    -------
    float
        A score, 0 or more, that a whole search of shuffled data rarely passes.

    Examples
    --------
    >>> from biquarry import kit
    >>> rng = np.random.default_rng(0)
    >>> 3 < kit.seeded_ceiling(100, lambda seeds: rng.normal(size=len(seeds))) < 5
    True
    """
    seeds = np.linspace(0, n_genes - 1, min(n_genes, _NULL_SEEDS)).astype(np.int64)
    n_shuffles = min(_NULL_SEEDS // max(len(seeds), 1), _MOST_SHUFFLES)
    # Seeds that lead to one pattern count once.
    scores = np.concatenate([np.unique(scores_on_a_shuffle(seeds)) for _ in range(n_shuffles)])
    if not len(scores):
        return 0.0
    return max(chance_ceiling(np.sort(scores)[-_TAIL:], n_shuffles * len(seeds) / n_genes), 0.0)
