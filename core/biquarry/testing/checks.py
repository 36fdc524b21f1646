"""The checks for each kind of plugin. One passes by returning, or by raising an InputError."""

import json
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api.again import project
from biquarry.api.analyse import analyse
from biquarry.api.evaluate import evaluate
from biquarry.api.mine import run_miner
from biquarry.api.preparation import PreparationOptions, fit
from biquarry.io import store
from biquarry.io.reading.assemble import assemble
from biquarry.io.reading.text import reading
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError, NotApplicable
from biquarry.model.levels import Levels
from biquarry.model.pattern import Pattern
from biquarry.model.result import Result
from biquarry.model.run import Run
from biquarry.plugin.base import Plugin, blaming
from biquarry.plugin.interfaces import (
    Analysis,
    Discretizer,
    Evaluator,
    Miner,
    Needs,
    Reader,
    Source,
    Transform,
)
from biquarry.testing.cases import ORDINARY, cases

Check = tuple[str, Callable[[], object]]
_BROKEN_FILES = {"an empty file": b"", "a file of noise": bytes(range(256)), "a word": b"gene\n"}


def checks_of(plugin: Plugin, examples: Sequence[Path]) -> Iterator[Check]:
    yield "declaration", partial(_check_declaration, plugin)
    if isinstance(plugin, Source):
        yield "the same data for the same seed", partial(_check_source, plugin)
    elif isinstance(plugin, Reader):
        for name, content in _BROKEN_FILES.items():
            yield name, partial(_check_broken_file, plugin, content)
        for path in examples:
            yield path.name, partial(_check_example, plugin, path)
    else:
        uses: dict[str, Any] = {
            Miner.kind: _mined,
            Analysis.kind: _analysed,
            Transform.kind: _transformed,
            Discretizer.kind: _levels,
            Evaluator.kind: _judged,
        }
        use = uses[plugin.kind]
        for name, data in cases():
            yield name, partial(_check_use, partial(use, plugin), data, name == ORDINARY)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise AssertionError(otherwise)


def _check_declaration(plugin: Plugin) -> None:
    _require(plugin.headline(), "It has no docstring.")
    for name, field in type(plugin).model_fields.items():
        _require(field.description, f"The parameter {name} has no description.")
    again = type(plugin).model_validate(json.loads(json.dumps(plugin.params())))
    _require(again.params() == plugin.params(), "Its parameters do not survive being stored.")


def _check_use(use: Callable[[Dataset, int], Any], data: Dataset, is_ordinary: bool) -> None:
    """The input stays as it was, and a second try, on another number of threads, gives the same."""
    before = _contents(data)
    try:
        first = use(data, 1)
    except InputError as refusal:
        _require(isinstance(refusal, NotApplicable) or not is_ordinary, f"It refused: {refusal}")
        raise
    _require(_contents(data) == before, "It changed its input.")
    _require(
        repr(first) == repr(use(data, 2)),
        "Two tries gave different outcomes. Draw only from run.rng, and never in run.map.",
    )


def _contents(data: Dataset) -> list[Any]:
    tables = [table.to_json() for table in (data.gene_info, data.condition_info)]
    return [data.values.tobytes(), list(data.genes), list(data.conditions), *tables]


def _mined(miner: Miner, data: Dataset, threads: int) -> list[Any]:
    """Mining checks the ids. The result must survive being stored, too."""
    result = run_miner(data, miner, Run(1, threads), PreparationOptions())
    patterns = result.patterns
    _require(patterns.n_genes.all(), "A pattern has no genes.")
    stored = store.unpack(store.pack(result))
    described = [_described(result), _described(stored)]
    _require(repr(described[0]) == repr(described[1]), "Its result changes when it is stored.")
    if result.has_own_activity:
        _require(
            _is_close(project(result, data).to_numpy(), result.activity.to_numpy()),
            "score_samples does not give the activity that it supplied.",
        )
    return described[0]


def _is_close(first: np.ndarray, second: np.ndarray) -> bool:
    size = np.nanmax(np.abs(second), initial=0)
    return first.shape == second.shape and np.allclose(first, second, 0, 1e-6 * size, True)


def _analysed(analysis: Analysis, data: Dataset, threads: int) -> list[Any]:
    """Its tables must survive being stored, and its figures being drawn."""
    found = analyse(data, analysis, seed=1, threads=threads)
    with TemporaryDirectory() as folder:
        found.save(folder)
    return [table.to_csv() for table in found.tables.values()]


def _transformed(step: Transform, data: Dataset, threads: int) -> list[Any]:
    """A sample must come out the same when it is prepared alone, as a new one is."""
    batches = pd.Categorical(np.resize(["first", "second"], len(data.conditions)))
    data = replace(data, design=pd.DataFrame({"batch": batches}, data.conditions))
    try:
        prepared, preparation = fit(data, Needs.NOTHING, PreparationOptions(transform=[step]))
    except InputError as refusal:  # even of ordinary data, which a log refuses
        raise NotApplicable(str(refusal)) from None
    for name in prepared.conditions[:3]:
        alone = preparation.apply(data.take(columns=data.conditions == name))
        together = prepared.values[:, prepared.conditions == name]
        _require(
            _is_close(alone.values, together),
            "A sample comes out differently alone. Learn in fit, and let apply use only that.",
        )
    return [prepared.digest]


def _described(result: Result) -> list[Any]:
    patterns = [vars(p) | {"errors": sorted(p.errors)} for p in result.patterns[:200]]
    tables = [*result.tables.values(), result.first(200).activity, result.first(200).gene_table()]
    return [len(result.patterns), patterns, [table.to_json() for table in tables]]


def _levels(discretizer: Discretizer, data: Dataset, threads: int) -> list[Any]:
    with blaming(discretizer):
        levels = discretizer.discretize(data)
    _require(isinstance(levels, Levels), "It must return Levels.")
    layers = [codes for codes in (levels.first, levels.second) if codes is not None]
    for codes in layers:
        _require(codes.shape == data.values.shape, "Its levels lack the matrix's shape.")
        _require(-1 <= codes.min() <= codes.max() < len(levels.names), "A level has no name.")
        _require((codes[np.isnan(data.values)] == -1).all(), "A missing value has a level.")
    return [levels.names, [codes.tolist() for codes in layers]]


class _Highest(Miner):
    """Something to evaluate: the highest genes in the highest conditions, and the whole matrix."""

    name = "highest"

    def mine(self, data: Dataset, run: Run) -> list[Pattern]:
        values = np.nan_to_num(data.values)
        rows, columns = (np.argsort(-values.sum(axis=axis), kind="stable")[:10] for axis in (1, 0))
        best = Pattern(data.genes[rows], data.conditions[columns])
        return [best, Pattern(data.genes, data.conditions)]


def _judged(evaluator: Evaluator, data: Dataset, threads: int) -> list[Any]:
    outcomes = []
    for result in (
        run_miner(data, _Highest(), Run(), PreparationOptions()),
        Result.from_patterns([], data),
    ):
        evaluation = evaluate(result, data, evaluator, seed=1, threads=threads)
        if evaluation.skipped and len(result.patterns):
            raise NotApplicable(evaluation.skipped)
        undeclared = evaluation.summary.keys() - evaluator.measures.keys()
        _require(not undeclared, f"These measures are not declared: {sorted(undeclared)}.")
        rows = len(evaluation.per_pattern)
        _require(rows in (0, len(result.patterns)), "per_pattern needs a row for each pattern.")
        outcomes.append([evaluation.summary, evaluation.per_pattern.to_csv()])
    return outcomes


def _check_source(source: Source) -> None:
    with blaming(source):
        first, second = (source.load(Run(1, threads)) for threads in (1, 2))
    _require(_contents(first) == _contents(second), "Two draws differ. Draw only from run.rng.")
    _require(first.truth == second.truth, "Two draws have different truths.")
    if first.truth:
        is_placed = first.truth.genes.isin(first.genes).all()
        _require(is_placed, "Its truth has genes that its matrix lacks.")


def _read(reader: Reader, path: Path) -> Dataset:
    with blaming(reader), reading(path):
        return assemble(partial(reader.read, path), {}, path)


def _check_broken_file(reader: Reader, content: bytes) -> None:
    with TemporaryDirectory() as folder:
        path = Path(folder, f"broken{next(iter(reader.suffixes), '')}")
        path.write_bytes(content)
        _read(reader, path)


def _check_example(reader: Reader, path: Path) -> None:
    before = path.read_bytes()
    _require(reader.is_fallback or reader.recognises(path), "It does not recognise the file.")
    try:
        first, second = _read(reader, path), _read(reader, path)
    except InputError as refusal:
        raise AssertionError(f"It refused: {refusal}") from None
    _require(_contents(first) == _contents(second), "Two readings differ.")
    _require(path.read_bytes() == before, "It changed the file.")
