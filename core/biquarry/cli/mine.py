"""`biquarry mine`."""

from pathlib import Path
from typing import Annotated, Any

from typer import Option

import biquarry as bq
from biquarry.api import defaults
from biquarry.cli.options import (
    Files,
    Output,
    Overwrite,
    Params,
    PluginFiles,
    Seed,
    Threads,
    parse_params,
    takes_preparation_options,
    takes_reading_options,
)
from biquarry.cli.terminal import say, show_evaluation, show_table

_SHOWN, _HUBS = 10, 3


@takes_reading_options
@takes_preparation_options
def mine(
    paths: Files,
    output: Output,
    reading: dict[str, Any],
    preparing: dict[str, Any],
    miner: Annotated[str, Option("--miner", "-m", help="See `list`.")] = defaults.MINER,
    param: Params = None,
    gene_sets: Annotated[
        Path | None, Option(metavar="GMT", help="Test the patterns for enrichment in these sets.")
    ] = None,
    ontology: Annotated[
        Path | None, Option(metavar="OBO", help="The ontology, if the gene sets are a GAF file.")
    ] = None,
    gene_id: Annotated[
        str | None, Option(metavar="COLUMN", help="The gene column whose ids the gene sets use.")
    ] = None,
    seed: Seed = 0,
    threads: Threads = None,
    plugin: PluginFiles = None,
    overwrite: Overwrite = False,
) -> None:
    """Find the patterns in one file."""
    from biquarry.api.jobs import mine_to_folder
    from biquarry.api.preparation import PreparationOptions
    from biquarry.io.export import MOST_EXPORTED

    with bq.plugin_files(*plugin or []):
        chosen = bq.miner(miner, **parse_params(param))
        sets = {"gene_sets": gene_sets, "ontology": ontology, "gene_id": gene_id}
        is_asked = any(sets.values()) or "organism" in reading
        judges = [bq.evaluator(defaults.GENE_SET_EVALUATOR, **sets)] if is_asked else []
        options = PreparationOptions.of(**preparing)
        data = bq.read(paths, **reading)
        if len(data.condition_info.columns):
            judges.insert(0, bq.evaluator(defaults.TRAIT_EVALUATOR))
        result, evaluations = mine_to_folder(
            data,
            chosen,
            judges,
            output,
            overwrite,
            options=options,
            seed=seed,
            threads=threads,
        )
        page = bq.write_report(output, data)
    if len(result.patterns):
        _show_first(result.first(_SHOWN))
    for judge, evaluation in zip(judges, evaluations, strict=True):
        _show_findings(judge, evaluation)
    if len(result.patterns) > MOST_EXPORTED:
        say(f"\ngenes.tsv and activity.tsv have the first {MOST_EXPORTED:,} patterns.")
    cut = " The search was cut short." if result.truncated else ""
    count = f"{len(result.patterns):,} pattern{'s' * (len(result.patterns) != 1)}"
    say(f"\n{miner} found {count}.{cut} The files are in {output}; open {page}")


def _show_first(result: bq.Result) -> None:
    from biquarry.io.networks import hub_lists

    table = result.patterns.to_frame(genes=False)
    table = table.iloc[:, : 2 + min(len(result.patterns.scores), 2)]  # patterns.tsv has the rest
    table = table.rename(columns={"n_genes": "genes", "n_conditions": "conditions"})
    table["hub genes"] = hub_lists(result, _HUBS)
    show_table("", ["pattern", *table.columns], table.itertuples())


def _show_findings(judge: bq.Evaluator, evaluation: bq.Evaluation) -> None:
    """Its summary, and those of the first patterns about which it has something to say."""
    show_evaluation(judge.name, evaluation)
    if not evaluation.skipped:
        table = judge.pattern_columns(evaluation).head(_SHOWN).dropna()
        if len(table):
            say("")
            show_table("", ["pattern", *table.columns], table.itertuples())
