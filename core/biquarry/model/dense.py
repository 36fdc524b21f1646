"""A matrix that is one array, and the choice between that and a sparse one."""

from functools import cached_property
from typing import Any, Self

import numpy as np

from biquarry.model.arrays import Floats, Ints
from biquarry.model.errors import InputError
from biquarry.model.sparse import Sparse
from biquarry.model.storage import MAX_DENSE_ENTRIES, By, Change, Selection, Storage

_AXIS = {"gene": 1, "sample": 0}


class Dense(Storage):
    """A read-only array of doubles, with NaN for missing values."""

    def __init__(self, values: Any) -> None:
        self.dense = np.asarray(values, np.float64, order="C")
        if self.dense.flags.writeable and np.may_share_memory(self.dense, values):
            self.dense = self.dense.copy()
        self.dense.flags.writeable = False
        self.shape = self.dense.shape

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self.dense.flags.writeable = False  # unpickling would allow writes

    @cached_property
    def extent(self) -> tuple[float, float]:
        lowest, highest = (e.reduce(self.dense, None, initial=np.nan) for e in (np.fmin, np.fmax))
        return float(lowest), float(highest)

    @property
    def sparse(self) -> Any:
        from scipy.sparse import csr_array

        return csr_array(self.dense)

    def rows(self, genes: Selection) -> Floats:
        return self.dense[genes]

    def take(self, genes: Selection, samples: Selection) -> Self:
        values = self.dense[genes][:, samples]
        values.flags.writeable = False
        return type(self)(values)

    def mapped(self, change: Change) -> Storage:
        return Sparse.of(self.dense).mapped(change)

    def product(self, right: Any) -> Floats:
        return np.asarray(self._without_gaps() @ right)

    def left_product(self, left: Floats) -> Floats:
        return left @ self._without_gaps()

    def sums(self, by: By) -> Floats:
        return np.asarray(self._without_gaps().sum(axis=_AXIS[by]))

    def n_observed(self, by: By) -> Ints:
        return np.asarray(np.count_nonzero(~np.isnan(self.dense), axis=_AXIS[by]))

    def n_positive(self, by: By) -> Ints:
        return np.asarray(np.count_nonzero(self.dense > 0, axis=_AXIS[by]))

    def variances(self, by: By) -> Floats:
        centred = self.dense - np.expand_dims(self.means(by), _AXIS[by])
        return self._averaged(np.nansum(np.square(centred, out=centred), axis=_AXIS[by]), by)

    def _without_gaps(self) -> Floats:
        gaps = np.isnan(self.dense)
        return np.where(gaps, 0, self.dense) if gaps.any() else self.dense


def storage_of(values: Any) -> Storage:
    """Wrap an array or a SciPy matrix. One with missing values is always stored densely."""
    if hasattr(values, "tocsr"):
        values = Sparse.of(values)
    if isinstance(values, Sparse) and np.isnan(values.extent[0]):
        if values.shape[0] * values.shape[1] > MAX_DENSE_ENTRIES:
            raise InputError("The matrix has NaN, which so large a sparse one cannot. Make it 0.")
        values = values.dense
    return values if isinstance(values, Storage) else Dense(values)


def frozen(values: Any) -> Any:
    """The array or SciPy matrix made read-only, so that a Storage need not copy it."""
    array = values.data if getattr(values, "format", "") == "csc" else values
    if isinstance(array, np.ndarray):
        array.flags.writeable = False
    return values
