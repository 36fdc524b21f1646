"""`biquarry mine`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from biquarry.api import plugins
from biquarry.api.jobs import mine_to_folder
from biquarry.api.mine import DEFAULT_MINER
from biquarry.api.read import read
from biquarry.cli.options import Output, Overwrite, Params, PluginFiles, Seed, Threads, parse_params
from biquarry.cli.terminal import say, show_evaluation, show_table
from biquarry.model.evaluation import Evaluation
from biquarry.model.pattern_set import PatternSet
from biquarry.plugin.interfaces import Miner
from biquarry.plugin.registry import plugin_files, registry

_SHOWN = 10


def mine(
    file: Annotated[Path, Argument(metavar="FILE", help="The expression matrix.")],
    output: Output,
    miner: Annotated[str, Option("--miner", "-m", help="See `list`.")] = DEFAULT_MINER,
    param: Params = None,
    transform: Annotated[str, Option(help="How to prepare the values.")] = "none",
    gene_sets: Annotated[
        Path | None, Option(metavar="GMT", help="Test the patterns for enrichment in these sets.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    plugin: PluginFiles = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the patterns in one file."""
    with plugin_files(*plugin or []):
        chosen = registry().create(Miner, miner, parse_params(param))
        judge = plugins.evaluator("enrichment", gene_sets=gene_sets) if gene_sets else None
        result, enrichment = mine_to_folder(
            read(file), chosen, judge, output, overwrite, transform, seed=seed, threads=threads
        )
    if len(result.patterns):
        _show_first(result.patterns, enrichment)
    if enrichment:
        show_evaluation("enrichment", enrichment)
    cut = " The search was cut short." * result.truncated
    say(f"\n{miner} found {len(result.patterns):,} patterns.{cut} They are in {output}.")


def _show_first(patterns: PatternSet, enrichment: Evaluation | None) -> None:
    first = patterns[:_SHOWN]
    table = first.to_frame().rename(columns={"n_genes": "genes", "n_conditions": "conditions"})
    if enrichment:
        table = table.iloc[:, :2].join(enrichment.per_pattern[["p_adjusted", "term"]])
    else:
        more = [", ..." * (len(pattern.genes) > 2) for pattern in first]
        table["first genes"] = [
            ", ".join(p.genes[:2]) + m for p, m in zip(first, more, strict=True)
        ]
    show_table("", ["pattern", *table.columns], table.itertuples())
