"""The Celery app: `celery -A muster worker` and `celery -A muster beat`."""

import os
from contextlib import ExitStack
from typing import Any

from celery import Celery, signals

from muster.jobs import SWEEP_SECONDS

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "muster.settings")

QUEUES = ("short", "long")

app = Celery("muster", include=["muster.jobs.celery_tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_queues={name: {"routing_key": name} for name in QUEUES},
    task_default_queue="short",
    task_ignore_result=True,
    broker_connection_max_retries=None,
    # A busy worker would otherwise reserve a job that an idle one could start.
    worker_disable_prefetch=True,
    worker_enable_remote_control=False,
    # A missed sweep needs no catching up, so the schedule is not saved in a file.
    beat_scheduler="celery.beat:Scheduler",
    beat_schedule={
        "sweep": {
            "task": "muster.sweep",
            "schedule": SWEEP_SECONDS,
            "options": {"expires": 6 * SWEEP_SECONDS},
        }
    },
)


@signals.setup_logging.connect  # type: ignore[untyped-decorator]
def keep_logging(**signal: Any) -> None:
    """Having a receiver stops Celery from replacing the site's formatter, which hides secrets."""


@signals.worker_init.connect  # type: ignore[untyped-decorator]
def prepare(**signal: Any) -> None:
    from muster.commands import prepare_to_fork

    if not app.conf.broker_url:
        raise SystemExit("Celery needs REDIS_URL. Without Redis, `muster serve` runs the jobs itself.")
    prepare_to_fork()


outside_runner = ExitStack()


@signals.worker_ready.connect  # type: ignore[untyped-decorator]
def start_outside_runner(**signal: Any) -> None:
    """A worker of the short queue keeps one more process, so that outside parties never occupy its own."""
    from muster.jobs.runner import work_in_threads
    from muster.serving.supervisor import supervised

    if "short" in app.amqp.queues.consume_from:
        outside_runner.enter_context(supervised([work_in_threads]))


@signals.worker_shutdown.connect  # type: ignore[untyped-decorator]
def stop_outside_runner(**signal: Any) -> None:
    outside_runner.close()
