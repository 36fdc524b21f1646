"""The `traits` evaluator."""

import shlex
from collections.abc import Iterator

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Evaluation,
    Evaluator,
    Figure,
    Measure,
    NotApplicable,
    Result,
    Run,
    examples,
)
from biquarry.kit import MANY_CELLS, Listed, adjusted_p, single_threaded
from biquarry_evaluators.association import associate, associate_by_donor
from biquarry_evaluators.statistics import ALPHA, share
from biquarry_evaluators.traits.columns import Trait, is_batch, traits_of
from biquarry_evaluators.traits.figures import figures_of

_MOST_PATTERNS = 10_000
_FIRST, _EXPLAINED = 3, 0.5  # a batch is pointed out if it has such an r with so early a pattern
_COLUMNS = ["pattern", "trait", "level", "r", "p", "p_adjusted"]


class Traits(Evaluator):
    """How each pattern's activity goes with each column of the sample sheet.

    Each activity is correlated, by Pearson's r, with each numeric column and with each class
    against the others, partial to any covariates. The p-values do not rest on any one sample, and
    are corrected by Benjamini and Hochberg's method over the whole table.
    """

    name = "traits"
    meanings = {
        "best_trait": "The column of the sample sheet that its activity follows most surely.",
        "r": "Pearson's correlation of its activity with that trait.",
        "p_adjusted": "That trait's p, corrected by Benjamini and Hochberg's method.",
    }
    as_mined = True
    measures = {
        "trait_match": Measure(
            "higher",
            "The mean, over numbers and classes, of the largest |r|. Compare it at equal numbers "
            "of patterns.",
        ),
        "fraction_significant": Measure("higher", "Patterns with a trait at adjusted p < 0.05."),
    }

    columns: Listed[str] = Field(default=[], description="The columns to test. By default, all.")
    donor: str | None = Field(
        default=None, description="The column of donors, whose cells or samples count as one."
    )

    def check(self, data: Dataset) -> None:
        for name in filter(None, [*self.columns, self.donor]):
            data.sample_column(name)

    def evaluate(self, result: Result, data: Dataset, run: Run) -> Evaluation:
        traits = [*self._traits(result, data)]
        if not traits:
            raise NotApplicable(
                "The samples have no trait to test: give --samples SHEET. Ids, constant columns, "
                "those of --adjust-for and the labels of a supervised miner are left out."
            )
        donors = data.sample_column(self.donor) if self.donor else None
        activity = result.first(_MOST_PATTERNS).activity.reindex(data.conditions).to_numpy()
        table = _tested(activity, traits, data.design, donors)
        ranked = table.sort_values(["p_adjusted", "p"], kind="stable")
        best = ranked.drop_duplicates("pattern").set_index("pattern")
        # Of two classes, a pattern is told by the one in which it is high.
        is_low = (best["r"] < 0) & (best["other"] != "")
        best = best.assign(level=best["level"].mask(is_low, best["other"]))
        best["r"] = best["r"].mask(is_low, -best["r"])
        per_pattern = best[_COLUMNS[1:]].reindex(
            pd.RangeIndex(len(result.patterns), name="pattern")
        )
        strongest = table["r"].abs().groupby([table["trait"], table["level"]]).max()
        summary = {
            "trait_match": strongest.mean() if len(table) else 0,
            "fraction_significant": share(best["p_adjusted"] < ALPHA),
        }
        notes = [
            *_batch_notes(ranked, data.condition_info[[*dict.fromkeys(t.column for t in traits)]])
        ]
        lost = sorted({trait.column for trait in traits} - {*table["trait"]})
        if lost and len(data.design.columns) and len(result.patterns):
            notes.append(
                f"Adjusting for {examples(data.design.columns)} has also removed all differences "
                f"in {examples(lost)}, so no pattern can show them."
            )
        if (
            donors is None
            and (data.is_sparse or (data.raw or data).is_sparse)
            and len(data.conditions) >= MANY_CELLS
        ):
            notes.append(
                "Cells of one donor are not independent samples, so these p-values are too low. "
                "Evaluate traits again with the parameter donor (-p donor=COLUMN)."
            )
        if shaping := _shaping(result, data):
            notes.append(f"The miner used {examples(shaping)}, so that is not tested as a trait.")
        if len(result.patterns) > _MOST_PATTERNS:
            notes.append(f"The first {_MOST_PATTERNS:,} patterns were tested against the traits.")
        return Evaluation(summary, per_pattern, {"traits": table[_COLUMNS]}, notes=notes)

    def _traits(self, result: Result, data: Dataset) -> Iterator[Trait]:
        shaping = _shaping(result, data)
        for name in self.columns or data.condition_info.columns:
            column = data.sample_column(name)
            # A column that one of those determines is that one under another name.
            is_circular = any(_determines(data.condition_info[other], column) for other in shaping)
            if name not in (*data.design, self.donor) and not is_circular:
                yield from traits_of(str(name), column, name == data.label)

    def pattern_columns(self, evaluation: Evaluation) -> pd.DataFrame:
        best = evaluation.per_pattern
        trait, level = (best[name].astype("string") for name in ("trait", "level"))
        named = trait.where(level == "", trait + " = " + level).astype(object)
        shown = pd.DataFrame(
            {"best_trait": named, "r": best["r"], "p_adjusted": best["p_adjusted"]}
        )
        return shown.where(best["p_adjusted"] < ALPHA)

    def pattern_details(self, evaluation: Evaluation) -> dict[str, pd.DataFrame]:
        table = evaluation.tables["traits"]
        table = table[table["p_adjusted"] < ALPHA].sort_values("p").drop(columns="p")
        title = f"Traits at an adjusted p under {ALPHA}"
        return {title: table.rename(columns={"p_adjusted": "adjusted p"})}

    def figures(self, evaluation: Evaluation, result: Result) -> Iterator[Figure]:
        return figures_of(evaluation.tables["traits"], result)


def _shaping(result: Result, data: Dataset) -> list[str]:
    """The columns of the sheet that a supervised miner used."""
    named = [data.label, *result.provenance["params"].values()] * result.provenance["supervised"]
    return [str(name) for name in data.condition_info if name in named]


def _tested(
    activity: np.ndarray, traits: list[Trait], design: pd.DataFrame, donors: pd.Series | None
) -> pd.DataFrame:
    """A row for each pattern and trait that can be tested."""
    with single_threaded():
        found = [
            associate(activity, t.values, design)
            if donors is None
            else associate_by_donor(activity, t.values, donors)
            for t in traits
        ]
    r, p, robust = (np.transpose(part).ravel() for part in zip(*found, strict=True))
    tested = np.flatnonzero(~np.isnan(r))
    numbers, places = np.divmod(tested, len(traits))
    names = pd.DataFrame(traits).drop(columns="values").rename(columns={"column": "trait"})
    return (
        names.iloc[places]
        .reset_index(drop=True)
        .assign(pattern=numbers, r=r[tested], p=p[tested], p_adjusted=adjusted_p(robust[tested]))
    )


def _batch_notes(ranked: pd.DataFrame, sheet: pd.DataFrame) -> Iterator[str]:
    is_strong = (ranked["p_adjusted"] < ALPHA) & (ranked["r"].abs() > _EXPLAINED)
    early = ranked[is_strong & (ranked["pattern"] < _FIRST) & (ranked["level"] != "")]
    for row in early.drop_duplicates("trait").itertuples():
        if is_batch(name := str(row.trait)):
            lost = [n for n in sheet if n != name and _determines(sheet[name], sheet[n])]
            yield (
                f"Pattern {row.pattern} follows {name!r} (r = {row.r:.2f}). If that is a batch, "
                f"mine again with --adjust-for {shlex.quote(name)}."
            ) + f" That would remove the differences in {examples(lost)} too." * bool(lost)


def _determines(groups: pd.Series, column: pd.Series) -> bool:
    return bool(column.groupby(groups, observed=True).nunique().max() <= 1)
