"""Child processes that are replaced when they die, and that end with their parent."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess
from typing import Any

logger = logging.getLogger(__name__)

CHECK_SECONDS = 0.5
STOP_SECONDS = 3
NICENESS = 10

Program = Callable[[], None]


@contextmanager
def supervised(programs: Sequence[Program], start_method: str = "spawn") -> Iterator[None]:
    """Keep each program running in a process of its own. Each program sets up Django itself."""

    def replace_dead() -> None:
        while not stopping.wait(CHECK_SECONDS):
            for place, process in enumerate(processes):
                if not process.is_alive():
                    logger.error("Process %s ended with status %s", process.pid, process.exitcode)
                    try:
                        processes[place] = start(programs[place], start_method)
                    except OSError as error:  # Memory may be short for the moment.
                        logger.error("It cannot be replaced yet: %s", error)

    stopping = threading.Event()
    processes = [start(program, start_method) for program in programs]
    supervisor = threading.Thread(target=replace_dead, daemon=True)
    supervisor.start()
    try:
        yield
    finally:
        stopping.set()
        supervisor.join()
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + STOP_SECONDS
        for process in processes:
            process.join(max(deadline - time.monotonic(), 0))
            process.kill()  # A job that it still holds is requeued when the lease expires.


def start(program: Program, method: str) -> BaseProcess:
    context: Any = multiprocessing.get_context(method)
    process: BaseProcess = context.Process(target=run_as_child, args=[program], daemon=True)
    process.start()
    return process


def run_as_child(program: Program) -> None:
    exit_on_sigterm()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    program()


def lower_priority() -> None:
    """Lower the priority of this thread and those that it starts, so that answers get a core at once."""
    if hasattr(os, "nice"):
        os.nice(NICENESS)


def exit_on_sigterm() -> None:
    """Turn SIGTERM into SystemExit, so that transactions roll back and jobs are requeued."""

    def stop(*frame: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A service manager may signal both parent and child.
        sys.exit(0)

    signal.signal(signal.SIGTERM, stop)


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(0)
