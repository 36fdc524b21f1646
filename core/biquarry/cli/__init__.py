"""The `biquarry` command. Each module is one command, with no logic of its own.

A command imports what it works with only when it runs, so that --help need not wait for pandas.
"""

import atexit
import gc

import typer

from biquarry.cli import (
    analyse,
    check,
    demo,
    describe,
    discretize,
    evaluate,
    export,
    inspect,
    listing,
    match,
    mine,
    new_plugin,
    report,
    run,
    schema,
)
from biquarry.cli.terminal import reporting

# A command makes few cycles, and searching the libraries' objects for them would take a second.
gc.set_threshold(50_000)
atexit.register(gc.freeze)

app = typer.Typer(
    help="Find and compare patterns in gene-expression data.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
)
app.command()(reporting(demo.demo))
app.command()(reporting(mine.mine))
app.command()(reporting(evaluate.evaluate))
app.command()(reporting(analyse.analyse))
app.command()(reporting(match.match))
app.command()(reporting(run.run))
app.command()(reporting(report.report))
app.command()(reporting(inspect.inspect))
app.command()(reporting(discretize.discretize))
app.command()(reporting(export.export))
app.command("list")(reporting(listing.list_plugins))
app.command()(reporting(describe.describe))
app.command()(reporting(check.check))
app.command("new-plugin")(reporting(new_plugin.new_plugin))
app.command()(reporting(schema.schema))
