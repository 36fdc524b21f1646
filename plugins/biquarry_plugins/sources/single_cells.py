"""UMI counts of single cells, with cell types, activity programs, donors and unequal depths."""

from typing import Any

import numpy as np

from biquarry.kit import Ints, Mask

N_DONORS = 4
_FOLD = 12  # of a program's genes, in the cells where it is on
_RAREST, _ACTIVE = 0.01, (0.3, 0.1)  # shares of the cells
_ENTRIES_AT_ONCE = 2**22


def program_cells(rng: np.random.Generator, n_programs: int, n_cells: int) -> Mask:
    """Programs x cells. Two in seven cut across the types, whose sizes fall to 1% of the cells."""
    n_active = 2 * n_programs // 7 if n_programs > 6 else n_programs // 3
    n_types = n_programs - n_active
    shares = np.geomspace(0.5, _RAREST, n_types)
    shares[:-1] *= (1 - _RAREST) / max(shares[:-1].sum(), 1e-9)
    ends = np.cumsum(np.maximum(np.floor(shares * n_cells), 1))
    types = np.searchsorted(ends, rng.permutation(n_cells), side="right")
    active = rng.permuted(
        np.arange(n_cells) < n_cells * np.geomspace(*_ACTIVE, n_active)[:, None], axis=1
    )
    return np.vstack([types == np.arange(n_types)[:, None], active])


def umi_counts(
    rng: np.random.Generator, n_genes: int, programs: list[Ints], is_on: Mask, donors: Ints
) -> Any:
    """Genes x cells, as a sparse array. A twentieth of the genes differ between the donors."""
    from scipy.sparse import csr_array, vstack

    levels, owners = rng.lognormal(-2.5, 1.3, n_genes), np.full(n_genes, len(programs))
    for number, rows in enumerate(programs):
        levels[rows], owners[rows] = rng.lognormal(-2, 0.5, len(rows)), number
    folds = np.where(np.vstack([is_on, np.zeros(len(donors), bool)]), _FOLD, 1)
    by_donor = rng.lognormal(0, 0.3, (n_genes, N_DONORS)) ** (rng.random((n_genes, 1)) < 0.05)
    depths, blocks = rng.lognormal(0, 0.5, len(donors)), []
    for rows in np.array_split(np.arange(n_genes), n_genes * len(donors) // _ENTRIES_AT_ONCE + 1):
        means = levels[rows, None] * depths * folds[owners[rows]] * by_donor[rows][:, donors]
        blocks.append(csr_array(rng.poisson(means * rng.gamma(10, 0.1, means.shape)), dtype="f4"))
    return vstack(blocks, "csr")
