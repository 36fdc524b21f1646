"""Genes grouped by when, and which way, they change (Li, Wood, Liu, Getchell and Stromberg 2006).

An analysis of variance over the times passes R of G genes at the false discovery rate q. Each of
those gets a word of its changes, at the level q R / G, and the genes of one word are a pattern.
"""

import re
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np
import pandas as pd
from pydantic import Field

from biquarry import (
    Dataset,
    Figure,
    Findings,
    Miner,
    Needs,
    NotApplicable,
    Pattern,
    Result,
    Run,
    examples,
    plot,
)
from biquarry.kit import LinearFit, adjusted_p, as_numbers, filled, fit_linear
from biquarry_plugins.differential.contrasts.words import letters_of
from biquarry_plugins.differential.design import Design, class_names
from biquarry_plugins.differential.moderated_test import log_values, refuse_cells

_TIME = re.compile(r"(time|timepoint|minute|hour|day|week)s?([\W_]|$)", re.IGNORECASE)
_NUMBER = r"((?:(?<![^\s_=])-)?\d+(?:\.\d+)?)"  # the hyphen of day-15 is no minus
_DRAWN = 7  # patterns, one for each colour


class Contrasts(Miner):
    """Genes that go up or down at the same times of a replicated time course.

    A pattern's word has a letter for each time after the first: + or - for a change from the level
    since the last change, and 0 for none. The columns of adjust_for, such as subjects, are
    covariates.
    """

    name = "contrasts"
    meanings = {
        "median_F": "The median of its genes' F statistics for a difference between the times.",
        "word": "For each later time, + or - for a change, and 0 for none.",
        "course": "The times at which its genes change, and which way.",
    }
    needs = Needs.SAMPLE_INFO | Needs.RAW
    slow_imports = ("scipy.optimize",)
    paper = "Li, Wood, Liu, Getchell, Getchell and Stromberg 2006, BMC Bioinformatics 7:245"
    departures = (
        "Only its abstract and opening were at hand. The level q R / G, the new plateau after each "
        "change, the number of tests in the critical value, covariates and moderation are ours."
    )

    time: str | None = Field(
        default=None,
        description="The sample column of times. By default, the one named like time or hours.",
    )
    fdr: float = Field(
        default=0.05, gt=0, le=1, description="The false discovery rate of genes that change."
    )
    depth: int | None = Field(
        default=None, ge=1, description="Group by only the first so many letters of the words."
    )
    moderate: bool = Field(
        default=False, description="Use the moderated variance, which helps with few replicates."
    )

    def mine(self, data: Dataset, run: Run) -> Findings:
        refuse_cells(data.raw or data)
        times = _times(data.sample_column(self.time or _time_column(data)))
        design = Design.of_classes(times, data.design)
        genes = self._tested(data, design, times)
        changed = genes[genes["first_change"].notna()]
        words, moments = changed["word"].str[: self.depth], design.classes.index
        samples = times.index[class_names(times).isin(moments[: (self.depth or len(moments)) + 1])]
        patterns = [
            Pattern(
                group.index,
                samples,
                {"median_F": group["F"].median()},
                {"word": str(word), "course": _course(str(word), moments)},
            )
            for word, group in changed.groupby(words)
            if str(word).strip("0")
        ]
        n_passed = genes["word"].count()
        note = (
            f"{n_passed:,} of {len(genes):,} genes differ between the times, and {len(changed):,} "
            "of those have a change that is significant by itself."
        )
        return Findings(
            sorted(patterns, key=lambda pattern: -len(pattern.genes)),
            {"genes": genes},
            resolved={"time": design.name},
            notes=[note],
            if_empty="No gene has a significant change. With few replicates, try moderate=true.",
        )

    def _tested(self, data: Dataset, design: Design, times: pd.Series) -> pd.DataFrame:
        """Each gene's F and p, and the word and the time of the first change of those that pass."""
        genes, values = log_values(data, design)
        fit = fit_linear(values, design.matrix, n_tested=design.n_tested)
        if self.moderate:
            fit = fit.moderated(filled(values).mean(axis=1))
        f, p = fit.f_test()
        table = pd.DataFrame({"F": f, "p": p, "p_adjusted": adjusted_p(p)}, genes)
        passes = (table["p_adjusted"] <= self.fdr).to_numpy()
        at_time = class_names(times).to_numpy()[:, None] == design.classes.index.to_numpy()
        letters, _ = letters_of(
            LinearFit(*(column[passes] for column in vars(fit).values())),
            ~np.isnan(values[passes]) @ at_time.astype(float),
            self.fdr * passes.sum() / max(table["p"].count(), 1),
        )
        words = pd.Series(map("".join, np.array([*"0+-"])[letters]), genes[passes], dtype=object)
        firsts = pd.Series(np.unique(times)[1 + np.abs(letters).argmax(axis=1)], genes[passes])
        table = table.assign(word=words, first_change=firsts[words.str.strip("0") != ""])
        return table.dropna(subset="p").sort_values("p", kind="stable")

    def figures(self, result: Result, data: Dataset) -> Iterator[Figure]:
        if (
            len(result.patterns)
            and (time := result.provenance["params"]["time"]) in data.condition_info
        ):
            times = _times(data.sample_column(time))
            caption = (
                "The largest patterns: their genes' mean at each time, less that at the first."
            )
            yield Figure(
                "courses", "Time courses", partial(_draw, result, times), caption, (7, 3.8)
            )


def _time_column(data: Dataset) -> str:
    named = [name for name in data.condition_info if _TIME.match(str(name))]
    if len(named) != 1:
        known = examples(named or data.condition_info.columns, 10) or "none"
        raise NotApplicable(
            "The method needs each sample's time: give --samples SHEET and -p time=COLUMN. "
            f"The columns to choose from are {known}."
        )
    return str(named[0])


def _times(column: pd.Series) -> pd.Series:
    """The known times as numbers. Text such as "15 min" counts if all have the same unit."""
    if (numbers := as_numbers(column := column.dropna())) is not None:
        return numbers
    text = column.astype(str)
    numbers = text.str.extract(_NUMBER, expand=False).astype(float)
    if numbers.hasnans or text.str.replace(_NUMBER, "", n=1, regex=True).str.strip().nunique() > 1:
        raise NotApplicable(
            f"{column.name!r} must hold numbers in one unit, and has {examples(text.unique())}."
        )
    return numbers


def _course(word: str, times: pd.Index) -> str:
    changes = zip(word, times[1:], strict=False)
    return ", ".join(f"{'up' if c == '+' else 'down'} at {time}" for c, time in changes if c != "0")


def _draw(result: Result, times: pd.Series, ax: Any) -> None:
    first = result.first(_DRAWN)
    means = first.activity.groupby(times).mean()
    lines = [
        ax.plot(means.index, course - course.iloc[0], markersize=4, **plot.look(number))[0]
        for number, (_, course) in enumerate(means.items())
    ]
    plot.legend(ax, lines, [f"{p.notes['word']} ({len(p.genes):,} genes)" for p in first.patterns])
    ax.axhline(0, color="0.7", linewidth=0.6)
    ax.set(xlabel=times.name, ylabel="mean change in log2 expression")
