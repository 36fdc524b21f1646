"""Running one analysis on one dataset."""

from collections.abc import Sequence
from dataclasses import replace

from biquarry.api import log
from biquarry.api.contracts import checked_analysis
from biquarry.api.mine import blinded
from biquarry.api.plugins import as_plugin
from biquarry.api.preparation import PreparationOptions, fit
from biquarry.api.preparation.options import GivenScale, Steps
from biquarry.api.progress import display_for
from biquarry.api.provenance import now, tell_of_preparation, tell_of_reading, versions
from biquarry.api.read import as_dataset
from biquarry.model.analysis import AnalysisResult
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.run import Display, Run
from biquarry.plugin.base import blaming
from biquarry.plugin.interfaces import Analysis, Needs


def analyse(
    data: Dataset,
    analysis: Analysis | str,
    *,
    transform: Steps = "auto",
    top_genes: int | None = None,
    scale: GivenScale = "auto",
    adjust_for: Sequence[str] | None = None,
    seed: int = 0,
    threads: int | None = None,
    progress: bool | Display = False,
    scheduler: str | None = None,
) -> AnalysisResult:
    """Prepare the data, and run an analysis, which gives tables and figures instead of patterns.

    Parameters
    ----------
    data : Dataset
        As read.
    analysis : Analysis or str
        An analysis, or the name of one to run at its defaults.
    transform, top_genes, scale, adjust_for, seed, threads, progress
        As for `mine`.
    scheduler : str, optional
        The address of a Dask cluster whose workers have biquarry, for `correlation`.

    Returns
    -------
    AnalysisResult

    Examples
    --------
    >>> class Totals(bq.Analysis):
    ...     name = "totals"
    ...     def analyse(self, data, run):
    ...         return bq.AnalysisResult({"samples": data.to_frame().sum().to_frame("total")})
    >>> data = bq.Dataset([[1, 2], [3, 4]], ["a", "b"], ["x", "y"])
    >>> bq.analyse(data, Totals(), transform="none").tables["samples"]["total"].to_dict()
    {'x': 4.0, 'y': 6.0}
    """
    options = PreparationOptions.of(
        transform=transform, top_genes=top_genes, scale=scale, adjust_for=adjust_for
    )
    analysis = as_plugin(Analysis, analysis)
    if scheduler and not analysis.distributes:
        raise InputError(f"{analysis.name!r} works on one machine, so it takes no scheduler.")
    run = Run(seed, threads, display_for(progress), scheduler)
    tell_of_reading(data := as_dataset(data))
    prepared, preparation = fit(data, analysis.needs, options)
    told = tell_of_preparation(preparation, log.log)
    with blaming(analysis):
        returned = analysis.analyse(blinded(prepared, Needs.SAMPLE_INFO | Needs.RAW), run)
    found = checked_analysis(analysis, returned)
    for note in found.notes:
        log.info(note)
    provenance = {
        "analysis": analysis.name,
        "params": analysis.params(),
        "seed": run.seed,
        "input": {**data.origin, "hash": data.digest},
        "preparation": preparation.record,
        "versions": dict(versions()),
        "created": now(),
    }
    return replace(found, notes=[*data.notes, *told, *found.notes], provenance=provenance)
