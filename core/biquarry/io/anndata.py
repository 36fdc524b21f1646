"""Writing a result into an AnnData."""

import json
from typing import Any

import numpy as np
import pandas as pd

from biquarry.io.reading.duplicates import numbered
from biquarry.model.errors import InputError, examples
from biquarry.model.result import Result


def annotate(adata: Any, result: Result, key: str) -> None:
    """The AnnData's genes and cells may be others than the result's, or in another order."""
    patterns, (genes, conditions) = result.patterns, result.memberships()
    weights = np.zeros(genes.shape)
    owners = np.repeat(np.arange(len(patterns)), patterns.n_genes)
    weights[patterns.gene_rows, owners] = result.activities.weights
    weight_table = pd.DataFrame(weights, genes.index, genes.columns)
    varm = {
        key: _aligned(genes, adata, "var_names", False),
        f"{key}_weights": _aligned(weight_table, adata, "var_names", 0.0),
    }
    obsm = {key: _aligned(conditions, adata, "obs_names", False)}
    if not result.activities.unavailable:
        obsm[f"{key}_activity"] = _aligned(result.activity, adata, "obs_names", np.nan)
    adata.varm.update(varm)
    adata.obsm.update(obsm)
    scores = patterns.to_frame(genes=False).set_axis(patterns.names)
    adata.uns[key] = {"patterns": scores, "provenance": json.dumps(result.provenance)}


def _aligned(table: pd.DataFrame, adata: Any, axis: str, absent: float) -> pd.DataFrame:
    names = getattr(adata, axis)
    ids = numbered(names)
    if not table.index.isin(ids).any():
        raise InputError(
            f"The AnnData has ids like {examples(ids, 3)} in {axis}, and the result has "
            f"{examples(table.index, 3)}."
        )
    return table.reindex(ids, fill_value=absent).set_axis(names)
