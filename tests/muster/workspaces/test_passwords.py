import re
from io import StringIO

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client

from muster.web.addresses import client_address
from muster.workspaces.views import BACKEND
from tests.conftest import PASSWORD

NEW = {"new_password1": "another long password", "new_password2": "another long password"}


def reset(client, link):
    return client.post(client.get(link, follow=True).request["PATH_INFO"], NEW)


def has_new_password(user):
    return User.objects.get(pk=user.pk).check_password(NEW["new_password1"])


def test_changing_a_password_needs_the_old_one_and_ends_other_sessions(owner_client, owner):
    other = Client()
    other.force_login(owner, BACKEND)
    owner_client.post("/password/", {"old_password": "wrong", **NEW})
    assert not has_new_password(owner)
    owner_client.post("/password/", {"old_password": PASSWORD, **NEW})
    assert has_new_password(owner)
    assert [browser.get("/workspaces/").status_code for browser in (owner_client, other)] == [200, 302]


def test_a_reset_is_mailed_once_from_the_sites_own_address(client, owner, settings, mailoutbox):
    settings.MUSTER_CAN_MAIL, settings.MUSTER_URL = True, "https://muster.example"
    cache.clear()
    for email in (owner.email.upper(), owner.email, "nobody@example.org"):
        page = client.post("/password/forgotten/", {"email": email}, HTTP_HOST="localhost", follow=True)
        assert "If that address has an account" in page.text
    (message,) = mailoutbox
    link = re.search(r"https://muster\.example(/reset/\S+)", message.body)[1]
    reset(client, link)
    assert has_new_password(owner)
    assert "has been used" in Client().get(link).text


def test_without_mail_the_operator_makes_the_link(client, owner):
    assert "muster account" in client.get("/password/forgotten/").text
    call_command("account", owner.email.upper(), stdout=(printed := StringIO()))
    reset(client, printed.getvalue().strip())
    assert has_new_password(owner)
    for arguments in (["nobody@example.org"], []):
        with pytest.raises(CommandError, match="account"):
            call_command("account", *arguments)


@pytest.mark.parametrize("page", ["/sign-in/", "/admin/login/"])
def test_guessing_is_limited_however_the_address_is_spelled(client, owner, page):
    User.objects.update(is_staff=True)
    assert Client().post(page, {"username": owner.email.title(), "password": PASSWORD}).status_code == 302
    for place in range(10):
        spelled = owner.email[:place] + owner.email[place:].upper()
        client.post(page, {"username": spelled, "password": "wrong"})
    for door in ("/sign-in/", "/admin/login/"):
        assert client.post(door, {"username": owner.email, "password": PASSWORD}).status_code == 429


@pytest.mark.parametrize("name", ["a\0b", "x" * 999, ""])
def test_an_odd_name_is_just_wrong(client, db, name):
    assert client.post("/sign-in/", {"username": name, "password": "wrong"}).status_code == 200


def test_an_account_that_is_switched_off_gets_no_link(owner):
    User.objects.update(is_active=False)
    with pytest.raises(CommandError, match="switched off"):
        call_command("account", owner.email)


@pytest.mark.parametrize(
    ("hop", "address"),
    [
        ("192.0.2.1:50432", "192.0.2.1"),
        ("[2001:db8::1]:50432", "2001:db8::1"),
        ("2001:db8::1", "2001:db8::1"),
    ],
)
def test_a_port_is_no_part_of_the_address_that_limits_count_by(rf, settings, hop, address):
    settings.MUSTER_PROXIES = 1
    assert client_address(rf.get("/", headers={"X-Forwarded-For": f"198.51.100.9, {hop}"})) == address
