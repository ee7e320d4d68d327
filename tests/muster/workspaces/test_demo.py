from importlib import import_module

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from muster.api import keys
from muster.workspaces import demo, links, team
from muster.workspaces.access import actor_for
from muster.workspaces.models import Membership, Workspace
from muster.workspaces.views import BACKEND
from tests.conftest import PASSWORD, member


@pytest.fixture
def demo_user(client, workspace):
    user = demo.set_up().user
    client.force_login(user, BACKEND)
    return user


def test_the_demo_reaches_its_own_workspace_alone(client, demo_user):
    statuses = [client.get(path).status_code for path in ("/w/_demo/members/", "/w/default/", "/admin/")]
    assert statuses == [200, 404, 302]
    assert "stays in the demo" in client.post("/workspaces/", {"name": "Real"}).text
    assert not Workspace.objects.filter(name="Real").exists()


def test_an_invitation_opened_in_the_demos_browser_makes_a_new_account(client, demo_user, actor):
    link = team.invite(actor, "zoe@people.example", "editor").link
    client.post(link, {"username": "zoe@people.example", "password1": PASSWORD, "password2": PASSWORD})
    assert [each.workspace.slug for each in demo_user.memberships.all()] == [demo.SLUG]
    assert actor.workspace.memberships.filter(user__username="zoe@people.example").exists()


def test_the_console_cannot_make_the_demo_an_operator(admin_client):
    user = demo.set_up().user
    sent = {"username": user.username, "is_active": "on", "is_staff": "on", "is_superuser": "on"}
    assert admin_client.post(f"/admin/auth/user/{user.pk}/change/", sent).status_code == 302
    assert not User.objects.get(pk=user.pk).is_superuser


def test_an_account_invited_to_the_demo_does_not_keep_the_site_from_getting_an_operator(db):
    member(demo.set_up().workspace, "editor")
    assert links.set_up_link()


@pytest.mark.parametrize("name", [demo.USERNAME, "renamed"])
def test_upgrading_takes_away_all_that_the_demo_had_as_an_operator(client, demo_user, workspace, name):
    User.objects.update(is_staff=True, is_superuser=True, username=name)
    demo_user.refresh_from_db()
    Membership.objects.create(workspace=workspace, user=demo_user, role="owner")
    operator = actor_for(demo_user, workspace.slug)
    (_, key), invitation = (
        keys.create(operator, "Key", "owner"),
        team.invite(operator, "z@x.example", "owner"),
    )
    assert client.get("/admin/").status_code == 200

    import_module("muster.workspaces.migrations.0003_confine_the_demo").confine_the_demo(apps, None)

    assert [client.get(path).status_code for path in ("/admin/", "/w/default/")] == [302, 302]
    assert not workspace.memberships.exists()
    assert keys.actor_for_key(key) is None
    assert client.get(invitation.link).status_code == 410
