from muster.celery import app
from muster.jobs import execution, services
from muster.jobs.models import Job


@app.task(name="muster.run_job")  # type: ignore[untyped-decorator]
def run_job(pk: int) -> None:
    if not execution.execute(pk):
        # Its subject may have become busy. This message is used up, so the sweep must send another.
        Job.objects.filter(pk=pk, state=Job.State.QUEUED).update(sent_at=None)


@app.task(name="muster.sweep")  # type: ignore[untyped-decorator]
def sweep() -> None:
    services.sweep()
    services.prune()
