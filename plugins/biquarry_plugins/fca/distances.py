"""Distances between lattices whose vertices are known by their gene sets alone."""

import hashlib
from collections.abc import Callable, Sequence
from functools import cached_property

import numpy as np

from biquarry import Run
from biquarry.kit import Bits, Floats, Ints, Mask, count_bits, covering_pairs, pack


class Lattice:
    """Distinct gene sets, as bits in the order of the ids, and their covering pairs."""

    def __init__(self, extents: Bits, edges: Ints | None = None) -> None:
        self.extents, self.sizes = extents, count_bits(extents)
        self.edges = covering_pairs(extents, Run(threads=1)) if edges is None else edges

    @cached_property
    def keys(self) -> Ints:
        """A name for each gene set that is the same in any lattice."""
        digests = b"".join(hashlib.blake2b(row, digest_size=8).digest() for row in self.extents)
        return np.frombuffer(digests, np.int64)

    @cached_property
    def by_size(self) -> tuple[Ints, Bits, Ints]:
        """The vertices from small to large, with their gene sets and sizes."""
        order = self.sizes.argsort()
        return order, self.extents[order], self.sizes[order]

    @cached_property
    def joined(self) -> Bits:
        return pack(self._adjacency())

    @cached_property
    def spectrum(self) -> Floats:
        """The Laplacian's eigenvalues, largest first. Sorting makes equal lattices' equal."""
        order = self.keys.argsort()
        adjacency = self._adjacency()[np.ix_(order, order)].astype(float)
        return np.linalg.eigvalsh(np.diag(adjacency.sum(axis=1)) - adjacency)[::-1]

    def _adjacency(self) -> Mask:
        adjacency = np.zeros((len(self.sizes), len(self.sizes)), bool)
        adjacency[self.edges[:, 0], self.edges[:, 1]] = True
        return adjacency | adjacency.T


def edit(first: Lattice, second: Lattice, xi: float) -> float:
    """The vertices and edges in just one lattice, over those in either (Choi et al. 2006)."""
    from biquarry_plugins.fca.kernels import close_pairs, count_common

    order, extents, sizes = second.by_size
    sets = first.extents, extents, first.sizes, sizes
    pairs = np.empty((4 * len(first.sizes), 3), np.int64)
    while (count := close_pairs(*sets, xi, pairs)) > len(pairs):
        pairs = np.empty((count, 3), np.int64)
    pairs[:count, 1] = order[pairs[:count, 1]]
    a, b, shared = pairs[:count].T
    larger = np.maximum(first.sizes[a], second.sizes[b])
    overlap = np.where(larger > 0, shared / np.maximum(larger, 1), 1)
    # Ties go by the two sets' names, taken in no order, which keeps the distance symmetric.
    names = first.keys[a], second.keys[b]
    best_first = np.lexsort((np.maximum(*names), np.minimum(*names), -overlap))
    common = count_common(pairs[best_first], len(first.sizes), first.edges, second.joined)
    either = sum(len(lattice.sizes) + len(lattice.edges) for lattice in (first, second)) - common
    return 1 - common / either


def spectral(first: Lattice, second: Lattice) -> float:
    """The Euclidean distance of the Laplacian spectra, the shorter padded with zeros."""
    short, long = sorted((first.spectrum, second.spectrum), key=len)
    return float(np.linalg.norm(long - np.pad(short, (0, len(long) - len(short)))))


def common_sublattice(first: Lattice, second: Lattice) -> float:
    """1 minus the gene sets in both, over the size of the larger lattice."""
    both = np.intersect1d(first.keys, second.keys, assume_unique=True)
    return 1 - len(both) / max(len(first.keys), len(second.keys))


def all_pairs(
    lattices: Sequence[Lattice], distance: Callable[[Lattice, Lattice], float], run: Run
) -> Floats:
    """The square table of distances."""
    rows, columns = np.triu_indices(len(lattices), 1)
    table = np.zeros((len(lattices), len(lattices)))

    def fill(part: slice) -> None:
        for a, b in zip(rows[part], columns[part], strict=True):
            table[a, b] = table[b, a] = distance(lattices[a], lattices[b])

    run.each(fill, len(rows), 32, "Comparing lattices")
    return table
