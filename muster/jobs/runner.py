"""Without Redis, child processes take the Celery tasks straight from the job table."""

import logging
import multiprocessing
import os
import signal
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from multiprocessing.process import BaseProcess

import django
from django.conf import settings
from django.db import DatabaseError, close_old_connections

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.2
# Each process holds a linker and a batch of posts, so more than four cost more memory than they save time.
LONG_PROCESSES = min(os.cpu_count() or 1, 4)


def work(queue: str, parent_job: int | None) -> None:
    """A child process's life. It ends with its parent, and the lease returns what it was doing."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=exit_with_parent, daemon=True).start()
    django.setup()
    from muster.jobs import celery_tasks, services

    while True:
        try:
            close_old_connections()
            waiting = services.runnable().filter(queue=queue)
            if job := (waiting.filter(parent=parent_job) if parent_job else waiting).first():
                celery_tasks.run_job(job.pk)
                continue
            celery_tasks.sweep()
        except DatabaseError as error:
            logger.warning("The job table is out of reach: %s", error)
            time.sleep(1)
        time.sleep(IDLE_SECONDS)


def exit_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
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
