from muster.celery import app
from muster.jobs import execution, services


@app.task(name="muster.run_job")  # type: ignore[untyped-decorator]
def run_job(pk: int) -> None:
    execution.execute(pk)


@app.task(name="muster.sweep")  # type: ignore[untyped-decorator]
def sweep() -> None:
    services.sweep()
