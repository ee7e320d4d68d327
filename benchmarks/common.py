"""What every benchmark needs: the public data, its scorers, and a fair stopwatch."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

DATA = Path(os.environ.get("MUSTER_DATA", Path(__file__).parents[2] / "shared" / "data"))


def run_scorer(script: str, *arguments: object) -> dict[str, Any]:
    """Run one of the independent scorers that lie beside the data."""
    command = [sys.executable, str(DATA.parent / "yardsticks" / script), *map(str, arguments)]
    result: dict[str, Any] = json.loads(subprocess.check_output(command))
    return result


def side_by_side(contenders: Mapping[str, Callable[[], object]], rounds: int = 3) -> dict[str, float]:
    """Each contender's best time in seconds. They take turns, so that a busy spell slows them alike."""
    best = dict.fromkeys(contenders, float("inf"))
    for _ in range(rounds):
        for name, run in contenders.items():
            started = time.perf_counter()
            run()
            best[name] = min(best[name], time.perf_counter() - started)
    return best


class Figure(NamedTuple):
    """One timing in seconds, and its peer's from the same run."""

    work: str
    interface: str
    size: str
    seconds: float
    peer: str = ""
    peer_seconds: float | None = None
    note: str = ""
    load: float | None = None  # If it was taken earlier than it is reported.


def report(figures: Iterable[Figure]) -> None:
    """Print a Markdown table, a row at a time, with the last minute's load average."""
    columns = ["Work", "Through", "Size", "Time", "Beside", "Its time", "Times faster", "Note", "Load"]
    print("|", " | ".join(columns), "|\n" + "| --- " * len(columns) + "|")
    for work, interface, size, seconds, peer, peer_seconds, note, load in figures:
        beside = [peer, duration(peer_seconds), f"{peer_seconds / seconds:.3g}"] if peer_seconds else [""] * 3
        cells = [work, interface, size, duration(seconds), *beside, note, f"{load or os.getloadavg()[0]:.1f}"]
        print("|", " | ".join(cells), "|", flush=True)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1000:.3g} ms"
