from django.contrib import messages
from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import redirect, render

from collection.services.paying import holds
from muster.workspaces.access import Actor, member_view
from muster.workspaces.models import Role


@member_view(Role.OWNER)
def review(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    held = holds.review(actor)
    if request.method != "POST":
        return render(request, "collection/restore_hold.html", {"held": held})
    if held:
        send, campaigns, workers = (
            set(request.POST.getlist(name)) for name in ("send", "campaign", "worker")
        )
        paid = [each.worker for each in held.owed]
        paid = [each for each in paid if str(each.pk) in workers or str(each.campaign_id) in campaigns]
        batch_ids = [batch.pk for batch in held.batches if str(batch.pk) in send]
        holds.release(actor, batch_ids, [worker.pk for worker in paid])
        messages.success(request, "Mail and payouts are no longer held.")
    return redirect(actor.workspace)
