"""Differential expression, as limma tests it."""

from typing import Literal

import pandas as pd
from pydantic import Field

from biquarry import Analysis, AnalysisResult, Dataset, Needs, NotApplicable, Run
from biquarry_plugins.differential.design import Design, place_of
from biquarry_plugins.differential.figures import figures_of
from biquarry_plugins.differential.moderated_test import moderated_tests


class Differential(Analysis):
    """Tests each gene for a difference between classes, with the moderated t or F.

    Counts are filtered, normalised by TMM and weighted by voom. Other values are tested as logs.
    The columns of adjust_for are covariates of the model. A label that measures something, such as
    age, gets a slope.
    """

    name = "differential"
    needs = Needs.UNADJUSTED
    paper = "Ritchie et al. 2015, Nucleic Acids Res 43:e47; Law et al. 2014, Genome Biol 15:R29"
    departures = "The F of three or more classes is exact under weights, where limma's is not."

    label: str | None = Field(
        default=None, description="The sample column to test. By default, the data's label."
    )
    reference: str | None = Field(
        default=None,
        coerce_numbers_to_str=True,
        description="The baseline class. By default the one that is named like a control, such as "
        "untreated or wt, or else the first in sorted order.",
    )
    case: str | None = Field(
        default=None,
        coerce_numbers_to_str=True,
        description="Test only this class against the reference, of three or more.",
    )
    filter: Literal["class", "design"] = Field(
        default="class",
        description="Test counts with about ten reads in as many samples as the smallest class. "
        "design asks for fewer if there are covariates, as edgeR's filterByExpr(y, design) does.",
    )
    trend: bool = Field(
        default=True, description="For log values, let the prior variance follow a gene's mean."
    )
    fdr: float = Field(
        default=0.05, gt=0, le=1, description="The adjusted p up to which genes count as changed."
    )

    def analyse(self, data: Dataset, run: Run) -> AnalysisResult:
        if self.label is None and data.label is None:
            raise NotApplicable(
                "Name what to test: give --samples SHEET with --label COLUMN for classes, or with "
                "-p label=COLUMN for a number such as age."
            )
        column = data.labels if self.label is None else data.sample_column(self.label)
        design = Design.of(column, data.design, self.reference or self._other_class(column, data))
        genes, samples, notes = moderated_tests(data, design, self.case, self.trend, self.filter)
        if (symbols := data.symbols) is not None:
            genes.insert(0, "symbol", symbols)
        change = self._change(design)
        changes = genes.loc[genes["p_adjusted"] <= self.fdr, "logFC"]
        notes.append(
            f"At a false discovery rate of {self.fdr:g}, {(changes > 0).sum():,} of {len(genes):,} "
            f"genes are up and {(changes < 0).sum():,} are down. logFC is {change}."
        )
        tables = {"genes": genes} | ({} if samples.empty else {"samples": samples})
        return AnalysisResult(tables, figures_of(genes, self.fdr, change), notes)

    def _other_class(self, column: pd.Series, data: Dataset) -> str | None:
        """The reference that a `case` alone leaves: the first other class."""
        if self.case is None:
            return None
        names = [*Design.of_classes(column, data.design).classes.index]
        del names[place_of(self.case, names, str(column.name))]
        return str(names[0])

    def _change(self, design: Design) -> str:
        if not len(design.classes):
            return f"the change for each unit of {design.name}"
        reference, *others = design.classes.index
        if self.case is None and len(others) > 1:
            return f"the largest difference from {reference}"
        return f"{self.case or others[0]} minus {reference}"
