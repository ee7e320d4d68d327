from django.contrib.auth.models import User
from django.db import connection
from django.test.utils import CaptureQueriesContext

from muster.api import keys
from muster.jobs.services import enqueue
from muster.webhooks import services as webhooks
from muster.workspaces import team
from muster.workspaces.access import actor_for
from muster.workspaces.services import create_workspace

PAGES = [f"/w/default/{page}/" for page in ("members", "keys", "webhooks", "audit", "jobs")]
LISTS = [
    f"/api/{kind}" for kind in ("members", "member-invitations", "keys", "webhooks", "audit-events", "jobs")
]
ADMIN = [
    *(f"/admin/workspaces/{model}/" for model in ("workspace", "membership", "accesslink", "auditevent")),
    *(f"/admin/{model}/" for model in ("auth/user", "jobs/job", "api/apikey", "webhooks/webhook")),
]


def test_no_page_asks_more_as_its_data_grows(admin_client, actor):
    headers = {"Authorization": f"Bearer {keys.create(actor, 'Reader', 'owner')[1]}"}

    def grow(number):
        user = User.objects.create_user(f"{number}@example.org")
        actor.workspace.memberships.create(user=user, role="owner")
        create_workspace(user, "Another")
        member = actor_for(user, "default")
        team.invite(member, f"guest{number}@example.org", "viewer")
        keys.create(member, f"Key {number}", "viewer")
        webhooks.ping(member, webhooks.create(member, f"https://receiver.example/{number}", ["job.ended"])[0])
        enqueue(member, "any", "Import", {})

    def count(page):
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(page, headers=headers).status_code == 200, page
        return len(queries)

    grow(0)
    count("/api/workspace")
    before = {page: count(page) for page in ["/workspaces/", *PAGES, *LISTS, *ADMIN]}
    for number in range(1, 5):
        grow(number)
    assert {page: count(page) for page in before} == before
