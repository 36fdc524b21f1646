"""The report's plots as functions. Each takes Matplotlib axes as `ax`, and returns them."""

from biquarry.report.experiment_plots import cost, critical_difference, curve, ranking, scores
from biquarry.report.parallel import parallel
from biquarry.report.result_plots import figure, figures, heatmap, overlap, profile, sizes
from biquarry.report.style import COLOURS, class_strip, legend, look, short
from biquarry.report.trait_plots import activities, activity, gene, traits

__all__ = [
    "COLOURS",
    "activities",
    "activity",
    "class_strip",
    "cost",
    "critical_difference",
    "curve",
    "figure",
    "figures",
    "gene",
    "heatmap",
    "legend",
    "look",
    "overlap",
    "parallel",
    "profile",
    "ranking",
    "scores",
    "short",
    "sizes",
    "traits",
]
