"""Processes that take jobs straight from the job table: all jobs without Redis, and outside ones with it."""

import logging
import os
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

import django
from django.conf import settings
from django.db import Error, close_old_connections, connection

from muster import jobs
from muster.serving.supervisor import lower_priority, supervised

logger = logging.getLogger(__name__)

IDLE_SECONDS = 0.2
# Each process holds a linker and a batch of posts, so more than four cost more memory than they save time.
LONG_PROCESSES = min(os.cpu_count() or 1, 4)
# More than one workspace's webhooks can occupy. Each busy thread holds a connection to the database.
OUTSIDE_THREADS = 24


def job_processes(queues: Sequence[str], parent_job: int | None = None) -> AbstractContextManager[None]:
    """Keep a process alive for each queue named, unless Celery's workers do the work.

    With `parent_job`, they take only that job's children: a command that is about to exit must not
    start other people's work.
    """
    if settings.REDIS_URL:
        return nullcontext()
    return supervised(
        [work_in_threads if queue == "outside" else partial(work, queue, parent_job) for queue in queues]
    )


def work(queue: str, parent_job: int | None) -> None:
    """Do a queue's jobs one after another."""
    if parent_job is None:  # Only a server has workers' answers to give priority to.
        lower_priority()
    django.setup()
    from muster.jobs import execution, services

    def do_next() -> bool:
        waiting = services.runnable().filter(queue=queue)
        job = (waiting.filter(parent=parent_job) if parent_job else waiting).first()
        return job is not None and execution.execute(job.pk)

    poll(do_next)


def work_in_threads() -> None:
    """Run the outside jobs in threads, as they mostly wait. Those unfinished at exit are requeued."""
    django.setup()
    from muster.jobs import execution, services
    from muster.jobs.models import Job

    runs: set[execution.Run] = set()

    def perform(run: execution.Run) -> None:
        try:
            execution.perform(run)
        except Error as error:
            logger.warning("The end of job %s could not be saved: %s", run.job.pk, error)
        finally:
            runs.remove(run)
            connection.close()

    def start_next() -> bool:
        if len(runs) >= OUTSIDE_THREADS:
            return False
        waiting = services.runnable().filter(queue=Job.Queue.OUTSIDE).first()
        claimed = execution.claim(waiting.pk) if waiting else None
        if claimed:
            run = execution.Run(claimed)
            runs.add(run)
            threading.Thread(target=perform, args=[run], daemon=True).start()
        return claimed is not None

    try:
        poll(start_next)
    finally:
        for run in runs.copy():
            services.release(run.held)


def poll(take_job: Callable[[], bool]) -> None:
    """Call `take_job` for ever, and regularly requeue the jobs of dead processes."""
    from muster.jobs import services

    sweep_at = 0.0
    while True:
        try:
            close_old_connections()
            if time.monotonic() >= sweep_at:
                sweep_at = time.monotonic() + jobs.SWEEP_SECONDS
                services.sweep()
                services.prune()
            if take_job():
                continue
        except Error as error:
            logger.warning("The job table is out of reach: %s", error)
            time.sleep(1)
        except Exception:  # A replacement for this process would only meet the same error.
            logger.exception("The runner could not do its work")
            time.sleep(1)
        time.sleep(IDLE_SECONDS)
