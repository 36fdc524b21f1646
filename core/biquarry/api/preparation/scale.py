"""Recognising what kind of numbers a matrix holds. docs/preparation.md gives the rules in words."""

from typing import Literal

import numpy as np

from biquarry.kit import LARGEST_LOG, MANY_CELLS, MANY_GENES, highest, may_be_cells, row_quantiles
from biquarry.model.arrays import Floats
from biquarry.model.dataset import Dataset

Scale = Literal["discrete values", "counts", "intensities", "log values", "log ratios"]

SCALES: dict[str, Scale] = {
    "counts": "counts",
    "intensities": "intensities",
    "log": "log values",
    "ratios": "log ratios",
}
"""The scales by the names that the option `scale` takes."""
_LOOKED_AT = 500_000  # values
_MOST_SAMPLES = 5000
_STRAY = 0.001  # the share of negative values that may be placeholders, such as -1
_ESTIMATED = 0.25  # of estimated counts are whole, and a tenth of values with one decimal
_DROPOUT = 0.1  # zeros in three quarters of the abundant genes; single cells have far fewer
_FAR_ABOVE_ZERO = 100  # counts that reach 0 also have values of 1 or 2
_FILLED_LOGS = 0.3  # logs with fewer values above zero are of cells, whatever their total
_DEEPEST_CELL = 100_000  # reads; bulk libraries have millions


def sampled(data: Dataset) -> Floats:
    """Enough evenly spaced rows to recognise the scale by, in at most some thousand samples."""
    columns = slice(None, None, len(data.conditions) // _MOST_SAMPLES + 1)
    size = len(data.genes) * len(data.conditions[columns])
    return data.matrix.take(slice(None, None, max(1, size // _LOOKED_AT)), columns).dense


def recognise(rows: Floats) -> Scale:
    """The scale of a matrix with these rows."""
    rows = _without_empty_lines(rows)
    if np.isin(rows[~np.isnan(rows)], [-2, -1, 0, 1, 2]).all():
        return "discrete values"
    if np.count_nonzero(rows < 0) <= _STRAY * np.count_nonzero(rows > 0):
        rows = _without_empty_lines(np.where(rows < 0, np.nan, rows))
    if _is_far_above_zero(rows):
        return "intensities"
    seen = rows[~np.isnan(rows)]
    low, middle, high = np.quantile(seen, [0.005, 0.5, 0.995])
    skewed = high - middle > 3 * (middle - low)
    whole = np.mean(np.abs(seen - np.rint(seen))[seen != 0] < 1e-6)
    is_counted = whole > (_ESTIMATED if high > LARGEST_LOG else 0.9)
    if seen.min() >= 0 and is_counted and (skewed or _varies_like_counts(rows)):
        return "counts"
    if high > LARGEST_LOG and (skewed or (seen.min() >= 0 and _varies_like_counts(rows))):
        # TPM are fractions, but unlike intensities they are often exactly 0.
        return "counts" if seen.min() == 0 and np.mean(seen == 0) > 0.005 else "intensities"
    if seen.min() >= 0 and skewed and seen.max() > 4 * np.quantile(seen[seen > 0], 0.99):
        return "intensities"  # shares of a total, whose tail is far longer than that of any log
    if low > 0 and 2 / 3 < middle < 1.5 and high - middle > 1.3 * (middle - low):
        return "intensities"  # plain ratios, around 1
    return "log ratios" if _is_around_zero(rows, seen) else "log values"


def are_single_cells(data: Dataset, scale: Scale | None) -> bool:
    """Whether these are many shallow samples of mostly zeros, as counts or as their logs."""
    if scale not in ("counts", "intensities", "log values") or data.categories:
        return False
    if not may_be_cells(data):
        return False
    if scale == "log values" and may_be_cells(data, _FILLED_LOGS):
        return True
    some = data.matrix.take(
        slice(None), slice(None, None, len(data.conditions) // MANY_CELLS)
    ).dense
    some = np.expm1(some.clip(max=LARGEST_LOG)) if scale == "log values" else some
    return bool(np.median(some.sum(axis=0)) < _DEEPEST_CELL)


def zeros_are_gaps(rows: Floats) -> bool:
    """Whether 0 means "not measured", since it occurs even among the highest values."""
    rows = _without_empty_lines(rows)
    if _is_far_above_zero(rows):
        return True
    if len(rows) < MANY_GENES:
        return False
    typical = row_quantiles(np.where(rows > 0, rows, np.nan), np.array([0.5]))[:, 0]
    abundant = rows[highest(np.nan_to_num(typical), len(rows) // 10)]
    is_common = np.quantile(np.mean(abundant == 0, axis=1), 0.25) > _DROPOUT
    return bool(is_common and np.quantile(abundant[abundant > 0], 0.01) > _FAR_ABOVE_ZERO / 10)


def _is_far_above_zero(rows: Floats) -> bool:
    """Whether there are zeros, and the other values lie so far above that none leads down to 0."""
    if not (rows == 0).any() or (rows < 0).any():
        return False
    return bool(np.quantile(rows[rows > 0], 0.001) > _FAR_ABOVE_ZERO)


def _without_empty_lines(rows: Floats) -> Floats:
    """Without the genes and the samples that have no value but 0."""
    is_set = (rows > 0) | (rows < 0)
    return rows[is_set.any(axis=1)][:, is_set.any(axis=0)]


def extent_of(values: Floats) -> list[float]:
    """The range of the middle nine tenths, from evenly spaced rows."""
    rows = values[:: max(1, 10 * values.size // _LOOKED_AT)]
    seen = rows[~np.isnan(rows)]
    return [float(end) for end in np.quantile(seen, [0.05, 0.95])] if len(seen) else [0.0, 0.0]


def are_unlike(scales: tuple[Scale, Scale], extents: tuple[list[float], list[float]]) -> bool:
    """Whether two matrices are plainly on different scales. A few samples may be misrecognised."""
    n_logs = sum(scale.startswith("log") for scale in scales)
    if scales[0] == scales[1] or "discrete values" in scales or not n_logs:
        return False
    (lows, highs), widths = np.transpose(extents), np.ptp(extents, axis=1)
    return bool(lows.max() > highs.min() or (n_logs == 1 and widths.max() > 10 * widths.min() > 0))


def _varies_like_counts(rows: Floats) -> bool:
    """Whether the samples differ in depth, or the genes' spread grows with their level."""
    if len(rows) < 20 or rows.shape[1] < 2:
        return False
    depth = np.nanmean(rows[:, (~np.isnan(rows)).any(axis=0)], axis=0)
    spread = np.nanstd(rows, axis=1)[np.argsort(np.nanmean(rows, axis=1))]
    weak, _, strong = map(np.median, np.array_split(spread, 3))
    return bool(depth.max() > 2 * depth.min() or strong > 2 * weak)


def _is_around_zero(rows: Floats, seen: Floats) -> bool:
    """Both signs are common, and a typical gene is no further from zero than it varies."""
    negative, positive = np.count_nonzero(seen < 0), np.count_nonzero(seen > 0)
    if min(negative, positive) < 0.15 * (negative + positive):
        return False
    level = np.abs(np.nanmean(rows, axis=1))
    spread = np.nanstd(rows, axis=1)
    return bool(rows.shape[1] < 3 or np.median(level) <= 2.5 * np.median(spread))
