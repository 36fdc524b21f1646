"""Miners that misbehave. Each notes its process, and those that it starts, in the file `log`."""

import ctypes
import os
import subprocess
import sys
import time
from functools import cache
from pathlib import Path

import numpy as np

import biquarry as bq

KEPT = []


class Unruly(bq.Miner):
    name = "unruly"
    does: str = "well"
    log: str = os.devnull
    pause: float = 0.0

    def mine(self, data, run):
        self.note(os.getpid())
        time.sleep(self.pause)
        rows = run.rng.choice(len(data.genes), 30, replace=False)
        return getattr(self, self.does)() or [bq.Pattern(data.genes[rows], data.conditions)]

    def note(self, pid):
        with Path(self.log).open("a") as log:
            log.write(f"{pid}\n")

    def well(self):
        print("chatter")

    def waits(self):
        while not Path(self.log).with_name("go").exists():
            time.sleep(0.02)

    def raises(self):
        raise KeyError("oops")

    def segfaults(self):
        ctypes.string_at(0)

    def hangs(self):
        self.leaves_a_child()
        ctypes.PyDLL(None).sleep(1000)  # without releasing the GIL

    def eats(self):
        held = []
        while True:
            held.append(np.ones(2**23))
            time.sleep(0.01)

    def hoards(self):
        KEPT.append(np.ones(25 * 10**6))

    def borrows(self):
        np.ones(25 * 10**6)

    def exits(self):
        sys.exit(0)

    def vanishes(self):
        if not (child := os.fork()):
            time.sleep(1000)
        self.note(child)
        os._exit(3)

    def leaves_a_child(self):
        self.note(subprocess.Popen(["sleep", "1000"], start_new_session=True).pid)

    def forks(self):
        for _ in range(4):
            if not os.fork():
                time.sleep(0.7)
                os._exit(0)
        for _ in range(4):
            os.wait()

    def invents(self):
        return [bq.Pattern(["no such gene"], [])]

    def compiles_slowly(self):
        slow_kernel()()


@cache
def slow_kernel():
    """A kernel that takes numba three seconds to compile."""
    from numba.extending import overload

    def helper():
        pass

    @overload(helper)
    def choose_implementation():
        time.sleep(3)
        return lambda: 0

    return bq.kit.kernel(lambda: helper())


class Salted(bq.Miner):
    """A random pattern. Its copies differ only in a salt."""

    name = "salted"
    salt: int = 0

    def mine(self, data, run):
        rng = np.random.default_rng([run.seed, self.salt])
        rows, columns = (rng.permutation(ids) for ids in (data.genes, data.conditions))
        return [bq.Pattern(rows[:60], columns[:15])]


class Fragile(bq.Evaluator):
    name = "fragile"

    def evaluate(self, result, data, run):
        os._exit(4)


biquarry_miners = bq.hookimpl(lambda: [Unruly, Salted])
biquarry_evaluators = bq.hookimpl(lambda: [Fragile])
