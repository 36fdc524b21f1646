"""The connection to a Dask cluster."""

import warnings
from typing import Any

from biquarry.model.errors import InputError

NEEDS_DASK = '--scheduler needs Dask: in biquarry\'s clone, run pip install ".[dask]".'
_FIRST_WORKER_SECONDS = 600  # A batch queue may take this long to start the first worker.


def connected(address: str) -> Any:
    """Connect to a Dask scheduler, and wait for its first worker.

    Parameters
    ----------
    address : str
        Such as `Run.scheduler`.

    Returns
    -------
    distributed.Client
        Close it, or use it in a `with` block. It does not become Dask's default client.

    Examples
    --------
    >>> bq.kit.connected("nowhere://")
    Traceback (most recent call last):
    biquarry.model.errors.InputError: There is no Dask cluster with workers at nowhere://...
    """
    try:
        from distributed import Client
    except ImportError:
        raise InputError(NEEDS_DASK) from None
    # The data go to the workers within tasks, so that none is lost with a worker.
    warnings.filterwarnings("ignore", "Sending large graph")
    try:
        client = Client(address, set_as_default=False, timeout=10)
        client.wait_for_workers(1, _FIRST_WORKER_SECONDS)
    except (OSError, ValueError) as error:
        raise InputError(f"There is no Dask cluster with workers at {address}: {error}") from None
    return client
