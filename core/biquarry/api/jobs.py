"""Mining into a folder and evaluating from one, as the commands do."""

from collections.abc import Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from biquarry.api import defaults
from biquarry.api.evaluate import evaluate
from biquarry.api.load import load
from biquarry.api.mine import mine
from biquarry.api.preparation import PreparationOptions
from biquarry.api.read import read_input
from biquarry.io import store
from biquarry.io.evaluations import evaluation_files
from biquarry.io.export import PATTERN_FILES, result_exports, write_tsv
from biquarry.io.folder import FORMAT_VERSION, REPORT, add_files, check_writable, refuse_different
from biquarry.model.dataset import Dataset
from biquarry.model.evaluation import Evaluation
from biquarry.model.result import Result
from biquarry.plugin.interfaces import Evaluator, Miner

_TRAITS = "traits.tsv"


def mine_to_folder(
    data: Dataset,
    miner: Miner,
    evaluators: Sequence[Evaluator],
    folder: Path,
    overwrite: bool,
    *,
    options: PreparationOptions,
    seed: int,
    threads: int | None,
) -> tuple[Result, list[Evaluation]]:
    """Mine, perhaps evaluate, and write it all. What can be refused is refused before mining."""
    traits = [_TRAITS for each in evaluators if each.name == defaults.TRAIT_EVALUATOR]
    earlier = check_writable(folder / store.MANIFEST, [*PATTERN_FILES, *traits, REPORT])
    job = FORMAT_VERSION, miner.name, miner.params(), seed, data.digest, options.record()
    if earlier and not overwrite and _job_of(earlier) != job:
        raise refuse_different(folder)
    for evaluator in evaluators:
        evaluator.check(data)
    result = mine(
        data,
        miner,
        **dict(options),
        seed=seed,
        threads=threads,
        progress=True,
    )
    exports = dict(result_exports(result))
    evaluations = [
        evaluate(result, data, evaluator, seed=seed, threads=threads, progress=True)
        for evaluator in evaluators
    ]
    for evaluation in evaluations:
        exports |= evaluation_files(evaluation, seed)
        if evaluation.evaluator == defaults.TRAIT_EVALUATOR:
            exports[_TRAITS] = partial(write_tsv, evaluation.tables["traits"])
    store.save(result, folder, overwrite=overwrite, exports=exports)
    return result, evaluations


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
