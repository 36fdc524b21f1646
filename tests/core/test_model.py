import threading
import time

import numpy as np
import pytest

import biquarry as bq
from helpers import block, dataset

DATA = dataset(np.zeros((5, 70)))
RICH = [
    block(
        [3, 1],
        [2, 65],
        scores={"score": 1.5},
        notes={"model": "shift"},
        gene_columns={"sign": [1, -1], "interval": ["low", "high"]},
        condition_columns={"level": ["up", "down"]},
        errors=[("g1", "c65")],
    ),
    block([0], [0, 1, 2], scores={"other": 2}),
    block([], []),
]


def collected(patterns):
    return bq.PatternSet.of(patterns, DATA.genes, DATA.conditions)


def test_a_pattern_set_gives_back_its_patterns():
    patterns = collected(RICH)
    assert list(patterns) == RICH
    assert patterns[-2] == RICH[1]
    assert list(patterns[::-1]) == RICH[::-1]
    assert list(patterns[np.array([True, False, True])]) == RICH[::2]
    assert list(patterns[[]]) == []
    with pytest.raises(IndexError):
        patterns[3]


def test_condition_columns_follow_their_conditions():
    pattern = collected([block([0], [5, 2], condition_columns={"rank": [1, 2]})])[0]
    assert (pattern.conditions, pattern.condition_columns) == (["c2", "c5"], {"rank": [2, 1]})


def test_frame_and_masks():
    patterns = collected(RICH)
    frame = patterns.to_frame()
    assert list(frame) == ["n_genes", "n_conditions", "score", "other", "model", "genes"]
    assert frame["n_conditions"].tolist() == [2, 3, 0]
    rows, columns = patterns.to_masks()
    assert (rows.shape, columns.shape) == ((3, 5), (3, 70))
    assert (np.flatnonzero(rows[0]).tolist(), np.flatnonzero(columns[0]).tolist()) == (
        [1, 3],
        [2, 65],
    )


def test_patterns_move_to_another_matrix_by_id():
    moved = collected(RICH).over(DATA.genes[::-1], DATA.conditions)
    assert list(moved) == RICH
    assert moved.rows(0).tolist() == [1, 3]
    assert moved.over(DATA.genes, DATA.conditions[::-1])[0].errors == RICH[0].errors
    with pytest.raises(bq.InputError, match="'g3'"):
        moved.over(DATA.genes[:3], DATA.conditions)


def test_a_dataset_is_read_only_and_its_own():
    values = np.zeros((2, 2))
    data = dataset(values)
    values[0, 0] = 1
    assert data.values[0, 0] == 0
    with pytest.raises(ValueError, match="read-only"):
        data.values[0, 0] = 1


@pytest.mark.parametrize(
    ("values", "genes", "message"),
    [
        ([[1, 2]], "ab", "Genes go in rows"),
        ([[1], [2]], "aa", "repeated"),
        ([[np.inf]], "a", "infinite"),
    ],
)
def test_a_dataset_refuses_nonsense(values, genes, message):
    with pytest.raises(bq.InputError, match=message):
        bq.Dataset(np.array(values), list(genes), ["c"])


def test_map_keeps_the_order_and_uses_its_threads():
    barrier = threading.Barrier(2, timeout=30)

    def work(item):
        barrier.wait()
        time.sleep(0.001 * (item % 2 == 0))
        return item

    assert list(bq.Run(threads=2).map(work, range(20))) == list(range(20))


def test_map_stops_at_an_interrupt():
    started = []

    def work(item):
        started.append(item)
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(bq.Run(threads=2).map(work, range(1000)))
    assert len(started) < 10
