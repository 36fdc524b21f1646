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
    """What grows from each seed in turn, skipping the seeds that are in an earlier pattern.

    It stops after `most` seeds have been grown.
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
    """A score, 0 or more, that growing from every gene of shuffled data rarely passes.

    `scores_on_a_shuffle` shuffles anew and grows the seeds that it is given. Large data get only a
    sample of their seeds, and small data several shuffles.
    """
    seeds = np.linspace(0, n_genes - 1, min(n_genes, _NULL_SEEDS)).astype(np.int64)
    n_shuffles = min(_NULL_SEEDS // max(len(seeds), 1), _MOST_SHUFFLES)
    # Seeds that lead to one pattern count once.
    scores = np.concatenate([np.unique(scores_on_a_shuffle(seeds)) for _ in range(n_shuffles)])
    if not len(scores):
        return 0.0
    return max(chance_ceiling(np.sort(scores)[-_TAIL:], n_shuffles * len(seeds) / n_genes), 0.0)
