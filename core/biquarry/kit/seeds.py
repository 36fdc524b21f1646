"""Searches that grow one pattern from each seed gene."""

from collections.abc import Callable
from itertools import chain, islice
from typing import Any

import numpy as np

from biquarry.kit.chance import Threshold, chance_threshold
from biquarry.model.arrays import Floats, Ints
from biquarry.model.run import Run

_BATCH = 32  # seeds between two looks at what is covered, whatever the number of threads
_NULL_SEEDS = 1500  # at least
_NULL_WORK = 10**10  # seeds times entries, since a seed's growth reads the whole matrix
_MOST_SEARCHES = 49


def grow_uncovered[Grown](
    seeds: Ints,
    grow: Callable[[Any], Grown | None],
    genes_of: Callable[[Grown], Ints],
    run: Run,
    most: int | None = None,
    starts_of: Callable[[list[int]], list[Any]] | None = None,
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
    starts_of : callable, optional
        A first step that is cheaper for several seeds together. From a list of seeds, it gives
        what `grow` then gets in place of each.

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
            if starts_of:
                size = -(-len(batch) // run.threads)
                groups = [batch[first : first + size] for first in range(0, len(batch), size)]
                batch = [*chain.from_iterable(quiet.map(starts_of, groups))]
            for grown in quiet.map(grow, batch):
                if grown is not None:
                    found.append(grown)
                    covered.update(genes_of(grown).tolist())
    return found


def seeded_threshold(
    scores_of: Callable[[Floats, Ints], Floats],
    values: Floats,
    run: Run,
    strata: Ints | None = None,
    counts: Floats | None = None,
    n_seeds: int | None = None,
) -> Threshold:
    """Apply `chance_threshold` to a search that grows a pattern from each seed gene.

    All seeds are grown, in small data in several permutations. In large data they are sampled,
    down to 1,500, which makes the threshold vary more between runs.

    Parameters
    ----------
    scores_of : callable
        From a matrix and some seeds, it gives the scores of the patterns that grow from them.
    values, run, strata, counts
        As for `chance_threshold`.
    n_seeds : int, optional
        The whole search starts from so many of the first rows. By default, from all.

    Returns
    -------
    Threshold
        Its score is 0 or more.

    Examples
    --------
    >>> from biquarry import kit
    >>> values = np.random.default_rng(0).normal(size=(100, 50))
    >>> def scores_of(values, seeds):
    ...     return values[seeds, :10].sum(axis=1) / 10**0.5
    >>> 3 < kit.seeded_threshold(scores_of, values, bq.Run()).score < 5
    True
    """
    n_seeds = max(min(n_seeds or len(values), len(values)), 1)
    most = max(_NULL_WORK // max(values.size, 1), _NULL_SEEDS)
    seeds = np.linspace(0, n_seeds - 1, min(n_seeds, most)).astype(np.int64)
    threshold = chance_threshold(
        lambda permuted: scores_of(permuted, seeds),
        values,
        run,
        strata=strata,
        counts=counts,
        n_searches=min(_NULL_SEEDS // len(seeds) or 1, _MOST_SEARCHES) if len(values) else 0,
        share=len(seeds) / n_seeds,
        tail=most,
    )
    return threshold._replace(score=max(threshold.score, 0))
