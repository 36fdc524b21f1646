"""What an analysis gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from biquarry.model import upward
from biquarry.model.figure import Figure


@dataclass(frozen=True, eq=False)
class AnalysisResult:
    """The tables and figures of one run of an analysis.

    Parameters
    ----------
    tables : mapping of str to DataFrame
        The names are of letters, digits, - and _, and so are those of the figures.
    figures : sequence of Figure
    notes : sequence of str
        Sentences for the user.
    provenance : mapping
        The core fills it with the analysis, its parameters, the input and the preparation.

    Examples
    --------
    >>> found = bq.AnalysisResult({"totals": pd.DataFrame({"reads": [7, 9]})})
    >>> found.save("totals")
    >>> pd.read_csv("totals/totals.tsv")["reads"].tolist()
    [7, 9]
    """

    tables: Mapping[str, pd.DataFrame] = field(default_factory=dict)
    figures: Sequence[Figure] = field(default=(), repr=False)
    notes: Sequence[str] = ()
    provenance: Mapping[str, Any] = field(default_factory=dict, repr=False)

    def save(self, folder: str | PathLike[str], *, overwrite: bool = False) -> None:
        """Write each table as TSV and Parquet, and the provenance as analysis.json.

        Parameters
        ----------
        folder : path
            It is made if it does not exist. The figures go there too, as SVG, and report.html.
        overwrite : bool
            Whether to replace an earlier, different analysis.
        """
        upward.methods().save_analysis(self, Path(folder), overwrite=overwrite)
