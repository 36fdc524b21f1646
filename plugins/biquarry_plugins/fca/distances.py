"""Tables of the distances between lattices whose vertices are known by their gene sets alone."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from biquarry import Run
from biquarry.kit import Bits, Floats, Ints, count_bits, offsets_of, single_threaded


@dataclass(frozen=True)
class Lattice:
    """Distinct gene sets, as bits in the order of the ids, and their covering pairs."""

    extents: Bits
    edges: Ints

    @cached_property
    def keys(self) -> Ints:
        """A name for each gene set that is the same in any lattice."""
        digests = b"".join(hashlib.blake2b(row, digest_size=8).digest() for row in self.extents)
        return np.frombuffer(digests, np.int64)

    def spectrum(self) -> Floats:
        """The Laplacian's eigenvalues, largest first. Sorting makes equal lattices' equal."""
        lower, upper = self.keys.argsort().argsort()[self.edges.T]
        adjacency = np.zeros((len(self.keys), len(self.keys)))
        adjacency[lower, upper] = adjacency[upper, lower] = 1
        return np.linalg.eigvalsh(np.diag(adjacency.sum(axis=1)) - adjacency)[::-1]


def edit(lattices: Sequence[Lattice], xi: float, run: Run) -> Floats:
    """The vertices and edges in just one lattice, over those in either (Choi et al. 2008)."""
    from biquarry_plugins.fca.distance_kernels import Lattices, fill_edit_distances

    starts = offsets_of([len(lattice.keys) for lattice in lattices])
    extents = np.concatenate([lattice.extents for lattice in lattices])
    keys = np.concatenate([lattice.keys for lattice in lattices])
    edges = np.concatenate([x.edges + at for x, at in zip(lattices, starts, strict=False)])
    sizes = count_bits(extents)
    order = np.lexsort((sizes, np.repeat(starts[:-1], np.diff(starts))))
    lower, upper = np.sort(order.argsort()[edges]).T
    edge_starts = offsets_of(np.bincount(lower, minlength=len(order)))
    n_parts = np.diff(starts + edge_starts[starts])
    vertices = extents[order], sizes[order], keys[order]
    series = Lattices(starts, n_parts, *vertices, edge_starts, upper[lower.argsort()])
    table = np.zeros((len(lattices), len(lattices)))

    def fill(row: slice) -> None:
        fill_edit_distances(series, row.start, xi, table[row.start])

    run.each(fill, len(table), 1, "Comparing lattices")
    return table + table.T


def spectral(lattices: Sequence[Lattice], run: Run) -> Floats:
    """The Euclidean distance of the Laplacian spectra, the shorter padded with zeros."""
    from scipy.spatial.distance import pdist, squareform

    longest = max(len(lattice.keys) for lattice in lattices)
    with single_threaded():
        spectra = [*run.map(Lattice.spectrum, lattices, "Finding spectra")]
    return squareform(pdist(np.array([np.pad(s, (0, longest - len(s))) for s in spectra])))


def common_sublattice(lattices: Sequence[Lattice]) -> Floats:
    """1 minus the gene sets in both, over the size of the larger lattice."""
    from scipy.sparse import csr_array

    sizes = np.array([len(lattice.keys) for lattice in lattices])
    _, sets = np.unique(np.concatenate([x.keys for x in lattices]), return_inverse=True)
    holds = csr_array((np.ones(len(sets)), sets, offsets_of(sizes)))
    return np.asarray(1 - (holds @ holds.T).toarray() / np.maximum.outer(sizes, sizes))
