"""Whether samples of different classes are further apart than samples of one class."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from biquarry.kit import Floats, Ints

_BATCH = 256  # permutations in one matrix product


def permutation_test(
    distances: Floats,
    labels: pd.Series,
    subjects: pd.Series,
    n_permutations: int,
    rng: np.random.Generator,
) -> dict[str, float]:
    """The mean distances between and within classes, and how often chance gives such a gap."""
    known = labels.notna().to_numpy()
    distances = distances[np.ix_(known, known)]
    classes, units = (pd.factorize(column[known])[0] for column in (labels, subjects))
    permuted = _permuter(classes, units, rng)
    (between,), (within,) = _means(distances, classes[None])
    n_extreme = 0
    for done in range(0, n_permutations, _BATCH):
        draws = np.array([permuted() for _ in range(min(_BATCH, n_permutations - done))])
        gaps = np.subtract(*_means(distances, draws))
        n_extreme += int(np.sum(gaps >= between - within - 1e-12))
    p = (1 + n_extreme) / (1 + n_permutations)
    return {"between": between, "within": within, "p": float(p), "permutations": n_permutations}


def _means(distances: Floats, labellings: Ints) -> tuple[Floats, Floats]:
    """For each row of classes, the mean distance between the classes and within them."""
    n_samples = len(distances)
    within, n_same = np.zeros((2, len(labellings)))
    for code in range(labellings.max() + 1):
        members = (labellings == code).astype(float)
        within += (members @ distances * members).sum(axis=1)
        n_same += members.sum(axis=1) ** 2
    between = (distances.sum() - within) / np.maximum(n_samples**2 - n_same, 1)
    return between, within / np.maximum(n_same - n_samples, 1)


def _permuter(classes: Ints, subjects: Ints, rng: np.random.Generator) -> Callable[[], Ints]:
    """Whole subjects swap classes. If a subject has several, labels swap within each subject."""
    _, first, back = np.unique(subjects, return_index=True, return_inverse=True)
    if (classes == classes[first][back]).all():
        return lambda: rng.permutation(classes[first])[back]
    places = np.argsort(subjects, kind="stable").argsort()
    return lambda: classes[np.lexsort((rng.random(len(classes)), subjects))][places]
