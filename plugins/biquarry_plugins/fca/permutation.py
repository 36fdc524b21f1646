"""Whether samples of different classes are further apart than samples of one class."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from biquarry.kit import Floats, Ints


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
    total = distances.sum()
    n_pairs = len(classes) * (len(classes) - 1)

    def means(codes: Ints) -> tuple[float, float]:
        same = codes[:, None] == codes
        n_within = same.sum() - len(codes)
        within = distances.sum(where=same)
        return (total - within) / max(n_pairs - n_within, 1), within / max(n_within, 1)

    permuted = _permuter(classes, units, rng)
    between, within = means(classes)
    gaps = np.array([np.subtract(*means(permuted())) for _ in range(n_permutations)])
    p = (1 + np.count_nonzero(gaps >= between - within - 1e-12)) / (1 + n_permutations)
    return {"between": between, "within": within, "p": float(p), "permutations": n_permutations}


def _permuter(classes: Ints, subjects: Ints, rng: np.random.Generator) -> Callable[[], Ints]:
    """Whole subjects swap classes. If a subject has several, labels swap within each subject."""
    _, first, back = np.unique(subjects, return_index=True, return_inverse=True)
    if (classes == classes[first][back]).all():
        return lambda: rng.permutation(classes[first])[back]
    places = np.argsort(subjects, kind="stable").argsort()
    return lambda: classes[np.lexsort((rng.random(len(classes)), subjects))][places]
