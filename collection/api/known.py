from ninja import File, Form, Router, Status, UploadedFile

from collection.api.campaigns import get_campaign
from collection.services.curating import known
from muster.api.keys import KeyRequest
from muster.api.routes.jobs import JobOut
from muster.jobs.models import Job
from muster.web.files import on_disk
from muster.workspaces.models import Role

router = Router(tags=["campaigns"])


@router.post("/campaigns/{int:campaign_id}/known-names", response={202: JobOut})
def load_known_names(
    request: KeyRequest, campaign_id: int, file: File[UploadedFile], warm_up: Form[bool] = False
) -> Status[Job]:
    """Upload a table of names that you have, with a name column and perhaps a value column.

    They count as repeats. With warm_up, new workers must first give the values of some. For editors.
    """
    campaign = get_campaign(request, campaign_id)
    request.auth.require(Role.EDITOR)  # Before the file is read, which can take seconds.
    with on_disk(file) as path:
        return Status(202, known.load(request.auth, campaign, known.read(campaign, path), qualify=warm_up))


@router.delete("/campaigns/{int:campaign_id}/warm-up", response={204: None})
def end_warm_up(request: KeyRequest, campaign_id: int) -> Status[None]:
    """Its names stay known. For editors."""
    known.end_qualification(request.auth, get_campaign(request, campaign_id))
    return Status(204, None)
