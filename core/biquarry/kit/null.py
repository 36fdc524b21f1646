"""What chance alone gives."""

import math

import numpy as np

from biquarry.model.arrays import Floats

LOG_ROOT_TAU = math.log(math.tau) / 2  # in the log of a normal density


def shuffled(values: Floats, rng: np.random.Generator) -> Floats:
    """The matrix with each gene's values in an order of its own: no two genes stay related.

    Missing cells stay where they are, or genes that were measured together would stand out.
    """
    mixed = rng.permuted(values, axis=1)
    if (gaps := np.isnan(values)).any():
        seen = mixed[~np.isnan(mixed)]
        mixed[gaps], mixed[~gaps] = np.nan, seen
    return mixed


def chance_ceiling(best_scores: Floats, n_searches: float, level: float = 0.02) -> float:
    """A score that one more search of shuffled data passes with probability `level` at most.

    `best_scores` are the highest few dozen of `n_searches` such searches. Their maximum is beaten
    once in `n_searches` + 1 times, so the tail is continued as an exponential one, which errs on
    the high side for bounded and normal scores. The power allows for its scale being estimated.
    """
    lowest, n_above = best_scores.min(), max(len(best_scores) - 1, 1)
    stretch = (n_above / (n_searches * level)) ** (1 / n_above) - 1
    return float(max(lowest + (best_scores - lowest).sum() * stretch, best_scores.max()))


def log_choices(total: int, chosen: int) -> float:
    """The log of the ways to choose so many: what a search pays for having had that choice."""
    return math.lgamma(total + 1) - math.lgamma(chosen + 1) - math.lgamma(total - chosen + 1)
