"""The HTML report of an experiment."""

from biquarry.model.comparison import Comparison
from biquarry.model.runs import FAILED
from biquarry.report.experiment_plots import detail_figures, ranking_figures
from biquarry.report.html import drawn, render

MOST_ROWS = 2000


def experiment_page(comparison: Comparison, title: str) -> str:
    runs = comparison.runs
    columns = ["dataset", "configuration", "seed", "status", "n_patterns", "seconds", "peak_mb"]
    names = {"configuration": "miner", "n_patterns": "patterns", "peak_mb": "peak MB"}
    columns += [name for name in comparison.measures if name not in columns]
    unscored = runs[runs["status"].isin([*FAILED, "skipped"])]
    unscored = unscored.sort_values("status", key=lambda s: s == "skipped", kind="stable")
    causes = unscored.groupby(["dataset", "configuration", "status", "message"], sort=False)["seed"]
    troubles = causes.agg(lambda seeds: ", ".join(map(str, seeds))).rename("seeds").reset_index()
    chosen = comparison.chosen
    return render(
        "experiment.html",
        title=f"Experiment: {title}",
        comparison=comparison,
        counts=runs[["configuration", "dataset", "seed"]].nunique(),
        statuses=runs["status"].value_counts(),
        rankings=[
            (name, ranking, [*drawn(ranking_figures(comparison, name))])
            for name, ranking in comparison.rankings.items()
        ],
        chosen=chosen.value_counts(["miner", "chosen", "chosen on"]).reset_index(name="cases")
        if len(chosen)
        else None,
        figures=[*drawn(detail_figures(comparison))]
        if comparison.measure and runs["case"].notna().any()
        else [],
        troubles=troubles.rename(columns=names),
        runs=runs[columns].rename(columns=names),
        most=MOST_ROWS,
    )
