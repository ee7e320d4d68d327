"""The logo on a campaign's pages for workers."""

import hashlib

from django.core.files.uploadedfile import UploadedFile
from django.db.models import Q

from collection.models import Campaign, Logo
from collection.services.locked_campaign import lock_campaign
from muster.errors import MusterError
from muster.files.images import as_small_png
from muster.workspaces.access import Actor
from muster.workspaces.models import Role

LARGEST_MEGABYTES = 10
# This is three times the size at which it is shown, for sharp screens.
SIZE = (720, 168)


def set_logo(actor: Actor, campaign: Campaign, upload: "UploadedFile[bytes]") -> None:
    actor.require(Role.EDITOR, campaign.workspace_id)
    if (upload.size or 0) > LARGEST_MEGABYTES * 2**20:
        raise MusterError(f"A logo can be up to {LARGEST_MEGABYTES} MB.", field="file")
    png = as_small_png(upload.read(), SIZE)
    digest = hashlib.sha256(png).hexdigest()
    with lock_campaign(campaign.pk):
        Logo.objects.update_or_create(campaign=campaign, defaults={"digest": digest, "png": png})
        _show(campaign, digest)
        actor.audit("set the logo of", campaign)


def remove_logo(actor: Actor, campaign: Campaign) -> None:
    actor.require(Role.EDITOR, campaign.workspace_id)
    with lock_campaign(campaign.pk):
        Logo.objects.filter(campaign=campaign).delete()
        _show(campaign, "")
        actor.audit("removed the logo of", campaign)


def _show(campaign: Campaign, digest: str) -> None:
    """The campaign and its trial hold a copy of the digest, which saves each of their pages a query."""
    Campaign.objects.filter(Q(pk=campaign.pk) | Q(trial_of=campaign.pk)).update(logo_digest=digest)
    campaign.logo_digest = digest
