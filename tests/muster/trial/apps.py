from datetime import timedelta

from django.apps import AppConfig


class Impatient(AppConfig):
    """Shortens the waits, so that recovery takes seconds."""

    name = "tests.muster.trial"

    def ready(self):
        from muster import celery
        from muster.jobs import broker, execution

        execution.LEASE, execution.HEARTBEAT_SECONDS = timedelta(seconds=3), 0.5
        broker.RESEND_AFTER, broker.REST_SECONDS = timedelta(seconds=2), 1
        celery.SWEEP_SECONDS = celery.app.conf.beat_schedule["sweep"]["schedule"] = 0.5
