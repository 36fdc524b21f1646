"""Commands that are started together in one folder."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier

import pytest

import biquarry as bq
from biquarry.io import store
from biquarry.io.folder import add_files, text_writer


def together(count, write):
    """Each thread's outcome, when all have staged their files before any moves them in."""
    barrier = Barrier(count)

    def attempt(number):
        def writer(path):
            path.write_text(str(number))
            barrier.wait(30)

        try:
            return write(number, {f"{number}.txt": writer}) or "written"
        except bq.InputError as refusal:
            return str(refusal)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(attempt, range(count)))


@pytest.mark.parametrize("exists", [False, True])
def test_of_different_results_just_one_is_written(tmp_path, planted, exists):
    folder = tmp_path if exists else tmp_path / "new"
    results = [bq.mine(planted, "random", seed=seed) for seed in range(6)]
    outcomes = together(6, lambda n, files: store.save(results[n], folder, exports=files))
    assert sum("different result" in outcome for outcome in outcomes) == 5
    assert bq.load(folder).patterns == results[outcomes.index("written")].patterns


def test_files_that_are_added_together_are_all_listed(tmp_path, planted):
    bq.mine(planted, "random").save(tmp_path)
    as_read = store.manifest_of(tmp_path)
    together(6, lambda _, files: add_files(tmp_path / store.MANIFEST, as_read, files))
    assert {f"{number}.txt" for number in range(6)} <= {*store.manifest_of(tmp_path)["files"]}


def test_nothing_is_added_to_a_result_that_has_been_replaced(tmp_path, planted):
    bq.mine(planted, "random").save(tmp_path)
    as_read = store.manifest_of(tmp_path)
    bq.mine(planted, "random", seed=1).save(tmp_path, overwrite=True)
    with pytest.raises(bq.InputError, match="different result"):
        add_files(tmp_path / store.MANIFEST, as_read, {"late.txt": text_writer("stale")})
