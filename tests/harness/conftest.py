import json
import shutil
import time
from pathlib import Path

import psutil
import pytest


class Lab:
    """An experiment file in the current folder, with the miners of unruly.py."""

    def __init__(self, folder):
        self.folder, self.log = folder, folder / "log"
        self.log.touch()
        shutil.copy(Path(__file__).with_name("unruly.py"), folder)

    def write(self, does=("well",), seeds=1, pause=0.0, evaluators=("recovery",), more=""):
        entries = ", ".join("{" + (e if "=" in e else f'name = "{e}"') + "}" for e in evaluators)
        (self.folder / "e.toml").write_text(
            f"""
            {more}
            plugins = ["unruly.py"]
            seeds = {list(range(seeds))}
            evaluators = [{entries}]
            [[datasets]]
            source = "planted"
            params = {{ n_genes = 200, n_conditions = 40, n_biclusters = 2 }}
            [[miners]]
            name = "unruly"
            params = {{ log = "{self.log}", pause = {pause} }}
            grid = {{ does = {json.dumps(list(does))} }}
            """
        )
        return "e.toml"

    @property
    def pids(self):
        return [int(line) for line in self.log.read_text().split()]

    def wait_for(self, condition):
        deadline = time.monotonic() + 120
        while not condition():
            assert time.monotonic() < deadline
            time.sleep(0.02)

    def wait_until_no_process_is_left(self, pids=None):
        def is_running(pid):
            try:
                return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return False

        self.wait_for(lambda: not any(map(is_running, pids or self.pids)))

    @staticmethod
    def timeless(runs):
        return runs.drop(columns=["seconds", "peak_mb"])


@pytest.fixture
def lab(workdir):
    return Lab(workdir)
