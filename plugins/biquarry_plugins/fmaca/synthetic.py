"""The paper's mixed-mode data."""

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import Dataset, Pattern, PatternSet, Run, Source

_CATEGORIES = {"A1": "TF", "A2": "TF", "A3": "XYZ", "A4": "XYZ", "A5": "XYZ"}
_GROUPS = [[1, *range(7, 13)], [2, 3, *range(13, 21)], [4, 5, 6]]


class Synthetic(Source):
    """Twenty attributes, five of them categorical, in three groups (Wu, Chan and Wong 2011).

    A1 is a fair coin and A13 is uniform. The groups are the truth.
    """

    name = "fmaca-synthetic"
    pure = True

    n_samples: int = Field(default=1800, ge=10, le=10**7, description="The number of samples.")
    noise: float = Field(default=0.25, ge=0, le=1, description="The share that are wholly random.")

    def load(self, run: Run) -> Dataset:
        rng, n = run.rng.spawn(1)[0], self.n_samples
        a = {1: rng.integers(2, size=n) * 1.0, 13: rng.random(n)}
        is_true, band = a[1] == 0, np.digitize(a[13], [0.3, 0.6])
        kind = np.where(is_true, a[13] >= 0.5, 2)
        a[6] = rng.uniform(np.take([0, 0.3, 0], kind), np.take([0.7, 0.8, 1], kind))
        a[2], a[3] = np.digitize(a[13], [0.2]), np.digitize(a[13], [0.2, 0.4])
        a[4], a[5] = np.digitize(a[6], [0.3, 0.6]), (np.digitize(a[6], [0.2, 0.4]) + 1) % 3
        a[7] = (rng.random(n) + ~is_true) / 2
        a |= {number: (rng.random(n) + is_true) / 2 for number in range(8, 13)}
        for number in range(14, 21):
            part = (band + (number >= 18)) % 3
            a[number] = rng.uniform(np.take([0, 0.3, 0.6], part), np.take([0.3, 0.6, 1], part))
        values = np.array([a[number] for number in range(1, 21)], float)
        noisy = round(self.noise * n)
        values[:, :noisy] = rng.random((20, noisy))
        values[:5, :noisy] = np.floor(values[:5, :noisy] * [[len(c)] for c in _CATEGORIES.values()])
        genes = pd.Index([f"A{i}" for i in range(1, 21)])
        samples = pd.Index([f"s{i + 1}" for i in range(n)])
        truth = PatternSet.of(
            [Pattern([f"A{i}" for i in group], []) for group in _GROUPS], genes, samples
        )
        categories = {gene: list(names) for gene, names in _CATEGORIES.items()}
        return Dataset(
            rng.permutation(values, axis=1), genes, samples, categories=categories, truth=truth
        )
