"""The steps of preparation. Each learns one number for each gene, and applies it to any samples."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from biquarry.kit.profiles import varies
from biquarry.model.arrays import Floats, Mask
from biquarry.model.errors import InputError

_FEW_READS = 10
_ENOUGH_GENES = 50  # for a median of ratios


class Step(NamedTuple):
    """A step with no `apply` drops the genes for which it learns 0."""

    done: str
    learn: Callable[[Floats], Floats]
    apply: Callable[[Floats, Floats], Floats] | None = None


def _has_reads(counts: Floats) -> Floats:
    detected = np.count_nonzero(counts > 0, axis=1) >= min(2, counts.shape[1])
    return np.asarray(detected & (np.nansum(counts, axis=1) >= _FEW_READS), float)


def most_variable(count: int) -> Step:
    """The step that keeps `count` genes, and any that tie with the last of them."""

    def learn(values: Floats) -> Floats:
        spread = np.nan_to_num(np.nanvar(values, axis=1), nan=-1)
        return np.asarray(spread >= np.sort(spread)[-min(count, len(spread))], float)

    return Step("genes beyond the most variable", learn)


def _typical_library(counts: Floats) -> Floats:
    """Each gene's mean count in a library of the median size."""
    _require(counts, counts < 0, "library-size", "counts cannot be negative")
    totals = np.nansum(counts, axis=0)
    totals[totals == 0] = np.nan
    return np.asarray(np.nan_to_num(np.nanmean(counts / totals, axis=1) * np.nanmedian(totals)))


def _by_library_size(counts: Floats, typical: Floats) -> Floats:
    """A sample's size is its median ratio to the typical library, over the well-read genes.

    A few very abundant genes cannot move that. Sparse counts have no such genes, and use totals.
    """
    expected = np.where(np.isnan(counts), 0, typical[:, None]).sum(axis=0)
    sizes = np.nansum(counts, axis=0) / expected
    well_read = typical >= _FEW_READS
    if np.count_nonzero(well_read) >= max(_ENOUGH_GENES, len(counts) / 5):
        medians = np.nanmedian(counts[well_read] / typical[well_read, None], axis=0)
        sizes = np.where(medians > 0, medians, sizes)
    return np.asarray(counts / np.where(sizes > 0, sizes, 1))


def _offset(name: str, offset: float) -> Callable[[Floats], Floats]:
    def learn(values: Floats) -> Floats:
        _require(values, values <= -offset, name, "it has no log. Use asinh")
        return np.full(len(values), offset)

    return learn


def _log2(values: Floats, offset: Floats) -> Floats:
    shifted = values + offset[:, None]
    return np.asarray(np.log2(np.where(shifted > 0, shifted, np.nan)))


def _noise_level(values: Floats) -> Floats:
    """The size of values that mean nothing: that of the negative ones, or else of the lowest."""
    negative, positive = -values[values < 0], values[values > 0]
    lowest = np.quantile(positive, 0.01) if len(positive) else 1
    return np.full(
        len(values), np.median(negative) if len(negative) > 0.001 * values.size else lowest
    )


def _means(values: Floats) -> Floats:
    return np.asarray(np.nan_to_num(np.nanmean(values, axis=1)))


def _deviations(values: Floats) -> Floats:
    return np.where(varies(values), np.nanstd(values, axis=1), 1)


def _require(values: Floats, wrong: Mask, step: str, why: str) -> None:
    if wrong.any():
        raise InputError(f"The step {step} meets the value {values[wrong][0]:g}, and {why}.")


STEPS = {
    "drop-unread": Step("genes with almost no reads", _has_reads),
    "drop-constant": Step("constant or empty genes", lambda values: varies(values) * 1.0),
    "library-size": Step("corrected for library size", _typical_library, _by_library_size),
    "log2": Step("took log2", _offset("log2", 0), _log2),
    "log2p1": Step("took log2(1 + x)", _offset("log2p1", 1), _log2),
    # With 1 added, a low count's mean log still follows the library's size. With 4 it hardly does.
    "log2p4": Step("took log2(4 + x)", _offset("log2p4", 4), _log2),
    "asinh": Step(
        "took a log that is smooth at zero (asinh)",
        _noise_level,
        lambda values, noise: np.arcsinh(values / noise[:, None]) / np.log(2),
    ),
    "center": Step("centred each gene", _means, lambda values, mean: values - mean[:, None]),
    "scale": Step(
        "scaled each gene to unit variance", _deviations, lambda values, sd: values / sd[:, None]
    ),
    "impute": Step(
        "filled missing values with their gene's mean",
        _means,
        lambda values, mean: np.where(np.isnan(values), mean[:, None], values),
    ),
}
