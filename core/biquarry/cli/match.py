"""`biquarry match`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

import biquarry as bq
from biquarry.cli.terminal import say, show_table

_SHOWN = 20


def match(
    first: Annotated[Path, Argument(metavar="DIR", help="A result folder.")],
    second: Annotated[Path, Argument(metavar="OTHER", help="That of another run or cohort.")],
    output: Annotated[
        Path | None, Option("--output", "-o", help="A new .tsv file for the whole table.")
    ] = None,
) -> None:
    """For each pattern of one result, find the most similar one of another."""
    from biquarry.io.diagrams import write_table

    table = bq.match(bq.load(first), bq.load(second))
    if output:
        write_table(table, output)
    shown = table.head(_SHOWN).assign(mutual=table["mutual"].map({True: "yes", False: "no"}))
    show_table("", ["pattern", *shown.columns], shown.itertuples())
    n_matched = (table["p_adjusted"] < 0.05).sum()
    say(f"\n{n_matched:,} of {len(table):,} patterns have a match at an adjusted p under 0.05.")
