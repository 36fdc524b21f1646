"""Running one miner on one dataset."""

import logging
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version
from weakref import WeakSet

import pandas as pd

from biquarry.api import DEFAULT_MINER, log
from biquarry.api.contracts import checked_findings
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import fit
from biquarry.api.progress import display_for
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.result import Graphs, Provenance, Result
from biquarry.model.run import Display, Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import SEES_SAMPLES, Miner, Needs

_introduced: WeakSet[Dataset] = WeakSet()  # what reading noted is told once


def mine(
    data: Dataset,
    miner: Miner | str = DEFAULT_MINER,
    *,
    transform: str = "auto",
    top_genes: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Display = False,
) -> Result:
    """Prepare the data, and find their patterns.

    `transform` is "auto", "none" or steps such as "log2,center". `top_genes` keeps only that many
    of the most variable genes. What was done is logged, and kept in the result's notes.
    """
    if not isinstance(data, Dataset):
        raise InputError("Mine a Dataset: make one with biquarry.read or Dataset.from_frame.")
    run = Run(seed, threads, display_for(progress))
    if data not in _introduced:
        _introduced.add(data)
        for note in data.notes:
            log.warning(note)
    return run_miner(data, as_plugin(Miner, miner), run, transform, top_genes, log.log)


def run_miner(
    data: Dataset,
    miner: Miner,
    run: Run,
    transform: str,
    top_genes: int | None,
    tell: Callable[[int, str], object] = lambda level, note: None,
) -> Result:
    """The work of `mine`. It tells each note as soon as it is known, with a level of logging."""
    started = time.perf_counter()
    prepared, preparation = fit(data, miner.requirements(), transform, top_genes)
    unasked = transform == "auto" and preparation.record["steps"]
    tell(logging.WARNING if unasked else logging.INFO, preparation.record["summary"])
    shown = _blinded(replace(prepared, raw=data), miner.requirements())
    with blaming(miner):
        patterns, findings = checked_findings(
            miner, miner.mine(shown, run) if len(shown.genes) else [], shown
        )
        resolved = miner.with_params(**findings.resolved)
    notes = list(findings.notes)
    if findings.if_empty and not len(patterns):
        notes.append(findings.if_empty)
    for note in notes:
        tell(logging.INFO, note)
    provenance = Provenance(
        miner=miner.name,
        params=resolved.params(),
        requested=miner.params(),
        supervised=miner.is_supervised(),
        seed=run.seed,
        input={**data.origin, "hash": data.digest},
        preparation=preparation.record,
        notes=[*data.notes, preparation.record["summary"], *notes],
        versions=dict(versions()),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=round(time.perf_counter() - started, 4),
    )
    return Result(
        patterns.over(data.genes, data.conditions),
        provenance,
        dict(findings.tables),
        Graphs(findings.graphs),
        findings.truncated,
        preparation.fitted,
        miner_class=type(miner),
    )


def _blinded(data: Dataset, needs: Needs) -> Dataset:
    """The data without anything that could give the answer away."""
    raw = _blinded(data.raw, Needs.NOTHING) if data.raw and Needs.RAW in needs else None
    blind = replace(data, truth=None, gene_sets=None, origin={}, raw=raw)
    if needs & SEES_SAMPLES:
        return blind
    return replace(blind, condition_info=pd.DataFrame(), label=None)


@cache
def versions() -> dict[str, str]:
    return {name: version(name) for name in ("biquarry", "numba", "numpy", "pandas", "scipy")}
