from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from django.test import Client
from django.utils import timezone

from muster.api import keys
from muster.errors import MusterError
from muster.workspaces import links, team
from muster.workspaces.access import actor_for
from muster.workspaces.models import AccessLink, Membership
from muster.workspaces.views import BACKEND
from tests.conftest import PASSWORD, member
from tests.threads import at_once

MEMBERS = "/w/default/members/"


def sign_up(link, email):
    browser = Client()
    return browser, browser.post(link, {"username": email, "password1": PASSWORD, "password2": PASSWORD})


def roles(workspace):
    return dict(workspace.memberships.values_list("user__username", "role"))


@pytest.fixture
def mail(settings):
    settings.MUSTER_CAN_MAIL, settings.MUSTER_URL = True, "http://muster.example"


@pytest.mark.parametrize("role", ["viewer", "editor", "owner"])
def test_a_link_admits_one_person_with_its_role(owner_client, workspace, role):
    link = owner_client.post(MEMBERS, {"email": "Ada@Example.org", "role": role}).context["invitation"].link
    assert "ada@example.org" in Client().get(link).text
    assert link not in owner_client.get(MEMBERS).text
    sign_up(link, "ada@example.org")
    assert roles(workspace)["ada@example.org"] == role
    assert not User.objects.get(username="ada@example.org").is_staff
    assert sign_up(link, "bob@example.org")[1].status_code == 410


def test_someone_with_an_account_joins_with_it(actor, outsider, client):
    link = team.invite(actor, "any@example.org", "editor").link
    client.force_login(outsider, BACKEND)
    client.get(link)
    assert outsider.username not in roles(actor.workspace)
    client.post(link)
    assert roles(actor.workspace)[outsider.username] == "editor"


def test_the_inviter_does_not_use_up_a_link_by_trying_it(actor, owner_client):
    link = team.invite(actor, "ada@example.org", "viewer").link
    assert "already a member" in owner_client.post(link, follow=True).text
    assert sign_up(link, "ada@example.org")[1].status_code == 302


def test_registering_somebodys_email_neither_steals_nor_blocks_their_invitation(actor, outsider):
    taken = team.invite(actor_for(outsider, "elsewhere"), "ada@example.org", "viewer").link
    squatter, _ = sign_up(taken, "ada@example.org")
    link = team.invite(actor, "ada@example.org", "editor").link
    assert squatter.get(MEMBERS).status_code == 404
    assert "use another address, such as ada+muster@example.org" in sign_up(link, "ada@example.org")[1].text
    ada, _ = sign_up(link, "ada+muster@example.org")
    assert (ada.get(MEMBERS).status_code, squatter.get(MEMBERS).status_code) == (200, 404)


def test_links_that_are_replaced_withdrawn_or_old_stop_working(actor, client):
    dead = [team.invite(actor, f"{name}@example.org", "owner").link for name in ("a", "b", "c")]
    live = team.invite(actor, "a@example.org", "viewer").link
    team.withdraw(actor, AccessLink.objects.get(email="b@example.org"))
    AccessLink.objects.filter(email="c@example.org").update(expires_at=timezone.now() - timedelta(seconds=1))
    assert [client.get(link).status_code for link in (*dead, live)] == [410, 410, 410, 200]


def test_an_invitation_is_mailed_with_the_sites_address(actor, mail, mailoutbox):
    actor.workspace.name = "Birds & bees\nBcc: x@example.org"
    invitation = team.invite(actor, "ada@example.org", "viewer")
    assert invitation.link.startswith("http://muster.example/link/")
    assert invitation.link in mailoutbox[0].body
    assert mailoutbox[0].recipients() == ["ada@example.org"]
    assert "Birds & bees" in mailoutbox[0].body


def test_a_link_to_loopback_is_not_mailed(actor, settings, mailoutbox):
    settings.MUSTER_CAN_MAIL = True
    assert not team.invite(actor, "ada@example.org", "viewer").mailed
    assert not mailoutbox


def test_a_failing_mail_server_still_leaves_the_link(owner_client, mail, monkeypatch):
    def refuse(*arguments):
        raise ConnectionRefusedError

    monkeypatch.setattr(team, "send_mail", refuse)
    page = owner_client.post(MEMBERS, {"email": "ada@example.org", "role": "viewer"}).text
    assert "send them this link yourself" in page
    assert "http://muster.example/link/" in page


@pytest.mark.parametrize("step", ["{pk}/role/", "{pk}/remove/", "leave/"])
def test_the_last_owner_stays(owner_client, actor, step):
    User.objects.filter(pk=member(actor.workspace, "editor").pk).update(is_active=False)
    Membership.objects.update(role="owner")
    page = owner_client.post(MEMBERS + step.format(pk=actor.membership.pk), {"role": "viewer"}, follow=True)
    assert "needs an owner" in page.text
    assert roles(actor.workspace)[actor.name] == "owner"


@pytest.mark.django_db(transaction=True)
def test_owners_who_all_leave_at_once_leave_one_behind(workspace):
    users = [User.objects.create_user(f"{number}@example.org") for number in range(6)]
    Membership.objects.bulk_create(Membership(workspace=workspace, user=user, role="owner") for user in users)

    def leave(actor):
        try:
            team.leave(actor)
        except MusterError:
            return actor.name

    stayed = at_once(leave, [actor_for(user, "default") for user in users])
    assert len(roles(workspace)) == 1
    assert list(roles(workspace)) == list(filter(None, stayed))


@pytest.mark.parametrize("left_with", ["viewer", None])
def test_a_former_owners_keys_and_invitations_lose_owner_access(actor, viewer, client, left_with):
    team.change_role(actor, viewer.memberships.get(), "owner")
    second = actor_for(viewer, "default")
    through_key = keys.actor_for_key(keys.create(second, "First", "owner")[1])
    secret = keys.create(through_key, "Made by the first", "owner")[1]
    link = team.invite(through_key, "spare@example.org", "owner").link
    if left_with:
        team.change_role(actor, second.membership, left_with)
    else:
        team.remove(actor, second.membership)
    assert client.get(link).status_code == 410
    assert getattr(keys.actor_for_key(secret), "role", None) == left_with


@pytest.mark.parametrize(
    ("is_operator", "lost"), [(False, "is_active"), (True, "is_active"), (True, "is_superuser")]
)
def test_keys_and_invitations_stop_with_their_makers_account(owner, client, is_operator, lost):
    owner.is_superuser = is_operator
    owner.save()
    through_key = keys.actor_for_key(keys.create(actor_for(owner, "default"), "First", "owner")[1])
    secret = keys.create(through_key, "Made by the first", "owner")[1]
    link = team.invite(through_key, "spare@example.org", "owner").link
    assert client.get(link).status_code == 200
    User.objects.update(**{lost: False})
    assert (client.get(link).status_code, keys.actor_for_key(secret)) == (410, None)
    assert not team.invitations_of(through_key)


def test_an_operator_cannot_lock_themselves_out(admin_client, admin_user):
    saved = admin_client.post(f"/admin/auth/user/{admin_user.pk}/change/", {"username": "renamed"})
    assert saved.status_code == 302
    assert User.objects.get(is_active=True, is_staff=True, is_superuser=True).username == "renamed"


def test_after_signing_in_again_a_post_or_fragment_leads_to_its_page(client, workspace):
    pressed = client.post(f"{MEMBERS}leave/", headers={"Referer": f"http://testserver{MEMBERS}"})
    assert pressed["Location"].endswith(f"testserver{MEMBERS}")
    assert client.get("/w/default/jobs/1/", headers={"HX-Request": "true"})["HX-Refresh"] == "true"


def test_renaming_is_in_the_audit_trail(owner_client):
    owner_client.post("/w/default/name/", {"name": "<b>Birds</b>"})
    assert "renamed the workspace to <strong>&lt;b&gt;Birds" in owner_client.get("/w/default/audit/").text


def test_the_first_account_is_an_operator_and_ends_every_set_up_link(db):
    first, second = links.set_up_link(), links.set_up_link()
    sign_up(first, "ada@example.org")
    assert User.objects.get().is_superuser
    assert sign_up(second, "bob@example.org")[1].status_code == 410
    assert links.set_up_link() is None
