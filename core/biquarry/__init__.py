"""Interchangeable pattern miners for gene-expression data, and one harness that compares them."""

from biquarry import (
    _environment,  # noqa: F401  (first, before pyarrow is imported)
    plot,
)
from biquarry.api.again import classify, mine_again, mine_within, miner_of, prepare_like
from biquarry.api.evaluate import evaluate
from biquarry.api.levels import discretize
from biquarry.api.load import load
from biquarry.api.mine import mine
from biquarry.api.plugins import discretizer, evaluator, miner, source
from biquarry.api.read import read
from biquarry.harness.comparison import compare
from biquarry.harness.execute import run_experiment
from biquarry.harness.record import load_runs
from biquarry.harness.reports import write_report
from biquarry.harness.suites import suite
from biquarry.io.diagrams import write_graph, write_levels
from biquarry.io.reading.delimited import read_delimited
from biquarry.io.reading.frames import matrix_of_anndata, table_of_frame
from biquarry.io.reading.gene_sets import read_gene_sets
from biquarry.io.reading.layout import table_of_rows
from biquarry.io.reading.sheets import read_sheet
from biquarry.io.reading.text import open_text
from biquarry.io.reading.truth import read_patterns
from biquarry.model.dataset import Dataset, GeneSets
from biquarry.model.errors import InputError, NotApplicable, PluginError, examples, suggestion
from biquarry.model.evaluation import Evaluation, Measure
from biquarry.model.figure import Figure
from biquarry.model.levels import Levels
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Findings, Result, SetOrder
from biquarry.model.run import Run
from biquarry.model.runs import Comparison, Ranking
from biquarry.model.table import Matrix, Table
from biquarry.plugin.hooks import hookimpl
from biquarry.plugin.interfaces import Discretizer, Evaluator, Miner, Needs, Reader, Source
from biquarry.plugin.options import ReadOptions
from biquarry.plugin.registry import plugin_files

__all__ = [
    "Comparison",
    "Dataset",
    "Discretizer",
    "Evaluation",
    "Evaluator",
    "Figure",
    "Findings",
    "GeneSets",
    "InputError",
    "Levels",
    "Matrix",
    "Measure",
    "Miner",
    "Needs",
    "NotApplicable",
    "Pattern",
    "PatternSet",
    "PluginError",
    "Ranking",
    "ReadOptions",
    "Reader",
    "Result",
    "Run",
    "SetOrder",
    "Source",
    "Table",
    "classify",
    "compare",
    "discretize",
    "discretizer",
    "evaluate",
    "evaluator",
    "examples",
    "hookimpl",
    "load",
    "load_runs",
    "matrix_of_anndata",
    "mine",
    "mine_again",
    "mine_within",
    "miner",
    "miner_of",
    "open_text",
    "plot",
    "plugin_files",
    "prepare_like",
    "read",
    "read_delimited",
    "read_gene_sets",
    "read_patterns",
    "read_sheet",
    "run_experiment",
    "source",
    "suggestion",
    "suite",
    "table_of_frame",
    "table_of_rows",
    "write_graph",
    "write_levels",
    "write_report",
]
