"""Writing report.html into a result's or an experiment's folder."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path
from typing import Any

from biquarry.api.load import load
from biquarry.api.read import read_input
from biquarry.harness.results import record
from biquarry.harness.results.comparison import compare
from biquarry.io import store
from biquarry.io.evaluations import read_evaluations
from biquarry.io.export import result_exports
from biquarry.io.folder import REPORT, add_files, text_writer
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
    measure: str | None = None,
    **reading: Any,
) -> Path:
    """Write the report of a saved result or of an experiment, and return its path.

    A result's input is read again, with any further reading options, unless `data` is that input or
    its new place. Its report has the stored evaluations and those given. An experiment's ranks by
    `measure`.
    """
    folder = Path(folder)
    if (folder / record.MANIFEST).exists():
        page = experiment_page(compare(record.load_runs(folder), measure), folder.resolve().name)
        add_files(folder / record.MANIFEST, {REPORT: text_writer(page)})
        return folder / REPORT
    if measure:
        raise InputError(f"{folder} holds no experiment, so there is nothing to rank.")
    result = load(folder)
    if not isinstance(data, Dataset):
        data = read_input(result, Path(data) if data else None, reading)
    elif data.digest != result.provenance["input"]["hash"]:
        raise InputError("These are not the data that the result was mined from.")
    stored = read_evaluations(folder, store.manifest_of(folder))
    page = result_page(result, data, [*stored, *evaluations])
    lacking = {n: w for n, w in result_exports(result).items() if not (folder / n).exists()}
    add_files(folder / store.MANIFEST, {REPORT: text_writer(page), **lacking})
    return folder / REPORT
