import os
from pathlib import Path

from muster.jobs.execution import handler


@handler("trial.wait")
def wait(run):
    """Runs for as long as a file exists."""
    run.update(checkpoint={"process": os.getpid()})
    while Path(run.job.arguments["gate"]).is_file():
        run.wait(0.1)
