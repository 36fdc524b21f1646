"""Writing report.html into a result's or an experiment's folder."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from biquarry.api.load import load, with_its_data
from biquarry.api.read import as_dataset, read_input
from biquarry.harness.results import record
from biquarry.harness.results.comparison import compare
from biquarry.io import store
from biquarry.io.evaluations import read_evaluations
from biquarry.io.export import result_exports
from biquarry.io.folder import REPORT, add_files, read_manifest, text_writer
from biquarry.model.dataset import Dataset
from biquarry.model.errors import InputError
from biquarry.model.evaluation import Evaluation
from biquarry.report.experiment_page import experiment_page
from biquarry.report.result_page import result_page


def write_report(
    folder: str | PathLike[str],
    data: Dataset | str | PathLike[str] | None = None,
    *,
    evaluations: Sequence[Evaluation] = (),
    measure: str | Sequence[str] | None = None,
    **reading: Any,
) -> Path:
    """Write `report.html` into the folder of a saved result or of an experiment.

    Parameters
    ----------
    folder : path
        The folder of a result or of a finished experiment.
    data : Dataset, AnnData or path, optional
        For a result, the data that were mined, or the new place of their file. By default, the
        file that the result names is read again.
    evaluations : sequence of Evaluation, optional
        For a result, evaluations to show after those that are stored with it.
    measure : str or list of str, optional
        For an experiment, the measure that ranks the miners, as for `compare`.
    **reading
        For a result, further options of `read`, such as `samples`.

    Returns
    -------
    pathlib.Path
        The path of the report.

    Examples
    --------
    >>> data = bq.source("planted", n_genes=300, n_biclusters=2).load(bq.Run())
    >>> _ = bq.mine(data, "random").save("reported")
    >>> bq.write_report("reported", data).as_posix()
    'reported/report.html'
    """
    folder = Path(folder)
    if manifest := read_manifest(folder / record.MANIFEST):
        page = experiment_page(compare(record.load_runs(folder), measure), folder)
        add_files(folder / record.MANIFEST, manifest, {REPORT: text_writer(page)})
        return folder / REPORT
    if measure:
        raise InputError(f"{folder} holds no experiment, so there is nothing to rank.")
    manifest, result = store.manifest_of(folder), load(folder)
    if data is None or isinstance(data, str | PathLike):
        data = read_input(result, Path(data) if data else None, reading)
    data = as_dataset(data)
    result = with_its_data(result, data)[0]
    stored = read_evaluations(folder, manifest)
    page = result_page(result, data, [*stored, *evaluations])
    lacking = {n: w for n, w in result_exports(result).items() if not (folder / n).exists()}
    add_files(folder / store.MANIFEST, manifest, {REPORT: text_writer(page), **lacking})
    return folder / REPORT
