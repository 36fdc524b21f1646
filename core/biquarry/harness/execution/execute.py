"""Running an experiment: plan it, do what its folder does not hold yet, and compare."""

from collections.abc import Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from os import PathLike
from pathlib import Path
from typing import Any

import pandas as pd

from biquarry.api import log
from biquarry.api.progress import display_for
from biquarry.harness.execution import journal
from biquarry.harness.execution.jobs import jobs_of
from biquarry.harness.execution.pool import Pool, Workers
from biquarry.harness.execution.runner import Row, Runner
from biquarry.harness.planning.experiment import Experiment, read_experiment
from biquarry.harness.planning.make_plan import make_plan
from biquarry.harness.planning.plan import Plan
from biquarry.harness.results.record import check_folder, write_runs
from biquarry.kit.scheduler import NEEDS_DASK
from biquarry.model.errors import InputError
from biquarry.model.run import Advance, Display, Run
from biquarry.model.runs import runs_table
from biquarry.plugin.registry import plugin_files, registry


def run_experiment(
    experiment: str | PathLike[str] | Experiment,
    folder: str | PathLike[str],
    *,
    jobs: int | None = None,
    threads: int | None = None,
    scheduler: str | None = None,
    overwrite: bool = False,
    progress: bool | Display = False,
) -> pd.DataFrame:
    """Run an experiment into a folder, or resume it there.

    Each run happens in a worker process, so a crash or an exceeded limit only sets that run's
    `status`. Runs that the folder already holds are not repeated.

    Parameters
    ----------
    experiment : path or Experiment
        An experiment's TOML file, or what `suite` returns.
    folder : path
        Where the results, the table of runs, the ranking and the report are written.
    jobs : int, optional
        How many runs are under way at once. The default is one, or as many as a cluster can take.
    threads : int, optional
        The threads of each run. The default is its share of the cores, or one on a cluster.
    scheduler : str, optional
        The address of a Dask scheduler. By default, the runs happen on this machine.
    overwrite : bool, default False
        Whether the new table may drop rows of the table that the folder has.
    progress : bool or callable, default False
        Whether to show a progress bar, or a display of your own as for `Run`.

    Returns
    -------
    pandas.DataFrame
        A row for each run, with a column `EVALUATOR.MEASURE` for each measure. Its
        `attrs["better"]` says for each measure whether higher or lower values are better.

    Examples
    --------
    >>> runs = bq.run_experiment(bq.suite("overlap", ["random"], seeds=[0]), "overlap")
    >>> runs["status"].tolist()
    ['ok', 'ok', 'ok', 'ok', 'ok', 'ok']
    >>> runs.attrs["better"]["recovery.ce"]
    'higher'
    """
    settings, folder = _settings(experiment), Path(folder)
    if jobs is not None and jobs < 1:
        raise InputError(f"The number of jobs must be 1 or more, not {jobs!r}.")
    run = Run(0, threads, display_for(progress))
    with plugin_files(*settings.plugins):
        plan = make_plan(settings)
        check_folder(folder, plan.run_names(), overwrite)
        with journal.opened(folder, settings.limits) as finished_steps:
            workers, jobs = _workers(plan, settings, jobs, threads, scheduler)
            with closing(workers), run.progress("Runs", plan.n_runs) as advance:
                rows = _rows(Runner(plan, folder, finished_steps), workers, jobs, advance)
            runs = runs_table(rows, plan.better, plan.rank_by)
            write_runs(runs, folder, plan.run_names())
    return runs


def preview(
    experiment: str | PathLike[str] | Experiment, folder: Path, overwrite: bool
) -> pd.DataFrame:
    """The runs of an experiment, and what is left to do for each. Nothing is written."""
    settings = _settings(experiment)
    with plugin_files(*settings.plugins):
        plan = make_plan(settings)
        check_folder(folder, plan.run_names(), overwrite)
        runner = Runner(plan, folder, journal.Journal(folder, settings.limits))
        rows: list[Sequence[Any]] = []
        for job in jobs_of(plan, runner.journal):
            is_mined = runner.is_mined(job)
            left = "nothing" if runner.recalled(job) else "score" if is_mined else "mine"
            rows.append((job.dataset.name, job.configuration.label, job.seed, left))
    return pd.DataFrame(rows, columns=["dataset", "miner", "seed", "to do"])


def _settings(experiment: str | PathLike[str] | Experiment) -> Experiment:
    if isinstance(experiment, Experiment):
        return experiment
    return read_experiment(Path(experiment).resolve())


def _workers(
    plan: Plan, settings: Experiment, jobs: int | None, threads: int | None, scheduler: str | None
) -> tuple[Workers, int]:
    """Where the steps are done, and how many at once."""
    if scheduler:
        try:
            from biquarry.harness.execution.cluster import Cluster
        except ImportError:
            raise InputError(NEEDS_DASK) from None
        cluster = Cluster(scheduler, registry().files, plan.files, threads or 1, settings.limits)
        return cluster, min(jobs or cluster.n_slots, cluster.n_slots)
    cores, asked = Run().threads, (jobs or 1) * (threads or 1)
    jobs = min(jobs or 1, cores)
    threads = min(threads or cores, cores // jobs)
    if asked > cores:
        log.warning(f"There are {cores} cores, so {jobs} jobs run with {threads} threads each.")
    return Pool(registry().files, threads, settings.limits), jobs


def _rows(runner: Runner, workers: Workers, jobs: int, advance: Advance) -> list[Row]:
    """Do the runs, and return their rows in the order of the plan.

    Only the data of the runs under way, and of the next one, are held in memory.
    """
    rows: dict[int, Row] = {}
    pending: dict[Future[Row], int] = {}

    def wait_until(n_left: int) -> None:
        while len(pending) > n_left:
            for finished in wait(pending, return_when=FIRST_COMPLETED).done:
                rows[pending.pop(finished)] = finished.result()
                advance()

    threads = ThreadPoolExecutor(jobs)
    try:
        for number, job in enumerate(jobs_of(runner.plan, runner.journal)):
            if row := runner.recalled(job):
                rows[number] = row
                advance()
            else:
                pending[threads.submit(runner.run, job, workers)] = number
                wait_until(jobs)
        wait_until(0)
    finally:
        threads.shutdown(wait=False, cancel_futures=True)
        workers.close()
        threads.shutdown()
    return [rows[number] for number in sorted(rows)]
