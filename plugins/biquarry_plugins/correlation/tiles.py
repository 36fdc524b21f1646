"""The tiles on and above the diagonal, computed on threads or on a Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations_with_replacement
from typing import Any, NamedTuple

import numpy as np

from biquarry import Run
from biquarry.kit import Correlator, Floats, connected, single_threaded

_TASK = "Correlating"
_AHEAD = 4  # tiles for each thread of a cluster, so that finished ones do not fill its memory


class Tile(NamedTuple):
    rows: slice
    columns: slice
    values: Floats


def each_tile[Outcome](
    correlator: Correlator, vectors: Floats, use: Callable[[Tile], Outcome], run: Run
) -> Iterator[Outcome]:
    """What `use` makes of each tile, in a fixed order. It runs where the tile is computed."""
    size = correlator.block_size(vectors.shape[1])
    spans = [slice(at, min(at + size, len(vectors))) for at in range(0, len(vectors), size)]
    pairs = [*combinations_with_replacement(range(len(spans)), 2)]
    compute = partial(_computed, correlator, use, spans)
    if run.scheduler:
        yield from _on_cluster(correlator, [vectors[span] for span in spans], compute, pairs, run)
        return
    with single_threaded():
        blocks = [*run.map(lambda span: correlator.block(vectors[span]), spans, "Preparing")]
        yield from run.map(lambda at: compute(at, blocks[at[0]], blocks[at[1]]), pairs, _TASK)


def _computed[Outcome](
    correlator: Correlator,
    use: Callable[[Tile], Outcome],
    spans: list[slice],
    at: tuple[int, int],
    first: Any,
    second: Any,
) -> Outcome:
    values = correlator.tile(first, first if at[0] == at[1] else second)
    if at[0] == at[1]:
        own = values.diagonal() * 0 + (correlator.method != "euclidean")  # NaN stays
        values = np.where(np.tri(len(values), dtype=bool), values.T, values)
        np.fill_diagonal(values, own)
    return use(Tile(spans[at[0]], spans[at[1]], values))


def _on_cluster[Outcome](
    correlator: Correlator,
    parts: list[Floats],
    compute: Callable[..., Outcome],
    pairs: list[tuple[int, int]],
    run: Run,
) -> Iterator[Outcome]:
    """A block's values are part of its task, so the scheduler can redo all that a worker loses."""
    with connected(str(run.scheduler)) as client, run.progress(_TASK, len(pairs)) as advance:
        blocks = [client.submit(correlator.block, part, pure=False) for part in parts]
        pending, most = deque[Any](), _AHEAD * sum(client.nthreads().values())
        for number, at in enumerate(pairs, 1):
            pending.append(client.submit(_alone, compute, at, *(blocks[i] for i in at), pure=False))
            while len(pending) > (most if number < len(pairs) else 0):
                yield pending.popleft().result()
                advance()


def _alone[Outcome](compute: Callable[..., Outcome], *arguments: Any) -> Outcome:
    with single_threaded():
        return compute(*arguments)
