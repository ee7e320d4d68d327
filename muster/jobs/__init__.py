"""Background work. The job table, not the broker, knows what is owed.

A service calls `services.enqueue(actor, kind, ...)`. The function that an app's `tasks` module registers
with `@execution.handler(kind)` then gets an `execution.Run`, in a Celery worker or in one of the runner's
processes. It may be run twice, since a job whose lease expires is handed out again.
"""

SWEEP_SECONDS = 5
