"""Sentences that name doubtful samples, and a design that would hide the classes."""

import warnings
from collections.abc import Iterator

import numpy as np
import pandas as pd

from biquarry.api.preparation.scale import sampled
from biquarry.kit.profiles import row_quantiles, standardised
from biquarry.model.arrays import Floats, Mask
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, examples

_SHALLOW = 0.2  # of the median library; ordinary ones differ up to about threefold
_NOISY = 3  # times the median sample's spread
_COPY = 0.02  # of the typical distance between two samples
_MEAN_COUNT = 100  # to which libraries are scaled before their logs are compared
_FEWEST_GENES = 20  # to tell anything about a sample's spread
_MOST_COMPARED = 2000  # samples, since every two are compared
_MOSTLY_CONFOUNDED = 0.5  # the share of the classes' variance that the design explains


def doubtful_samples(raw: Dataset, prepared: Dataset, are_logs: bool) -> Iterator[str]:
    """The samples that were kept, but are very shallow, mostly missing, noisy or copies."""
    names = prepared.conditions

    def naming(flags: Mask, what: str) -> list[str]:
        return [f"Samples {what}: {examples(names[flags], 10)}."] * bool(flags.any())

    if raw.scale == "counts":
        totals = raw.matrix.sums("sample")[raw.conditions.get_indexer(names)]
        is_shallow = totals < _SHALLOW * np.median(totals)
        yield from naming(is_shallow, "with under a fifth of the median number of reads")
    n_observed = prepared.matrix.n_observed("sample")
    is_lacking = (n_observed < len(prepared.genes) / 2) & (n_observed < 0.7 * np.median(n_observed))
    yield from naming(is_lacking, "in which most values are missing")
    if len(names) <= _MOST_COMPARED and len(rows := sampled(prepared)) >= _FEWEST_GENES:
        if not are_logs:
            rows = np.log1p(rows / prepared.matrix.means("sample") * _MEAN_COUNT)
        yield from naming(_are_noisy(rows), "that vary over three times as much as the others")
        if len(raw.design.columns):  # adjusting makes samples equal that are alone in their groups
            rows = sampled(raw)[:, raw.conditions.get_indexer(names)]
        if pairs := [f"{names[b]} = {names[a]}" for a, b in _copies(rows)]:
            yield f"Samples that are copies of each other: {examples(pairs, 10)}."


def _are_noisy(rows: Floats) -> Mask:
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty samples
        spreads = np.nanmean(np.abs(rows - row_quantiles(rows, np.array([0.5]))), axis=0)
        typical = np.nanmedian(spreads)
    return np.asarray((spreads > _NOISY * typical) & (typical > 0))


def _copies(rows: Floats) -> Iterator[tuple[int, int]]:
    """Each later sample with the first that it repeats."""
    standard = standardised(rows)
    products = standard.T @ standard
    squares = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    is_copy = np.tril(squares < _COPY**2 * np.median(squares), -1)
    return (
        (int(is_copy[later].argmax()), int(later)) for later in np.flatnonzero(is_copy.any(axis=1))
    )


def confounding(data: Dataset) -> Iterator[str]:
    """Refuse a design that determines the classes, and tell of one that mostly does."""
    if data.label is None or data.label in data.design or data.labels.nunique() < 2:
        return
    is_known = data.labels.notna().to_numpy()
    terms, classes = (
        standardised(pd.get_dummies(table[is_known], dtype=float).to_numpy().T).T
        for table in (data.design, data.labels.to_frame().astype(str))
    )
    left = classes - terms @ np.linalg.lstsq(terms, classes)[0]
    explained = 1 - np.mean(left**2, axis=0).min()
    columns = examples(data.design.columns)
    if explained > 1 - 1e-9:
        raise InputError(
            f"{columns} and the label {data.label!r} are confounded: adjusting for the one would "
            "remove the difference between classes too. Leave it out of --adjust-for. To remove "
            f"that difference on purpose, adjust for {data.label!r} as well."
        )
    if explained > _MOSTLY_CONFOUNDED:
        yield (
            f"{columns} and the label {data.label!r} are partly confounded: adjusting removes "
            f"{explained:.0%} of the difference between classes too."
        )
