"""What the script of a result's page works from, within a size that opens at once."""

import base64
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from biquarry.api import defaults
from biquarry.model.arrays import Floats, Ints, Mask
from biquarry.model.evaluation import Evaluation
from biquarry.model.pattern_set import PatternSet
from biquarry.report import style
from biquarry.report.blocks import MOST_GENES, Blocks, thinned
from biquarry.report.html import packed
from biquarry.report.pattern_table import ALPHA, FIRST, pattern_columns, sentence
from biquarry.report.result_plots import evaluator_of
from biquarry.report.sheet import OVERVIEW_PATTERNS, are_ids, overview_order, sheet_of

_MOST_PATTERNS = 500
_MEMBER_BYTES, _BYTES_EACH = 2_000_000, 12  # for all patterns' lists of genes
_MOST_VALUES, _MOST_VALUED = 2_500_000, 1000  # of the genes, and the conditions that have those
_MOST_ACTIVITIES, _MOST_ACTIVE = 400_000, 3000  # the same for an even sample of the activities
_MOST_NAMES = 70_000  # of genes that are in no pattern
_MOST_DETAILS = 30_000  # rows of one table over all patterns
_EXTREMES = 8  # conditions at each end of an activity


def n_shown(patterns: PatternSet) -> int:
    """How many of the first patterns fit on the page."""
    first = patterns[:_MOST_PATTERNS]
    errors = first.n_conditions.clip(max=_MOST_VALUED) / 6 * (first.error_bits is not None)
    sizes = np.cumsum(first.n_genes * (_BYTES_EACH + errors))
    return min(max(int(np.sum(sizes <= _MEMBER_BYTES)), 1), len(first))


class PageContent:
    """The page numbers the genes with those of the patterns first, and likewise the conditions."""

    def __init__(self, blocks: Blocks, evaluations: Sequence[Evaluation]) -> None:
        self.blocks, self.evaluations, self.data = blocks, evaluations, blocks.data
        self.numbers = range(len(blocks.patterns))
        self.members = np.unique(blocks.patterns.gene_rows)
        self.columns = pattern_columns(blocks, evaluations)
        self.sheet = sheet_of(blocks.data)
        most = min(_MOST_ACTIVITIES // len(self.numbers), _MOST_ACTIVE)
        self.even = thinned(np.arange(len(self.data.conditions)), most)
        self.conditions = np.append(self.valued, np.setdiff1d(self.even, self.valued))

    @cached_property
    def valued(self) -> Ints:
        """The conditions in which the page has the genes' values. Each pattern gets its share."""
        every = np.arange(len(self.data.conditions))
        if len(every) <= (most := min(_MOST_VALUES // len(self.members), _MOST_VALUED)):
            return every
        each = most // 2 // len(self.numbers) + 1
        own = [thinned(every[self.blocks.inside(number)], each) for number in self.numbers]
        shares = np.unique(np.concatenate(own))[:most]
        return np.union1d(shares, thinned(np.setdiff1d(every, shares), most - len(shares)))

    def as_json(self) -> dict[str, Any]:
        blocks, places = self.blocks, pd.Index(self.conditions)
        sheet = self.sheet.iloc[self.conditions]
        return {
            **self._gene_names(),
            "values": _quantised(blocks.values(self.members, self.valued)),
            "unit": blocks.unit,
            "conditions": self.data.conditions[self.conditions].tolist(),
            "nConditions": len(self.data.conditions),
            "isEven": _bits(np.isin(self.conditions, self.even)),
            "positions": self.conditions.tolist(),
            "activity": _quantised(blocks.activity[:, self.conditions]),
            "overview": places.get_indexer(pd.Index(overview_order(blocks, self.even))).tolist(),
            "sheet": [
                {"name": name, "areIds": are_ids(self.sheet[name]), **packed(column)}
                for name, column in sheet.items()
            ],
            "label": self.data.label and str(self.data.label),
            "columns": [*self._table()],
            "details": [*self._details()],
            "patterns": [*map(self._pattern, self.numbers)],
            "style": _style(),
        }

    def _gene_names(self) -> dict[str, Any]:
        """Every gene that was read is named, so that a search can tell one from a typing error."""
        raw, own = self.data.raw or self.data, self.data.genes[self.members]
        others = self.data.genes.difference(own, sort=False)
        dropped = raw.genes.difference(self.data.genes, sort=False)
        genes = own.append(others.append(dropped)[:_MOST_NAMES])
        symbols = pd.Series("", raw.genes) if raw.symbols is None else raw.symbols
        return {
            "genes": genes.tolist(),
            "symbols": symbols.reindex(genes).fillna("").str[:60].tolist(),
            "nMined": len(self.data.genes),
            "namesAll": len(others) + len(dropped) <= _MOST_NAMES,
        }

    def _table(self) -> Iterator[dict[str, Any]]:
        names = [column.name for column in self.columns]
        for name, values, meaning, source in self.columns:
            whose = f" ({source})" * bool(source and names.count(name) > 1)
            title = name.replace("_", " ") + whose
            yield {"name": title, "meaning": meaning, "isFirst": name in FIRST, **packed(values)}

    def _details(self) -> Iterator[dict[str, Any]]:
        """The evaluators' tables. If one is too long, the patterns with the most rows lose some."""
        for evaluation in self.evaluations:
            evaluator = evaluator_of(evaluation)
            for title, table in evaluator.pattern_details(evaluation).items() if evaluator else ():
                own = table[table["pattern"] < len(self.numbers)].reset_index(drop=True)
                ranks = own.groupby("pattern").cumcount().sort_values(kind="stable")
                own = own.loc[ranks.index[:_MOST_DETAILS].sort_values()]
                owners = own.pop("pattern").astype(int).tolist()
                columns = [{"name": str(name), **packed(column)} for name, column in own.items()]
                yield {"title": title, "owners": owners, "columns": columns}

    def _pattern(self, number: int) -> dict[str, Any]:
        blocks, genes = self.blocks, self.blocks.members(number)
        own, others = blocks.across(number, self.valued)
        errors = blocks.errors(number, genes["row"].to_numpy())[:, self.valued[own]]
        activity = pd.Series(blocks.activity[number]).dropna()
        count = min(_EXTREMES, (len(activity) + 1) // 2)
        return {
            "sentence": sentence(blocks, self.evaluations, number),
            "genes": np.searchsorted(self.members, genes["row"]).tolist(),
            "weights": [float(f"{weight:.3g}") for weight in genes["weight"].fillna(0).tolist()],
            "isDown": _bits(genes["sign"].to_numpy() < 0),
            "isInside": _bits(blocks.inside(number)[self.conditions]),
            "nInside": int(blocks.patterns.n_conditions[number]),
            "own": own.tolist(),
            "others": others.tolist(),
            "errors": _bits(errors) if errors.any() else "",
            "highest": self._named(activity.nlargest(count)),
            "lowest": self._named(activity.nsmallest(count)),
            "trait": self._closest_traits.get(number),
        }

    def _named(self, activity: pd.Series) -> list[list[Any]]:
        names, labels = self._condition_names
        return [
            [names[place], *labels[place : place + 1], float(f"{value:.3g}")]
            for place, value in zip(activity.index.tolist(), activity.tolist(), strict=True)
        ]

    @cached_property
    def _condition_names(self) -> tuple[Any, Any]:
        labels = self.blocks.labels
        classes: Any = [] if labels is None else labels.astype("string").fillna("").to_numpy()
        return self.data.conditions.to_numpy(), classes

    @cached_property
    def _closest_traits(self) -> dict[Any, str]:
        """What to plot each pattern against: the miner's own column, or its significant trait."""
        about = self.blocks.result.provenance
        if about["supervised"]:
            own = [name for name in self.sheet if name in list(about["params"].values())]
            return dict.fromkeys(self.numbers, str(own[0])) if own else {}
        for evaluation in self.evaluations:
            if evaluation.evaluator == defaults.TRAIT_EVALUATOR:
                best = evaluation.per_pattern[: len(self.numbers)]
                return best["trait"][best["p_adjusted"] < ALPHA].to_dict()
        return {}


def _quantised(table: Floats) -> dict[str, Any]:
    """A byte for each value: its place in its row's range from 0 to 254, or 255 for a gap."""
    low, high = (np.nan_to_num(end.reduce(table, axis=1)) for end in (np.fmin, np.fmax))
    steps = (high - low) / 254
    codes = np.rint((table - low[:, None]) / np.where(steps > 0, steps, 1)[:, None])
    return {
        "low": [float(f"{value:.5g}") for value in low.tolist()],
        "steps": [float(f"{value:.4g}") for value in steps.tolist()],
        "codes": base64.b64encode(
            np.nan_to_num(codes, nan=255).astype(np.uint8).tobytes()
        ).decode(),
    }


def _bits(mask: Mask) -> str:
    return base64.b64encode(np.packbits(mask, bitorder="little").tobytes()).decode()


def _style() -> dict[str, Any]:
    from matplotlib import colormaps
    from matplotlib.colors import to_hex

    def shades(name: str) -> list[str]:
        return [*map(to_hex, colormaps[name](np.linspace(0, 1, 63)))]

    return {
        "diverging": shades(style.DIVERGING),
        "sequential": shades(style.SEQUENTIAL),
        "classes": style.CLASS_COLOURS,
        "missing": style.MISSING,
        "dark": style.DARK,
        "light": style.LIGHT,
        "nGenes": MOST_GENES,
        "nPatterns": OVERVIEW_PATTERNS,
        "nAxes": style.MOST_LABELS,
    }
