"""FMACA's clusters and rules, as people read them."""

import numpy as np
import pandas as pd

from biquarry import Result

_GENES_LISTED = 2000  # of one cluster


def tables_of(result: Result) -> dict[str, pd.DataFrame]:
    tables = {
        "Clusters\nEach has its genes in the order of their membership. Its mode is the gene at "
        "its centre.": _clusters(result)
    }
    if len(rules := result.tables.get("rules", ())):
        title = (
            "Rules\nSupport is the number of samples that meet the condition, and confidence the "
            "share of those that are of the class. The weight of evidence is negative if the "
            "condition speaks against the class."
        )
        tables[title] = pd.DataFrame(rules).pipe(_rules, result)
    return tables


def worded(result: Result, rules: pd.DataFrame) -> list[str]:
    """Each rule's condition, such as "DES low and MYL9 low"."""
    intervals = result.tables["intervals"]
    is_highest, is_lowest = (np.isinf(intervals[end].astype(float)) for end in ("up_to", "above"))
    levels = pd.Series(np.select([is_highest, is_lowest], ["high", "low"], "middle"))
    levels = ("= " + intervals["category"].astype("string")).fillna(levels)
    words = _named(result, intervals["gene"]) + " " + levels
    return [" and ".join(words[place] for place in own) for own in rules["intervals"]]


def _rules(rules: pd.DataFrame, result: Result) -> pd.DataFrame:
    columns = {
        "if": worded(result, rules),
        "class": rules["class"],
        "support": rules["samples"],
        "confidence": rules["confidence"],
        "weight": rules["weight"],
        "in the file's units": rules["rule"].str.rpartition(" => ")[0],
    }
    return pd.DataFrame(columns)


def _clusters(result: Result) -> pd.DataFrame:
    genes = result.tables["clusters"]
    genes = genes.assign(share=result.tables["memberships"].max(axis=1).to_numpy())
    genes = genes[genes["cluster"] >= 0].sort_values("share", ascending=False, kind="stable")
    groups = genes.assign(gene=_named(result, genes["gene"]), mode=_named(result, genes["mode"]))
    return groups.groupby("cluster", as_index=False).agg(
        mode=("mode", "first"),
        size=("gene", "size"),
        genes=("gene", lambda names: ", ".join(names[:_GENES_LISTED])),
    )


def _named(result: Result, genes: pd.Series) -> pd.Series:
    """Symbols for ids, where there are any."""
    return genes if result.symbols is None else genes.map(result.symbols).fillna(genes)
