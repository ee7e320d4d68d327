"""The site over HTTPS, behind deploy/nginx.conf and the two gunicorns of docs/deploying.md."""

import json
import os
import signal
import socket
import ssl
from contextlib import ExitStack
from urllib.parse import quote, urlsplit

import pytest
import requests
from lxml import html

from tests.conftest import PASSWORD as ACCOUNT_PASSWORD
from tests.integration.peers import PASSWORD, USER, mail_server
from tests.processes import Site

pytestmark = pytest.mark.processes

HOST = "muster.example"  # Nothing looks this name up.
INVITE = """
import json
from collection.services.inviting import invitations
from muster.jobs.execution import run_to_completion
from muster.workspaces.links import set_up_link
from muster.workspaces.services import operator_of
from tests.collection.campaigning import crowd_of, start
actor = operator_of("default")
campaign = start(actor, crowd_of(actor.workspace, 3, email="p{}@people.example"))
workers = list(campaign.workers.order_by("pk"))
batch = invitations.send(actor, campaign, invitations.Mailing(), [each.pk for each in workers])
run_to_completion([batch.job])
print(json.dumps([set_up_link(), workers[2].path]))
"""


@pytest.fixture(scope="module")
def site(tmp_path_factory, tls):
    with mail_server(tls.authority.issue_cert("127.0.0.1"), starttls=True) as mail:
        settings = {
            "MUSTER_URL": f"https://{HOST}",
            "MUSTER_PROXIES": "1",
            "EMAIL_URL": f"smtp+tls://{quote(USER)}:{quote(PASSWORD, safe='')}@127.0.0.1:{mail.port}",
            "SSL_CERT_FILE": tls.trusted,
        }
        site = Site(tmp_path_factory.mktemp("nginx"), **settings)
        site.set_up_link, site.worker_path = json.loads(site.python(INVITE))
    with site:
        site.letters = mail.letters
        site.pages, site.workers_pages, site.nginx = site.behind_nginx(tls.server_file, processes=1)
        yield site


@pytest.fixture
def visit(site, tls):
    """Asks for one of the site's links or paths, with a browser's cookies."""
    with requests.Session() as session:
        session.trust_env, session.verify = False, tls.trusted
        session.headers.update({"Host": HOST, "Origin": f"https://{HOST}"})
        yield lambda method, link, **options: session.request(
            method, f"https://127.0.0.1:{site.port}{urlsplit(link).path}", timeout=120, **options
        )


def test_the_first_account_is_made_over_https(site, visit):
    form = html.fromstring(visit("GET", site.set_up_link).text).forms[0]
    typed = {"email": "ada@example.org", "password": ACCOUNT_PASSWORD}
    fields = {each.name: typed.get(each.type, each.value or "") for each in form.inputs if each.name}
    page = visit("POST", site.set_up_link, data=fields)
    assert (page.status_code, urlsplit(page.url).path) == (200, "/w/default/")
    assert "Strict-Transport-Security" in page.headers
    assert [cookie.secure for cookie in page.history[0].cookies if cookie.name == "sessionid"] == [True]
    assert visit("GET", "/static/ninja/swagger-ui.css").ok


@pytest.mark.parametrize(("number", "encoding"), [(0, "data"), (1, "files")])
def test_a_mail_program_unsubscribes_with_one_click(site, visit, number, encoding):
    """As RFC 8058 has it: a POST of either encoding, with no cookie and no redirect."""
    letter = site.letters[number]
    assert letter["List-Unsubscribe-Post"] == "List-Unsubscribe=One-Click"
    link = letter["List-Unsubscribe"].strip().removeprefix("<").removesuffix(">")
    assert link.startswith(f"https://{HOST}/")
    for _ in range(2):  # A program that only looks at the link changes nothing.
        assert html.fromstring(visit("GET", link).text).forms

    body = {encoding: {"List-Unsubscribe": "One-Click" if encoding == "data" else (None, "One-Click")}}
    assert visit("POST", link, headers={"Origin": None}, allow_redirects=False, **body).status_code == 200
    assert not html.fromstring(visit("GET", link).text).forms


def test_stalled_uploads_hold_no_thread(site, visit, tls):
    context = ssl.create_default_context(cafile=tls.trusted)
    headers = f"Host: {HOST}\r\nContent-Type: multipart/form-data; boundary=b\r\nContent-Length: 9000000"
    with ExitStack() as uploads:
        for _ in range(20):
            plain = socket.create_connection(("127.0.0.1", site.port))
            upload = uploads.enter_context(context.wrap_socket(plain, server_hostname="127.0.0.1"))
            upload.sendall(f"POST /w/default/pools/imports/files/ HTTP/1.1\r\n{headers}\r\n\r\n--b".encode())
        assert visit("GET", "/readyz").ok
        upload.settimeout(0)
        with pytest.raises(ssl.SSLWantReadError):  # It is still waited for, and has not been timed out.
            upload.recv(1)


def test_nginx_passes_a_large_upload_on_to_the_site(visit):
    assert visit("POST", "/api/imports", files={"files": b"a" * 5_000_000}).status_code == 401


def test_workers_are_served_while_the_pages_are_stuck(site, visit):
    os.killpg(site.pages.popen.pid, signal.SIGSTOP)
    try:
        assert visit("GET", site.worker_path).ok
        assert visit("GET", f"/api{site.worker_path.rstrip('/')}").ok
    finally:
        os.killpg(site.pages.popen.pid, signal.SIGCONT)


def test_nginx_logs_no_token_when_the_site_is_down(site, visit):
    site.workers_pages.kill()
    assert visit("GET", site.worker_path).status_code == 502
    assert "/answer/" not in site.nginx.output
