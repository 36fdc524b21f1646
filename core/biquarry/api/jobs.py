"""Mining into a folder and evaluating from one, as the commands do."""

import logging
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from biquarry.api.evaluate import evaluate
from biquarry.api.mine import mine
from biquarry.api.read import read_input
from biquarry.io import store
from biquarry.io.export import PATTERN_FILES, evaluation_exports, pattern_exports
from biquarry.io.folder import check_writable, refuse_different, short_hash
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation
from biquarry.model.result import Result
from biquarry.plugin.interfaces import Evaluator, Miner

log = logging.getLogger("biquarry")


def mine_to_folder(
    data: Dataset,
    miner: Miner,
    evaluator: Evaluator | None,
    folder: Path,
    overwrite: bool,
    transform: str,
    *,
    seed: int,
    threads: int | None,
) -> tuple[Result, Evaluation | None]:
    """Mine, perhaps evaluate, and write it all. What can be refused is refused before mining."""
    earlier = check_writable(folder / store.MANIFEST, PATTERN_FILES)
    if earlier and not overwrite and not _same_job(earlier, data, miner, seed):
        raise refuse_different(folder)
    if evaluator:
        evaluator.check(data)
    result = mine(data, miner, transform=transform, seed=seed, threads=threads, progress=True)
    for note in result.provenance["notes"]:
        log.info(note)
    store.save(result, folder, overwrite=overwrite, exports=pattern_exports(result.patterns))
    if evaluator is None:
        return result, None
    return result, _evaluate_into(folder, result, data, evaluator, seed, threads)[0]


def evaluate_folder(
    folder: Path, evaluator: Evaluator, moved_to: Path | None, *, seed: int, threads: int | None
) -> tuple[Evaluation, list[str]]:
    """Evaluate a stored result on its input. Returns the files that were added beside it too."""
    result = store.load(folder)
    return _evaluate_into(folder, result, read_input(result, moved_to), evaluator, seed, threads)


def _evaluate_into(
    folder: Path,
    result: Result,
    data: Dataset,
    evaluator: Evaluator,
    seed: int,
    threads: int | None,
) -> tuple[Evaluation, list[str]]:
    evaluation = evaluate(result, data, evaluator, seed=seed, threads=threads, progress=True)
    if evaluation.skipped:
        return evaluation, []
    # Different evaluations get different names, so that none replaces another.
    stem = f"{evaluator.name}-{short_hash([evaluator.params(), seed, evaluation.summary], 6)}"
    exports = evaluation_exports(evaluation, stem)
    store.add_exports(folder, exports)
    return evaluation, list(exports)


def _same_job(earlier: Mapping[str, Any], data: Dataset, miner: Miner, seed: int) -> bool:
    job = {"miner": miner.name, "requested": miner.params(), "seed": seed}
    same = all(earlier[key] == value for key, value in job.items())
    return same and earlier["input"]["hash"] == data.digest
