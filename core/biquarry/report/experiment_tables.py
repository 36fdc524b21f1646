"""A comparison's tables and figures as files for a paper."""

import re
from collections.abc import Callable
from functools import partial
from os import PathLike
from pathlib import Path

import pandas as pd

from biquarry.io.diagrams import write_new
from biquarry.io.export import write_tsv
from biquarry.model.comparison import Comparison
from biquarry.model.errors import InputError, suggestion
from biquarry.model.text import as_text
from biquarry.report.experiment_plots import detail_figures, ranking_figures
from biquarry.report.style import write_figures

_LATEX = {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
_LATEX |= {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
_HEADINGS = {"rank": "mean rank", "low": "95% from", "high": "to", "p_adjusted": "adjusted p"}


def write_comparison(
    comparison: Comparison, path: str | PathLike[str], name: str | None = None
) -> None:
    """Write one of a comparison's tables, or its figures, to a new file.

    Parameters
    ----------
    comparison : Comparison
        What `compare` returns. Its last ranking is used, which has the tuned miners if any.
    path : str or path
        A table goes to .md, .tex (for the package booktabs) or .tsv, and figures go to .pdf.
    name : str, optional
        The table "ranking", "differences" or "scores", or a figure such as "ranks". The default
        is the table of the ranking, or all figures, each on a page.

    Examples
    --------
    >>> from pathlib import Path
    >>> runs = bq.run_experiment(bq.suite("overlap", ["random"], seeds=[0]), "overlap")
    >>> bq.write_comparison(bq.compare(runs), "ranking.md")
    >>> Path("ranking.md").read_text().splitlines()[0]
    '| miner | mean rank | mean recovery.ce | 95% from | to | failed |'
    """
    if not comparison.rankings:
        raise InputError(f"The experiment has no ranking. {' '.join(comparison.notes)}")
    which = [*comparison.rankings][-1]
    ranking = comparison.rankings[which]
    tables = {
        "ranking": ranking.table.reset_index(),
        "differences": ranking.differences,
        "scores": score_table(comparison, [*ranking.table.index]),
    }
    figures = {
        f.name: f for f in [*ranking_figures(comparison, which), *detail_figures(comparison)]
    }
    known = figures if Path(path).suffix.lower() == ".pdf" else tables
    if name is not None and name not in known:
        raise InputError(f"There is no {name!r} for such a file. {suggestion(name, known)}")
    headings = _HEADINGS | {"mean": f"mean {comparison.measure}"}
    table = tables.get(name or "ranking", pd.DataFrame()).rename(columns=headings)
    writers: dict[str, Callable[[Path], object]] = {
        ".md": lambda to: to.write_text(_markdown(table), "utf-8"),
        ".tex": lambda to: to.write_text(_latex(table), "utf-8"),
        ".tsv": partial(write_tsv, table),
        ".pdf": partial(write_figures, [f for f in figures.values() if name in (None, f.name)]),
    }
    write_new(Path(path), writers)


def score_table(comparison: Comparison, best_first: list[str]) -> pd.DataFrame:
    """Each dataset's measures x configurations, as means that are NaN if a seed has none."""
    runs = comparison.runs.dropna(subset="score")
    long = runs.melt(["dataset", "configuration"], [*comparison.measures], "measure")
    lacks = long["value"].isna().groupby([long[c] for c in ("dataset", "measure", "configuration")])
    long = long[~lacks.transform("any")]
    table = long.pivot_table("value", ["dataset", "measure"], "configuration", sort=False)
    order = dict.fromkeys([*filter(table.__contains__, best_first), *runs["configuration"]])
    return table.reindex(columns=[*order]).reset_index().rename_axis(columns=None)


def _rows(table: pd.DataFrame, escaped: Callable[[str], str]) -> list[list[str]]:
    rows = [tuple(table.columns), *table.itertuples(index=False, name=None)]
    return [[escaped(" ".join(as_text(entry).split())) for entry in row] for row in rows]


def _markdown(table: pd.DataFrame) -> str:
    header, *rows = _rows(table, partial(re.sub, r"[\\`*\[\]<>|$&~]|\b_|_\b", r"\\\g<0>"))
    return "".join(f"| {' | '.join(row)} |\n" for row in [header, ["---"] * len(header), *rows])


def _latex(table: pd.DataFrame) -> str:
    def escaped(text: str) -> str:
        return re.sub(r"[\\~^<>|[*&%$#_{}]", lambda c: _LATEX.get(c[0], f"\\{c[0]}"), text)

    header, *rows = (" & ".join(row) + r" \\" for row in _rows(table, escaped))
    sides = "".join("r" if pd.api.types.is_numeric_dtype(kind) else "l" for kind in table.dtypes)
    lines = [r"\toprule", header, r"\midrule", *rows, r"\bottomrule"]
    return "\n".join([rf"\begin{{tabular}}{{{sides}}}", *lines, r"\end{tabular}", ""])
