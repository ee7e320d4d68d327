"""Leases short enough for quick tests, which a busy machine still cannot take from a living process.

A process that is starved of CPU misses its heartbeats. So it also holds a file lock, which ends when it dies.
"""

import fcntl
from contextlib import contextmanager

from django.conf import settings

from muster.jobs import execution, services


def lock_file(job):
    return (settings.MUSTER_HOME.parent / f"job-{job.pk}-{job.attempt}.lock").open("ab")


def is_being_run(job):
    with lock_file(job) as file:
        try:
            fcntl.flock(file, fcntl.LOCK_SH | fcntl.LOCK_NB)
        except BlockingIOError:
            return True
    return False


def spare_living_processes():
    heartbeat, recover = execution.heartbeat, services.recover

    @contextmanager
    def heartbeat_with_lock(run):
        with lock_file(run.job) as file, heartbeat(run):
            fcntl.flock(file, fcntl.LOCK_EX)
            yield

    def recover_unless_being_run(jobs, *arguments, **fields):
        if not any(map(is_being_run, jobs.all())):
            recover(jobs, *arguments, **fields)

    execution.heartbeat, services.recover = heartbeat_with_lock, recover_unless_being_run
