from concurrent.futures import CancelledError, ThreadPoolExecutor
from pathlib import Path

import pytest

from biquarry.harness.execution import camp
from biquarry.harness.execution.steps import Mining
from biquarry.harness.planning.experiment import Limits


def test_a_worker_ends_its_runs_when_the_harness_falls_silent(lab, planted, monkeypatch):
    monkeypatch.setattr(camp, "LEASE", 1)
    plugin = Path("unruly.py").resolve()
    luggage = camp.Luggage("token", {}, {plugin: plugin.read_bytes()}, 1, Limits())
    step = Mining("unruly", {"log": str(lab.log), "does": "well", "pause": 600}, 0, "auto", None)
    with ThreadPoolExecutor(1) as background:
        running = background.submit(camp.perform, step, "data", luggage, planted)
        lab.wait_for(lambda: camp.renew("token") or lab.pids or running.done())
        assert not running.done()
        with pytest.raises(CancelledError):
            running.result(60)
    lab.wait_until_no_process_is_left()
