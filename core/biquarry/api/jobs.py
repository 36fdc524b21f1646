"""Mining into a folder and evaluating from one, as the commands do."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from biquarry.api.evaluate import evaluate
from biquarry.api.load import load
from biquarry.api.mine import mine
from biquarry.api.preparation import PreparationOptions
from biquarry.api.read import read_input
from biquarry.io import store
from biquarry.io.evaluations import evaluation_files
from biquarry.io.export import PATTERN_FILES, result_exports
from biquarry.io.folder import FORMAT_VERSION, REPORT, add_files, check_writable, refuse_different
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation
from biquarry.model.result import Result
from biquarry.plugin.interfaces import Evaluator, Miner


def mine_to_folder(
    data: Dataset,
    miner: Miner,
    evaluator: Evaluator | None,
    folder: Path,
    overwrite: bool,
    *,
    options: PreparationOptions,
    seed: int,
    threads: int | None,
) -> tuple[Result, Evaluation | None]:
    """Mine, perhaps evaluate, and write it all. What can be refused is refused before mining."""
    earlier = check_writable(folder / store.MANIFEST, [*PATTERN_FILES, REPORT])
    job = FORMAT_VERSION, miner.name, miner.params(), seed, data.digest, options.record()
    if earlier and not overwrite and _job_of(earlier) != job:
        raise refuse_different(folder)
    if evaluator:
        evaluator.check(data)
    result = mine(
        data,
        miner,
        **dict(options),
        seed=seed,
        threads=threads,
        progress=True,
    )
    exports, evaluation = result_exports(result), None
    if evaluator:
        evaluation = evaluate(result, data, evaluator, seed=seed, threads=threads, progress=True)
        exports = {**exports, **evaluation_files(evaluation, seed)}
    store.save(result, folder, overwrite=overwrite, exports=exports)
    return result, evaluation


def evaluate_folder(
    folder: Path,
    evaluator: Evaluator,
    moved_to: Path | None,
    reading: Mapping[str, Any],
    *,
    seed: int,
    threads: int | None,
) -> tuple[Evaluation, list[str]]:
    """Evaluate a stored result on its input. Returns the files that were added beside it too."""
    manifest, result = store.manifest_of(folder), load(folder)
    data = read_input(result, moved_to, reading)
    evaluation = evaluate(result, data, evaluator, seed=seed, threads=threads, progress=True)
    if exports := evaluation_files(evaluation, seed):
        add_files(folder / store.MANIFEST, manifest, exports)
    return evaluation, [name for name in exports if name.endswith(".tsv")]


def _job_of(stored: Mapping[str, Any]) -> tuple[Any, ...]:
    asked = {key: stored["preparation"].get(key) for key in PreparationOptions().record()}
    own = (stored[key] for key in ("format_version", "miner", "requested", "seed"))
    return *own, stored["input"]["hash"], asked
