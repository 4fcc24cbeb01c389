"""Time and peak memory. Rivals take turns, so that a busy moment falls on both."""

import os
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from statistics import median

# A child starts with its parent's peak, so a small go-between runs the command and reports on it.
# The system gives the peak of the largest process alone; those of any others are sampled and added.
_GO_BETWEEN = """
import contextlib, psutil, resource, subprocess, sys, threading, time
start, peaks = time.perf_counter(), {}
run = subprocess.Popen(sys.argv[1:], stdout=subprocess.DEVNULL)
def sample():
    while not time.sleep(0.1):
        with contextlib.suppress(psutil.Error):
            for child in psutil.Process(run.pid).children():
                peaks[child.pid] = max(peaks.get(child.pid, 0), child.memory_info().rss)
threading.Thread(target=sample, daemon=True).start()
assert run.wait() == 0
largest = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
print(time.perf_counter() - start, largest + sum(peaks.values()))
"""


@dataclass(frozen=True)
class Measure:
    seconds: float
    megabytes: float = 0  # resident, of all its processes

    def __str__(self) -> str:
        return f"{self.seconds:.3g} s" + (f", {self.megabytes:.0f} MB" if self.megabytes else "")


Job = Callable[[], Measure]


def call(function: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> Job:
    def job() -> Measure:
        start = clock()
        function()
        return Measure(clock() - start)

    return job


def process(*command: object) -> Job:
    def job() -> Measure:
        line = [sys.executable, "-c", _GO_BETWEEN, *map(str, command)]
        said = subprocess.check_output(line, env=os.environ | {"DO_NOT_TRACK": "1"})
        seconds, peak = map(float, said.split())
        return Measure(seconds, peak / 1e6)

    return job


def medians(*jobs: Job, runs: int = 5, warm_up: bool = True) -> list[Measure]:
    runs = min(runs, int(os.environ.get("RUNS", runs)))
    rounds = [[job() for job in jobs] for _ in range(runs + warm_up)][warm_up:]
    return [
        Measure(median(m.seconds for m in own), median(m.megabytes for m in own))
        for own in zip(*rounds, strict=True)
    ]
