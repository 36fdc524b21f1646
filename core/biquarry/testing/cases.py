"""The matrices that every plugin must survive."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from biquarry.model.arrays import Floats
from biquarry.model.dataset import Dataset
from biquarry.model.pattern_set import PatternSet

ORDINARY = "ordinary data"


def cases() -> Iterator[tuple[str, Dataset]]:
    """Ordinary and awkward data sets, each with its name.

    Each has labels, times, an order, a truth and gene sets, so that no plugin lacks what it needs.
    """
    rng = np.random.default_rng(0)
    values = rng.normal(size=(80, 24))
    values[:12, :10] = 3 + rng.normal(size=10) + 0.1 * values[:12, :10]
    holes = np.where(rng.random(values.shape) < 0.2, np.nan, values)
    holes[-1], holes[:, -1] = np.nan, np.nan
    matrices = {
        ORDINARY: values,
        "missing values": holes,
        "positive values": 2**values,
        "nothing but missing values": np.full((8, 6), np.nan),
        "one gene": values[:1],
        "one condition": values[:, :1],
        "one entry": values[:1, :1],
        "two by two": values[-2:, -2:],
        "equal values": np.full((12, 8), 2.5),
        "zeros": np.zeros((12, 8)),
        "repeated genes": np.repeat(values[-2:, :12], 8, axis=0),
        "heavy ties": np.round(values[:40, :16] / 2),
        "sparse counts": rng.poisson(0.3, (40, 16)) * rng.integers(1, 60, (40, 16)),
        "huge values": values[:40, :16] * 1e30,
        "tiny values": values[:40, :16] * 1e-30,
    }
    return ((name, _dataset(matrix)) for name, matrix in matrices.items())


def _dataset(values: Floats) -> Dataset:
    rows, columns = (np.arange(n) for n in values.shape)
    # These ids expose a plugin that confuses ids with positions, or expects them to be sorted.
    genes = pd.Index([f"gène {-r}" for r in rows])
    conditions = pd.Index([f"c:{-c}" for c in columns])
    is_case = columns < max(len(columns) * 10 // 24, 1)
    sheet = {"label": np.where(is_case, "case", "control"), "time": columns // 5}
    return Dataset(
        values,
        genes,
        conditions,
        condition_info=pd.DataFrame(sheet, conditions),
        label="label",
        ordered=True,
        truth=PatternSet.from_masks([rows < 12], [is_case], genes, conditions),
        gene_sets={
            "first": list(genes[:12]),
            "others": list(genes[12:] if len(rows) > 12 else genes),
        },
    )
