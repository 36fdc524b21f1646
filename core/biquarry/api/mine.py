"""Running one miner on one dataset."""

import logging
import time
from collections.abc import Callable, Sequence
from dataclasses import replace

import pandas as pd

from biquarry.api import defaults, log
from biquarry.api.contracts import checked_findings
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import PreparationOptions, fit
from biquarry.api.preparation.options import GivenScale, Steps
from biquarry.api.progress import display_for
from biquarry.api.provenance import now, tell_of_preparation, tell_of_reading, versions
from biquarry.api.read import as_dataset
from biquarry.model.activity import ActivitySource, PreparedValues
from biquarry.model.dataset import Dataset
from biquarry.model.findings import Graphs
from biquarry.model.result import Provenance, Result
from biquarry.model.run import Display, Run
from biquarry.model.sparse import passes_on
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import SEES_SAMPLES, Miner, Needs


def mine(
    data: Dataset,
    miner: Miner | str = defaults.MINER,
    *,
    transform: Steps = "auto",
    top_genes: int | None = None,
    scale: GivenScale = "auto",
    adjust_for: Sequence[str] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Display = False,
) -> Result:
    """Prepare the data, and find their patterns.

    What was done is logged, and kept in the result's notes.

    Parameters
    ----------
    data : Dataset
        As read.
    miner : Miner or str
        A miner, or the name of one to run at its defaults.
    transform : str or list
        "auto", "none", or steps such as "log2,center". A list may hold names and Transforms.
    top_genes : int, optional
        Keep only this many of the most variable genes.
    scale : {"auto", "counts", "intensities", "log", "ratios"}
        What the values are, if they are not to be recognised.
    adjust_for : list of str, optional
        Columns of the sample sheet whose effect is removed, such as batches.
    seed : int
        The seed of all random draws.
    threads : int, optional
        By default, one for each core. The result does not depend on it.
    progress : bool
        Whether to show progress bars.

    Returns
    -------
    Result

    Examples
    --------
    >>> data = bq.source("planted", n_biclusters=2).load(bq.Run())
    >>> result = bq.mine(data, "isa")
    >>> result.activity.shape
    (100, 2)
    """
    options = PreparationOptions.of(
        transform=transform, top_genes=top_genes, scale=scale, adjust_for=adjust_for
    )
    run = Run(seed, threads, display_for(progress))
    tell_of_reading(data := as_dataset(data))
    with passes_on(run):
        return run_miner(data, as_plugin(Miner, miner), run, options, log.log)


def run_miner(
    data: Dataset,
    miner: Miner,
    run: Run,
    options: PreparationOptions,
    tell: Callable[[int, str], object] = lambda level, note: None,
) -> Result:
    """The work of `mine`. It tells each note as soon as it is known, with a level of logging."""
    started = time.perf_counter()
    prepared, preparation = fit(data, miner.requirements(), options)
    told = tell_of_preparation(preparation, tell)
    shown = blinded(prepared, miner.requirements())
    with blaming(miner):
        patterns, findings = checked_findings(
            miner, miner.mine(shown, run) if len(shown.genes) else [], shown
        )
        resolved = miner.with_params(**findings.resolved)
    why_empty = "" if len(patterns) else findings.if_empty
    notes = [*findings.notes, *filter(None, [why_empty])]
    for note in notes:
        tell(logging.INFO, note)
    provenance = Provenance(
        miner=miner.name,
        params=resolved.params(),
        requested=miner.params(),
        supervised=miner.is_supervised() or preparation.uses_labels(data),
        seed=run.seed,
        input={**data.origin, "hash": data.digest},
        preparation=preparation.record,
        notes=[*data.notes, *told, *notes],
        versions=dict(versions()),
        created=now(),
        seconds=round(time.perf_counter() - started, 4),
    )
    patterns = patterns.over(data.genes, data.conditions)
    source: ActivitySource = PreparedValues.of(prepared, findings.activity)
    if prepared.is_sparse and findings.activity is not None:
        source = source.activities(patterns)  # so that the result outlives a file that was read
    return Result(
        patterns,
        provenance,
        source,
        dict(findings.tables),
        Graphs(findings.graphs),
        findings.truncated,
        why_empty,
        findings.activity is not None,
        preparation.fitted,
        data.symbols,
        {**preparation.classes, f"{miner.kind}/{miner.name}": type(miner)},
    )


def blinded(data: Dataset, needs: Needs) -> Dataset:
    """The data without anything that could give the answer away."""
    raw = None
    if data.raw and Needs.RAW in needs:
        raw = blinded(data.raw, Needs.NOTHING)
        if len(raw.conditions) > len(data.conditions):
            raw = raw.take(columns=raw.conditions.get_indexer(data.conditions))
    blind = replace(data, truth=None, gene_sets=None, origin={}, raw=raw)
    if needs & SEES_SAMPLES:
        return blind
    return replace(blind, condition_info=pd.DataFrame(), label=None)
