"""The runner as real processes. tests/faults has it, and Celery, under a whole site."""

import pytest

from tests.muster.trial import SETTINGS
from tests.processes import Site

pytestmark = pytest.mark.processes


def test_a_commands_runner_takes_only_its_own_jobs_and_gives_them_back_when_stopped(tmp_path):
    script = """
import multiprocessing, pathlib, time
from muster.serving import supervisor
from muster.jobs.models import Job
from muster.jobs.runner import job_processes
from muster.jobs.services import enqueue
from muster.workspaces.services import operator_of
supervisor.STOP_SECONDS = 120  # However slow the machine, the process has time to give its job back.
actor, gate = operator_of("default"), pathlib.Path("waiting.gate")
gate.touch()
parent = enqueue(actor, "trial.wait", "Not the runner's", {})
with job_processes(["long"], parent.pk):
    multiprocessing.active_children()[0].kill()
    enqueue(actor, "trial.wait", "Wait", {}, parent=parent)
    while gate.exists():
        time.sleep(0.1)
jobs = Job.objects.order_by("pk").values_list("state", "attempt", "crashes")
print(*jobs, multiprocessing.active_children())
"""
    assert Site(tmp_path, **SETTINGS).python(script) == "('queued', 0, 0) ('queued', 1, 0) []"
