"""What every benchmark needs: the public data, its scorers, and a fair stopwatch."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

DATA = Path(os.environ.get("MUSTER_DATA", Path(__file__).parents[2] / "shared" / "data"))


def yardstick(script: str, *arguments: object) -> dict[str, Any]:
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
