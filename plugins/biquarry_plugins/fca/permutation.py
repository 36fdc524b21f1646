"""Whether samples of different classes are further apart than samples of one class."""

import math
from collections.abc import Callable

import numpy as np
import pandas as pd

from biquarry import Run
from biquarry.kit import Floats, Ints

_BATCH = 256  # permutations in memory at once


def permutation_test(
    distances: Floats,
    labels: pd.Series,
    subjects: pd.Series,
    n_permutations: int,
    run: Run,
) -> dict[str, float]:
    """The mean distances between and within classes, and how often chance gives such a gap."""
    known = labels.notna().to_numpy()
    distances = distances[np.ix_(known, known)]
    classes, units = (pd.factorize(column[known])[0] for column in (labels, subjects))
    permuted = _permuter(classes, units, run.rng)
    (between,), (within,) = _means(distances, classes[None], run)
    n_extreme = 0
    for done in range(0, n_permutations, _BATCH):
        draws = np.array([permuted() for _ in range(min(_BATCH, n_permutations - done))])
        gaps = np.subtract(*_means(distances, draws, run))
        n_extreme += int(np.sum(gaps >= between - within - 1e-12))
    p = (1 + n_extreme) / (1 + n_permutations)
    return {"between": between, "within": within, "p": float(p), "permutations": n_permutations}


def _means(distances: Floats, labellings: Ints, run: Run) -> tuple[Floats, Floats]:
    """For each row of classes, the mean distance between the classes and within them."""
    from biquarry_plugins.fca.permutation_kernels import add_within

    codes = labellings.astype(np.int32)
    within = np.zeros(len(codes))
    run.each(
        lambda rows: add_within(distances, codes[rows], within[rows]),
        len(codes),
        32,
        "Permuting labels",
    )
    n_pairs = math.comb(len(distances), 2)
    n_within = np.array([sizes @ (sizes - 1) // 2 for sizes in map(np.bincount, codes)])
    between = (distances.sum() / 2 - within) / np.maximum(n_pairs - n_within, 1)
    return between, within / np.maximum(n_within, 1)


def _permuter(classes: Ints, subjects: Ints, rng: np.random.Generator) -> Callable[[], Ints]:
    """Whole subjects swap classes. If a subject has several, labels swap within each subject."""
    _, first, back = np.unique(subjects, return_index=True, return_inverse=True)
    if (classes == classes[first][back]).all():
        return lambda: rng.permutation(classes[first])[back]
    places = np.argsort(subjects, kind="stable").argsort()
    return lambda: classes[np.lexsort((rng.random(len(classes)), subjects))][places]
