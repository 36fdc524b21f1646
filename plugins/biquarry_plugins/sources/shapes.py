"""The kinds of planted pattern. Each fills a block in which every sub-block is of its kind."""

from collections.abc import Callable

import numpy as np

from biquarry.kit import Floats

Shape = Callable[[np.random.Generator, int, int], Floats]


def within_range(rng: np.random.Generator, n_genes: int, n_conditions: int) -> Floats:
    """A sign and a level for each condition, and a factor up to 1.4 for each gene: 1.5 to 3."""
    levels = rng.choice([-1.0, 1.0], n_conditions) * rng.uniform(1.5, 3 / 1.4, n_conditions)
    return np.outer(rng.uniform(1, 1.4, n_genes), levels)


SHAPES: dict[str, Shape] = {"range": within_range}
