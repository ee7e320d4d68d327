"""What every benchmark needs: the public data, its scorers, timing and table output."""

import json
import os
import subprocess
import sys
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from timeit import timeit
from typing import Any, NamedTuple

DATA = Path(os.environ.get("MUSTER_DATA", Path(__file__).parents[2] / "shared" / "data"))


def run_scorer(script: str, *arguments: object) -> dict[str, Any]:
    """Run one of the independent scorers that lie beside the data."""
    command = [sys.executable, str(DATA.parent / "yardsticks" / script), *map(str, arguments)]
    result: dict[str, Any] = json.loads(subprocess.check_output(command))
    return result


def best_times(contenders: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Return each contender's best time in seconds. They take turns, so a busy spell slows them alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            best[name] = min(best[name], timeit(run, "gc.enable()", number=1))
    return best


def best_time(run: Callable[[], object], rounds: int = 3) -> float:
    return best_times({"only": run}, rounds)["only"]


def print_row(*cells: object) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


def print_header(*cells: object) -> None:
    """Start a Markdown table."""
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))


class Timing(NamedTuple):
    """One timing in seconds, and its peer's from the same run."""

    work: str
    interface: str
    size: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""
    load: float | None = None  # The load average, for a timing that is reported later than it was taken.


def report(timings: Iterable[Timing]) -> None:
    """Print each timing as it arrives, with the last minute's load average."""
    comparison = "Beside", "Its time", "Times faster", "Times as long"
    print_header("Work", "Through", "Size", "Time", *comparison, "Note", "Load")
    for work, interface, size, seconds, peer, peer_seconds, note, load in timings:
        beside = [""] * len(comparison)
        if peer_seconds:
            ratio = seconds / peer_seconds
            beside = [peer, duration(peer_seconds), f"{1 / ratio:.3g}", f"{ratio:.3g}"]
        print_row(
            work, interface, size, duration(seconds), *beside, note, f"{load or os.getloadavg()[0]:.1f}"
        )


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
