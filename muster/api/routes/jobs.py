from datetime import datetime
from typing import Any

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from ninja import Field, Router, Schema
from ninja.pagination import paginate

from muster.api.keys import KeyRequest
from muster.jobs import services
from muster.jobs.models import Job

router = Router(tags=["jobs"])


class JobOut(Schema):
    id: int
    kind: str
    title: str
    state: Job.State
    progress: float = Field(description="From 0 to 1.")
    activity: str
    result: dict[str, Any]
    error: str
    created_at: datetime
    ended_at: datetime | None


class JobDetailOut(JobOut):
    can_retry: bool
    subject_url: str = Field(
        alias="details.subject_url",
        description="The path of the page of what it works on, unless that is deleted.",
    )


@router.get("/jobs", response=list[JobOut])
@paginate
def list_jobs(request: KeyRequest, state: Job.State | None = None) -> QuerySet[Job]:
    """Newest first."""
    jobs = request.auth.workspace.jobs.filter(visible=True).order_by("-pk")
    return jobs.filter(state=state) if state else jobs


@router.get("/jobs/{int:job_id}", response=JobDetailOut)
def get_job(request: KeyRequest, job_id: int) -> Job:
    """Ask until its state is done, failed or cancelled, or have a webhook say so."""
    return get_object_or_404(request.auth.workspace.jobs, pk=job_id)


@router.post("/jobs/{int:job_id}/cancel", response=JobOut)
def cancel_job(request: KeyRequest, job_id: int) -> Job:
    """A running job stops at its next step, or at once if it is waiting for a server. For editors."""
    services.cancel(request.auth, get_object_or_404(request.auth.workspace.jobs, pk=job_id, visible=True))
    return get_job(request, job_id)


@router.post("/jobs/{int:job_id}/retry", response=JobOut)
def retry_job(request: KeyRequest, job_id: int) -> Job:
    """Run a failed or cancelled job again, if it has `can_retry`. For editors."""
    services.retry(request.auth, get_object_or_404(request.auth.workspace.jobs, pk=job_id, visible=True))
    return get_job(request, job_id)
