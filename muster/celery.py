"""The Celery app: `celery -A muster worker` and `celery -A muster beat`."""

import os

from celery import Celery

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "muster.settings")

SWEEP_SECONDS = 5

app = Celery("muster", include=["muster.jobs.celery_tasks"])
app.config_from_object("django.conf:settings", namespace="CELERY")
app.conf.update(
    task_queues={"short": {}, "long": {}},
    task_default_queue="short",
    task_ignore_result=True,
    # The job table resends what is lost, so a broker that is down must not hold up a request.
    task_publish_retry=False,
    broker_transport_options={"socket_connect_timeout": 2, "max_retries": 0},
    broker_connection_max_retries=None,
    worker_prefetch_multiplier=1,
    worker_hijack_root_logger=False,
    beat_schedule={
        "sweep": {"task": "muster.sweep", "schedule": SWEEP_SECONDS, "options": {"expires": SWEEP_SECONDS}}
    },
)
