"""Edge counts and connected components of gene sets in a network.

Gene i has the neighbours `neighbours[offsets[i]:offsets[i + 1]]`.
"""

import numpy as np

from biquarry.kit import Floats, Ints, inline, kernel


@inline
def _edges_and_component(
    genes: Ints, offsets: Ints, neighbours: Ints, state: Ints, queue: Ints
) -> tuple[int, int]:
    """Count the edges among some genes, and the genes in their largest connected component.

    The search is breadth first. `state` is all zero before and after, and `queue` is working space.
    """
    for gene in genes:
        state[gene] = 1  # 0 is outside the set, 1 is in it, and 2 is in it and visited
    ends = largest = 0
    for start in genes:
        if state[start] == 1:
            state[start], queue[0], done, size = 2, start, 0, 1
            while done < size:
                for other in neighbours[offsets[queue[done]] : offsets[queue[done] + 1]]:
                    ends += state[other] > 0
                    if state[other] == 1:
                        state[other], queue[size] = 2, other
                        size += 1
                done += 1
            largest = max(largest, size)
    for gene in genes:
        state[gene] = 0
    return ends // 2, largest


@kernel
def fill_subgraphs(
    genes: Ints,
    offsets: Ints,
    neighbours: Ints,
    by_degree: Ints,
    band_of: Ints,
    band_offsets: Ints,
    uniform: Floats,
    found: Ints,
) -> None:
    """Measure the subgraph of some genes, and those of random genes of similar degree.

    A row of `found` gets the number of edges, the size of the largest component, and the sum of the
    products of degrees over all ordered pairs of genes. Row 0 is for `genes`. In each later row,
    every gene is replaced by a random one from its band of degrees.
    """
    state = np.zeros(len(band_of), np.int8)
    queue = genes.copy()
    drawn = genes.copy()
    pool, taken = by_degree.copy(), band_offsets.copy()
    for row in range(len(found)):
        found[row, 0], found[row, 1] = _edges_and_component(
            drawn, offsets, neighbours, state, queue
        )
        degrees = squares = 0
        for gene in drawn:
            degree = offsets[gene + 1] - offsets[gene]
            degrees, squares = degrees + degree, squares + degree * degree
        found[row, 2] = degrees * degrees - squares
        for gene in genes:
            taken[band_of[gene]] = band_offsets[band_of[gene]]
        for place, gene in enumerate(genes):  # a partial Fisher-Yates shuffle of each band
            at, end = taken[band_of[gene]], band_offsets[band_of[gene] + 1]
            other = at + int(uniform[row, place] * (end - at))
            pool[at], pool[other] = pool[other], pool[at]
            drawn[place], taken[band_of[gene]] = pool[at], at + 1
