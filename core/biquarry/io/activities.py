"""Activities as Arrow tables, and back. docs/results.md describes the columns."""

from collections.abc import Callable, Collection

import numpy as np
import pandas as pd
import pyarrow as pa

from biquarry.model.activity import Activities, ActivitySource, NotStored, PreparedValues
from biquarry.model.arrays import Floats
from biquarry.model.dataset import Dataset
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Result

_FEW_PATTERNS = 1000


def activities_to_tables(result: Result) -> dict[str, pa.Table]:
    """Where the patterns far outnumber their genes, those genes' values are stored instead."""
    source, patterns = result.activity_source, result.patterns
    is_many = len(patterns) > _FEW_PATTERNS
    if is_many and isinstance(source, PreparedValues) and source.supplied is None:
        members = source.of_members(patterns)
        if len(patterns) > len(members.genes):
            values = members.to_frame().reindex(columns=patterns.conditions).to_numpy()
            return {
                "values": pa.table({"gene": _text(members.genes), "values": _rows(values)}),
                "measured": pa.table({"id": _text(members.conditions[source.has_values])}),
            }
    found = result.activities
    if found.unavailable:
        return {}
    means = found.gene_means
    return {
        "activity": pa.table({"activity": _rows(result.activity.to_numpy().T)}),
        "weights": pa.table({"weight": found.weights, "correlation": found.correlations}),
        "means": pa.table({"gene": _text(means.index), "mean": means.to_numpy(float)}),
    }


def activities_from_tables(
    read: Callable[[str], pa.Table], stored: Collection[str], patterns: PatternSet
) -> ActivitySource:
    """The inverse of `activities_to_tables`, given the names of the `stored` tables."""
    conditions = patterns.conditions
    if "values" in stored:
        table = read("values")
        values = _matrix(table["values"], len(conditions))
        has_values = conditions.isin(read("measured")["id"].to_pylist())
        return PreparedValues(Dataset(values, table["gene"].to_pylist(), conditions), has_values)
    if "activity" not in stored:
        return NotStored()
    weights, means = read("weights"), read("means")
    return Activities(
        pd.DataFrame(_matrix(read("activity")["activity"], len(conditions)).T, conditions),
        patterns.offsets,
        weights["weight"].to_numpy(),
        weights["correlation"].to_numpy(),
        pd.Series(means["mean"].to_numpy(), means["gene"].to_pylist()),
    )


def _text(ids: pd.Index) -> pa.Array:
    return pa.array(ids.tolist(), pa.string())


def _rows(matrix: Floats) -> pa.Array:
    offsets = np.arange(len(matrix) + 1) * matrix.shape[1]
    return pa.LargeListArray.from_arrays(offsets, pa.array(matrix.ravel(), pa.float64()))


def _matrix(column: pa.ChunkedArray, width: int) -> Floats:
    return np.asarray(column.combine_chunks().flatten().to_numpy()).reshape(len(column), width)
