import errno
import signal
import subprocess
import sys
from functools import partial
from pathlib import Path

import pandas as pd
import pytest

import biquarry as bq
from biquarry.harness.execution.journal import opened
from biquarry.harness.planning.experiment import Limits

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="It forks, and sends signals")

EXPECTED = {
    "raises": ("error", "KeyError"),
    "segfaults": ("error", "SIGSEGV"),
    "hangs": ("timeout", "3 s"),
    "eats": ("memory", "600.0MB"),
    "hoards": ("ok", ""),
    "borrows": ("ok", ""),
    "exits": ("error", "SystemExit"),
    "vanishes": ("error", "EXIT(3)"),
    "leaves_a_child": ("ok", ""),
    "invents": ("error", "no such gene"),
    "well": ("ok", ""),
}


def test_each_fault_is_its_runs_alone(lab, capfd):
    file = lab.write(EXPECTED, more="limits = { seconds = 3, memory = '600MB' }")
    runs = bq.run_experiment(file, "out")
    for run, (status, message) in zip(runs.itertuples(), EXPECTED.values(), strict=True):
        assert (run.status, message in run.message) == (status, True), run.message
    assert runs["recovery.ce"].notna().tolist() == [s == "ok" for s, _ in EXPECTED.values()]
    assert "chatter" not in capfd.readouterr().out
    lab.wait_until_no_process_is_left()


def test_an_overrun_is_remembered_until_the_limit_changes(lab):
    for seconds, status, n_started in [(0.2, "timeout", 1), (0.2, "timeout", 1), (60, "ok", 2)]:
        file = lab.write(pause=0.5, more=f"limits = {{ seconds = {seconds} }}")
        assert (bq.run_experiment(file, "out")["status"][0], len(lab.pids)) == (status, n_started)


def test_compiling_is_off_the_clock_and_workers_are_reused(lab):
    file = lab.write(["compiles_slowly"], seeds=3, pause=0.2, more="limits = { seconds = 2 }")
    runs = bq.run_experiment(file, "out")
    assert runs["status"].tolist() == ["ok"] * 3
    assert runs["seconds"].between(0.2, 2).all()
    assert len(set(lab.pids)) == 1


def test_an_evaluator_that_crashes_costs_no_other_score(lab):
    run = bq.run_experiment(lab.write(evaluators=["fragile", "recovery"]), "out").iloc[0]
    assert (run["status"], run["recovery.ce"] > 0) == ("error", True)
    assert run["message"].startswith("fragile failed")


@pytest.mark.parametrize("stop", ["SIGKILL", "SIGINT"])
def test_a_stopped_experiment_resumes(lab, stop):
    file = lab.write(seeds=12, pause=0.05)
    line = [sys.executable, "-m", "biquarry", "run", file, "-o", "out"]
    listen = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # background jobs ignore it
    with subprocess.Popen(line, stderr=subprocess.DEVNULL, preexec_fn=listen) as process:
        lab.wait_for(lambda: len(lab.pids) >= 5)
        process.send_signal(getattr(signal, stop))
    lab.wait_until_no_process_is_left()
    resumed = bq.run_experiment(file, "out")
    assert process.returncode
    assert len(lab.pids) <= 12 + 1
    assert all(len(bq.load(f"out/{folder}").patterns) == 1 for folder in resumed["result"])
    unbroken = bq.run_experiment(file, "unbroken")
    pd.testing.assert_frame_equal(lab.timeless(resumed), lab.timeless(unbroken))


@pytest.mark.slow
def test_a_full_disk_at_any_write_of_the_table_leaves_a_folder_that_resumes(lab, monkeypatch):
    expected = lab.timeless(bq.run_experiment(lab.write(seeds=2), "out"))
    for method in ("write_text", "unlink", "replace"):
        for n_good in range(8):
            plain, calls = getattr(Path, method), iter(range(n_good))

            def failing(*arguments, plain=plain, calls=calls, **options):
                # Deleting the lock frees space, so a full disk does not prevent it.
                if arguments[0].name != ".biquarry.lock" and next(calls, None) is None:
                    raise OSError(errno.ENOSPC, "No space left on device")
                return plain(*arguments, **options)

            bq.run_experiment(lab.write(seeds=1), "out", overwrite=True)
            file = lab.write(seeds=2)
            with monkeypatch.context() as patch:
                patch.setattr(Path, method, failing)
                try:
                    bq.run_experiment(file, "out")
                    break
                except OSError:
                    pass
            pd.testing.assert_frame_equal(lab.timeless(bq.run_experiment(file, "out")), expected)
    assert len(lab.pids) == 2


def test_a_torn_record_costs_only_its_own_step(lab):
    first = bq.run_experiment(lab.write(seeds=2), "out")
    journal = Path("out/runs/.biquarry.journal")
    journal.write_bytes(journal.read_bytes()[:-30])
    pd.testing.assert_frame_equal(bq.run_experiment("e.toml", "out"), first)
    assert (len(lab.pids), len(journal.read_text().splitlines())) == (2, 6)


def test_a_folder_in_use_is_refused(lab, cli):
    with opened(Path("out"), Limits()):
        assert "Another experiment is running" in cli(f"run {lab.write()} -o out", 2).stderr
    assert not lab.pids
