"""Without Redis, child processes take the Celery tasks straight from the job table."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

import django
from django.conf import settings
from django.db import Error, close_old_connections

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.2
STOP_SECONDS = 3
# Each process holds a linker and a batch of posts, so more than four cost more memory than they save time.
LONG_PROCESSES = min(os.cpu_count() or 1, 4)


def work(queue: str, parent_job: int | None) -> None:
    """A child process's life. It ends with its parent, and gives back the job that it was doing."""
    exit_on_sigterm()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    django.setup()
    from muster.celery import SWEEP_SECONDS
    from muster.jobs import celery_tasks, services

    sweep_at = 0.0
    while True:
        try:
            close_old_connections()
            if time.monotonic() >= sweep_at:
                sweep_at = time.monotonic() + SWEEP_SECONDS
                celery_tasks.sweep()
            waiting = services.runnable().filter(queue=queue)
            if job := (waiting.filter(parent=parent_job) if parent_job else waiting).first():
                celery_tasks.run_job(job.pk)
                continue
        except Error as error:
            logger.warning("The job table is out of reach: %s", error)
            time.sleep(1)
        except Exception:  # Dying would only bring the next process to the same fault.
            logger.exception("The runner could not do its work")
            time.sleep(1)
        time.sleep(IDLE_SECONDS)


def exit_on_sigterm() -> None:
    """Unwind as for an exception, so that transactions roll back and jobs are given back."""

    def stop(*frame: object) -> None:
        signal.signal(signal.SIGTERM, signal.SIG_IGN)  # A supervisor may signal both parent and child.
        sys.exit(0)

    signal.signal(signal.SIGTERM, stop)


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os.kill(os.getpid(), signal.SIGTERM)
        time.sleep(STOP_SECONDS)
        os._exit(0)


@contextmanager
def runner(queues: Sequence[str], parent_job: int | None = None) -> Iterator[None]:
    """Keep a process alive for each queue named, unless Celery's workers do the work.

    With `parent_job`, they take only that job's children: a command that is about to exit must not
    start other people's work.
    """
    if settings.REDIS_URL:
        yield
        return

    def start(queue: str) -> BaseProcess:
        process = multiprocessing.get_context("spawn").Process(
            target=work, args=[queue, parent_job], daemon=True
        )
        process.start()
        return process

    def revive() -> None:
        while not stopping.wait(1):
            processes[:] = [p if p.is_alive() else start(q) for p, q in zip(processes, queues, strict=True)]

    stopping = threading.Event()
    processes = [start(queue) for queue in queues]
    supervisor = threading.Thread(target=revive, daemon=True)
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
            process.kill()  # If it has not let go by now, its lease will.
