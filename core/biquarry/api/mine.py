"""Running one miner on one dataset."""

import time
from dataclasses import replace
from datetime import UTC, datetime
from functools import cache
from importlib.metadata import version

import pandas as pd

from biquarry.api.contracts import checked_findings
from biquarry.api.plugins import as_plugin, blaming
from biquarry.api.progress import display_for
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.result import Graphs, Provenance, Result
from biquarry.model.run import Display, Run
from biquarry.plugin.interfaces import Miner, Needs

DEFAULT_MINER = "et-bicluster"


def mine(
    data: Dataset,
    miner: Miner | str = DEFAULT_MINER,
    *,
    transform: str = "none",
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Display = False,
) -> Result:
    """Prepare the data as `transform` says, and find its patterns."""
    if not isinstance(data, Dataset):
        raise InputError("Mine a Dataset: make one with biquarry.read or Dataset.from_frame.")
    miner, run = as_plugin(Miner, miner), Run(seed, threads, display_for(progress))
    started = time.perf_counter()
    shown = _blinded(data, miner.needs)
    with blaming(miner):
        patterns, findings = checked_findings(miner, miner.mine(shown, run), shown)
        resolved = miner.with_params(**findings.resolved)
    provenance = Provenance(
        miner=miner.name,
        params=resolved.params(),
        requested=miner.params(),
        seed=run.seed,
        input={**data.origin, "hash": data.digest},
        preparation={"transform": transform},
        notes=[*data.notes, *findings.notes],
        versions=dict(_versions()),
        created=datetime.now(UTC).isoformat(timespec="seconds"),
        seconds=round(time.perf_counter() - started, 4),
    )
    return Result(
        patterns.over(data.genes, data.conditions),
        provenance,
        dict(findings.tables),
        Graphs(findings.graphs),
        findings.truncated,
        miner_class=type(miner),
    )


def _blinded(data: Dataset, needs: Needs) -> Dataset:
    """The data without anything that could give the answer away."""
    blind = replace(data, truth=None, gene_sets=None, origin={}, raw=None)
    if Needs.LABELS in needs:
        return blind
    return replace(blind, condition_info=pd.DataFrame(), label=None)


@cache
def _versions() -> dict[str, str]:
    return {name: version(name) for name in ("biquarry", "numba", "numpy", "pandas", "scipy")}
