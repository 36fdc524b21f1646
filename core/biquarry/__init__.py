"""Interchangeable pattern miners for gene-expression data, and one harness that compares them."""

from biquarry.api.evaluate import evaluate
from biquarry.api.mine import mine
from biquarry.api.plugins import discretizer, evaluator, miner, source
from biquarry.api.read import read
from biquarry.harness.execute import run_experiment
from biquarry.io.gene_sets import read_gene_sets
from biquarry.io.store import load
from biquarry.model.dataset import Dataset, GeneSets
from biquarry.model.errors import InputError, NotApplicable, PluginError, examples, suggestion
from biquarry.model.evaluation import Evaluation, Measure
from biquarry.model.levels import Levels
from biquarry.model.pattern import Pattern
from biquarry.model.pattern_set import PatternSet
from biquarry.model.result import Findings, Result
from biquarry.model.run import Run
from biquarry.plugin.hooks import hookimpl
from biquarry.plugin.interfaces import Discretizer, Evaluator, Miner, Needs, Source
from biquarry.plugin.registry import plugin_files

__all__ = [
    "Dataset",
    "Discretizer",
    "Evaluation",
    "Evaluator",
    "Findings",
    "GeneSets",
    "InputError",
    "Levels",
    "Measure",
    "Miner",
    "Needs",
    "NotApplicable",
    "Pattern",
    "PatternSet",
    "PluginError",
    "Result",
    "Run",
    "Source",
    "discretizer",
    "evaluate",
    "evaluator",
    "examples",
    "hookimpl",
    "load",
    "mine",
    "miner",
    "plugin_files",
    "read",
    "read_gene_sets",
    "run_experiment",
    "source",
    "suggestion",
]
