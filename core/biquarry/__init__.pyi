from . import kit, plot, testing
from .api.again import classify, mine_again, mine_within, miner_of, prepare_like, project
from .api.analyse import analyse
from .api.evaluate import evaluate
from .api.levels import discretize
from .api.load import load
from .api.match import match
from .api.mine import mine
from .api.plugins import analysis, discretizer, evaluator, miner, source, transform
from .api.prepare import prepare
from .api.read import read
from .harness.execution.execute import run_experiment
from .harness.planning.suites import suite
from .harness.results.comparison import compare
from .harness.results.record import load_runs
from .harness.results.reports import write_report
from .io.diagrams import write_graph, write_levels
from .io.reading.annotated import matrix_of_anndata
from .io.reading.delimited import read_delimited
from .io.reading.frames import table_of_frame
from .io.reading.gene_sets import read_gene_sets
from .io.reading.layout import table_of_rows
from .io.reading.organisms import fetch_go
from .io.reading.sheets import read_sheet
from .io.reading.text import open_text
from .io.reading.truth import read_patterns
from .kit.graphs import SetOrder
from .model.analysis import AnalysisResult
from .model.comparison import Comparison, Ranking
from .model.dataset import Dataset, GeneSets
from .model.errors import InputError, NotApplicable, PluginError, examples, suggestion
from .model.evaluation import Evaluation, Measure
from .model.figure import Figure
from .model.findings import Findings
from .model.gene_map import GeneIdColumn, GeneMap
from .model.levels import Levels
from .model.pattern import Pattern
from .model.pattern_set import PatternSet
from .model.result import Result
from .model.run import Run
from .model.storage import Storage
from .model.table import Matrix, Table
from .plugin.hooks import hookimpl
from .plugin.imports import imported_files
from .plugin.interfaces import (
    Analysis,
    Discretizer,
    Evaluator,
    Miner,
    Needs,
    Reader,
    Source,
    Transform,
)
from .plugin.options import Organism, ReadOptions
from .plugin.registry import plugin_files
from .report.experiment_tables import write_comparison

__all__ = [
    "Analysis",
    "AnalysisResult",
    "Comparison",
    "Dataset",
    "Discretizer",
    "Evaluation",
    "Evaluator",
    "Figure",
    "Findings",
    "GeneIdColumn",
    "GeneMap",
    "GeneSets",
    "InputError",
    "Levels",
    "Matrix",
    "Measure",
    "Miner",
    "Needs",
    "NotApplicable",
    "Organism",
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
    "Storage",
    "Table",
    "Transform",
    "analyse",
    "analysis",
    "classify",
    "compare",
    "discretize",
    "discretizer",
    "evaluate",
    "evaluator",
    "examples",
    "fetch_go",
    "hookimpl",
    "imported_files",
    "kit",
    "load",
    "load_runs",
    "match",
    "matrix_of_anndata",
    "mine",
    "mine_again",
    "mine_within",
    "miner",
    "miner_of",
    "open_text",
    "plot",
    "plugin_files",
    "prepare",
    "prepare_like",
    "project",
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
    "testing",
    "transform",
    "write_comparison",
    "write_graph",
    "write_levels",
    "write_report",
]
