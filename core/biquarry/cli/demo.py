"""`biquarry demo`."""

from pathlib import Path

import biquarry as bq
from biquarry.cli.options import Output, Overwrite
from biquarry.cli.run import run
from biquarry.cli.terminal import tell

_MOST_JOBS = 4


def demo(output: Output = Path("biquarry-demo"), overwrite: Overwrite = False) -> None:
    """Compare miners on generated data with a known answer."""
    experiment = Path(__file__).with_name("demo.toml")
    tell(f"Running the experiment file {experiment}")
    run(experiment, output, jobs=min(bq.Run().threads, _MOST_JOBS), overwrite=overwrite)
