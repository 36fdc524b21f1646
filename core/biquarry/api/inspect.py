"""What a miner would get from a dataset, in words."""

from collections.abc import Iterator

from biquarry.api.preparation import fit
from biquarry.model.dataset import Dataset
from biquarry.model.errors import NotApplicable
from biquarry.model.text import data_facts, matrix_facts
from biquarry.plugin.interfaces import Miner


def facts(
    data: Dataset, miner: Miner, transform: str, top_genes: int | None
) -> Iterator[tuple[str, str]]:
    """What was read, topic by topic, and what the miner would get."""
    yield from data_facts(data)
    try:
        prepared, preparation = fit(data, miner.requirements(), transform, top_genes)
    except NotApplicable as reason:
        yield "Preparation", f"{miner.name} does not apply. {reason}"
    else:
        yield "Preparation", preparation.record["summary"]
        yield "Prepared", f"{matrix_facts(prepared)}, for {miner.name}"
