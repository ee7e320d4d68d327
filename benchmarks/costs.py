"""Measuring the time and memory that a program takes, with the processes that it starts."""

import os
import resource
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple

import psutil

from benchmarks.processes import ROOT
from benchmarks.sites import Site

SAMPLED_EVERY = 0.2


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float  # The most that its processes held together.
    load: float

    def __str__(self) -> str:
        return f"{self.cpu_seconds:.3g} s of CPU, {self.megabytes:,.0f} MB"


def python(site: Site, *arguments: object) -> Cost:
    """Run Python with the site's settings, and return what it cost."""
    command, ended = [sys.executable, *map(str, arguments)], threading.Event()
    started, used = time.perf_counter(), _children_seconds()
    with (
        subprocess.Popen(command, env=site.env, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as process,
        ThreadPoolExecutor(1) as watcher,
    ):
        peak = watcher.submit(_peak_bytes, psutil.Process(process.pid), ended)
        try:
            errors = process.communicate()[1]
        finally:
            ended.set()
        seconds = time.perf_counter() - started
    if process.returncode:
        raise SystemExit(f"{command} failed: {errors.decode()}")
    return Cost(seconds, _children_seconds() - used, peak.result() / 2**20, os.getloadavg()[0])


def muster(site: Site, *arguments: object) -> Cost:
    return python(site, ROOT / "manage.py", *arguments)


def private_megabytes(pid: int) -> float:
    """Return the memory of the largest child, without mapped files, which are shared and reclaimable."""
    memories = (child.memory_info() for child in psutil.Process(pid).children())
    return float(max(memory.rss - memory.shared for memory in memories)) / 2**20


def cpu_seconds(pid: int) -> float:
    """Return the CPU time so far of a server and its children, including those that have ended."""
    server = psutil.Process(pid)
    total = 0.0
    for process in (*server.children(), server):
        with suppress(psutil.NoSuchProcess):
            total += sum(process.cpu_times()[:4])
    return total


def _peak_bytes(process: psutil.Process, ended: threading.Event) -> int:
    peak = 0
    while not ended.wait(SAMPLED_EVERY):
        with suppress(psutil.NoSuchProcess):
            family = [process, *process.children(recursive=True)]
            peak = max(peak, sum(member.memory_info().rss for member in family))
    return peak


def _children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime
