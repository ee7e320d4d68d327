import re
from io import StringIO
from smtplib import SMTPDataError

import pytest
from django.contrib.auth.models import User
from django.core.cache import cache
from django.core.management import CommandError, call_command
from django.test import Client
from django.utils import timezone

from muster.jobs.models import Job
from muster.serving import server
from muster.web.addresses import client_address
from muster.workspaces import resets
from muster.workspaces.views import BACKEND
from tests.conftest import PASSWORD, run_jobs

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
        run_jobs()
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
    User.objects.update(is_superuser=True)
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
def test_a_malformed_username_is_an_ordinary_failed_sign_in(client, db, name):
    page = client.post("/sign-in/", {"username": name, "password": "wrong"})
    assert (page.status_code, page.context["form"].is_valid()) == (200, False)
    assert not page.wsgi_request.user.is_authenticated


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
def test_the_client_address_ignores_a_forwarded_port(rf, settings, hop, address):
    settings.MUSTER_PROXIES = 1
    assert client_address(rf.get("/", headers={"X-Forwarded-For": f"198.51.100.9, {hop}"})) == address


@pytest.fixture
def refusing_server(settings, monkeypatch):
    """Calling it mends the server."""
    settings.MUSTER_CAN_MAIL, send = True, resets.send_mail
    cache.clear()

    def refuse(*message):
        raise SMTPDataError(451, "Try later")

    monkeypatch.setattr(resets, "send_mail", refuse)
    return lambda: monkeypatch.setattr(resets, "send_mail", send)


def ask(email):
    page = Client().post("/password/forgotten/", {"email": email}, follow=True)
    run_jobs()
    return [str(message) for message in page.context["messages"]]


def let_time_pass():
    Job.objects.update(due_at=timezone.now())
    run_jobs()


@pytest.mark.parametrize("again", [lambda email: let_time_pass(), ask], ids=["by itself", "on request"])
def test_a_refused_link_is_tried_again_and_only_operators_are_told(
    admin_client, owner, refusing_server, mailoutbox, caplog, again
):
    assert ask(owner.email) == ask("nobody@example.org")
    assert "Try later" in caplog.text
    for path in ("/admin/", "/w/default/"):
        assert f"refused the link to reset the password of {owner.email}" in admin_client.get(path).text
    assert "refused" not in Client().get("/admin/login/").text + Client().get("/sign-in/").text
    refusing_server()
    again(owner.email)
    let_time_pass()
    assert [message.to for message in mailoutbox] == [[owner.email]]
    assert "refused" not in admin_client.get("/admin/").text


def test_a_reset_email_fails_after_its_last_retry(owner, refusing_server):
    ask(owner.email)
    for _ in resets.RETRY_WAITS:
        let_time_pass()
    assert Job.objects.get().state == "failed"
    assert resets.unmailed() == [owner]


@pytest.mark.parametrize("by_operator", [False, True])
def test_a_new_password_lifts_the_lockout(admin_client, owner, by_operator):
    client, password = Client(), NEW["new_password1"]
    for _ in range(10):
        page = client.post("/sign-in/", {"username": owner.email, "password": "wrong"})
    assert page.status_code == 429
    if by_operator:
        sent = {"password1": password, "password2": password, "usable_password": "true"}
        admin_client.post(f"/admin/auth/user/{owner.pk}/password/", sent)
    else:
        reset(client, resets.reset_link(owner.email))
    assert client.post("/sign-in/", {"username": owner.email, "password": password}).status_code == 302


def test_the_link_names_the_port_that_the_site_was_last_served_on(owner, settings, monkeypatch, tmp_path):
    settings.MUSTER_HOME, settings.MUSTER_URL = tmp_path, "http://127.0.0.1:8000"
    monkeypatch.setattr("os.environ", {})
    with server.listen("127.0.0.1", 0) as listener:
        port = listener.getsockname()[1]
    monkeypatch.setattr("os.environ", {})
    settings.MUSTER_URL = "http://127.0.0.1:8000"
    call_command("account", owner.email, stdout=(printed := StringIO()))
    assert printed.getvalue().startswith(f"http://127.0.0.1:{port}/reset/")
