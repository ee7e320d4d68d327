import os
from datetime import timedelta

from django.apps import AppConfig


class Trial(AppConfig):
    name = "tests.muster.trial"

    def ready(self):
        from muster.jobs import runner
        from recruit import index
        from recruit.services import bulk
        from recruit.services.imports.steps import read_ahead
        from tests.muster.trial import gates

        gates.install()
        runner.LONG_PROCESSES = 2
        bulk.BATCH, index.SEGMENT_POSTS = 50, 150
        # Celery's tests stop the import's job and a segment's in two workers, so it must not do both.
        if not os.environ.get("REDIS_URL"):
            read_ahead.WORTHWHILE_BYTES = 0
        if not os.environ.get("REAL_WAITS"):
            shorten_waits()


def shorten_waits():
    """So that recovery takes seconds."""
    from muster import celery, jobs
    from muster.jobs import broker, execution, services
    from tests.muster.trial import leases

    execution.LEASE, execution.HEARTBEAT_SECONDS = timedelta(seconds=1), 0.5
    leases.spare_living_processes()
    execution.CRASH_DELAY, services.MOST_CRASHES = timedelta(seconds=1), 50
    broker.RESEND_AFTER, broker.BACKOFF_SECONDS = timedelta(seconds=2), 1
    jobs.SWEEP_SECONDS = celery.app.conf.beat_schedule["sweep"]["schedule"] = 0.5
