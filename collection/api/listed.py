"""Workers who are in no pool: adding them by address, and honouring their wishes."""

from typing import Any

from django.http import HttpResponseBase
from ninja import Field, File, Router, Schema, Status, UploadedFile

from collection.api.campaigns import get_campaign
from collection.api.workers import WorkerOut, get_worker, worker_of
from collection.services.campaigns import exports
from collection.services.workers import listed, workers
from muster.api.keys import KeyRequest
from muster.api.schemas import Input
from muster.files.contacts import Contact, contacts_in_file, contacts_in_text
from muster.web.files import download, on_disk
from muster.workspaces.models import Role

router = Router(tags=["workers"])


class ContactIn(Input):
    name: str = ""
    email: str


class ContactsIn(Input):
    people: list[ContactIn] = Field(default_factory=list)
    text: str = Field("", description="Names and addresses as somebody pasted them.")


class AddedWorkerOut(Schema):
    id: int
    name: str
    email: str
    link: str


class SkippedContactOut(Schema):
    line: int = Field(alias="contact.line", description="In the text or file, or the place in `people`.")
    name: str = Field(alias="contact.name")
    email: str = Field(alias="contact.address")
    reason: listed.SkipReason


class AddedPeopleOut(Schema):
    workers: list[AddedWorkerOut]
    skipped: list[SkippedContactOut]


@router.post("/campaigns/{int:campaign_id}/people", response=AddedPeopleOut)
def add_people(request: KeyRequest, campaign_id: int, body: ContactsIn) -> listed.AddedPeople:
    """Give personal links to people by address, with no pool. Nothing is sent to them. For editors."""
    campaign = get_campaign(request, campaign_id)
    request.auth.require(Role.EDITOR)
    contacts = [Contact(place, each.name, each.email.strip()) for place, each in enumerate(body.people, 1)]
    return listed.add(request.auth, campaign, contacts + contacts_in_text(body.text))


@router.post("/campaigns/{int:campaign_id}/people/upload", response=AddedPeopleOut)
def upload_people(request: KeyRequest, campaign_id: int, file: File[UploadedFile]) -> listed.AddedPeople:
    """Add the people in a CSV, xlsx, vCard or text file. Nothing is sent to them. For editors."""
    campaign = get_campaign(request, campaign_id)
    request.auth.require(Role.EDITOR)
    with on_disk(file) as path:
        return listed.add(request.auth, campaign, contacts_in_file(path))


@router.post("/workers/{int:worker_id}/remove", response={204: None})
def remove_worker(request: KeyRequest, worker_id: int) -> Status[None]:
    """Take back somebody who was added by address, and has not been written to or come. For editors."""
    listed.remove(request.auth, worker_of(request, worker_id))
    return Status(204, None)


@router.post("/workers/{int:worker_id}/opt-out", response=WorkerOut)
def record_opt_out(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    """Opt out a worker who is in no pool. One added by address leaves the whole workspace. For editors."""
    workers.record_opt_out(request.auth, worker_of(request, worker_id))
    return get_worker(request, worker_id)


@router.post("/workers/{int:worker_id}/erase", response=WorkerOut)
def erase_worker(request: KeyRequest, worker_id: int) -> dict[str, Any]:
    """Erase a worker who is in no pool. One added by address is erased in all the workspace. For editors."""
    workers.forget(request.auth, worker_of(request, worker_id))
    return get_worker(request, worker_id)


@router.get("/workers/{int:worker_id}/export", response=dict[str, Any])
def export_worker(request: KeyRequest, worker_id: int) -> HttpResponseBase:
    """Everything that the workspace holds about a worker who is in no pool. For editors."""
    worker = worker_of(request, worker_id)
    return download(exports.personal_data(request.auth, worker), worker.alias, "json")
