import json

import pytest
from django.core.files.base import ContentFile
from django.db import OperationalError, connection
from django.test import Client
from waitress.adjustments import Adjustments

from muster.api.errors import MEANINGS
from muster.api.models import ApiKey
from muster.serving.receiving import UploadParser
from muster.workspaces.access import Actor
from muster.workspaces.models import AuditEvent

HUGE = 10**30
TOO_LARGE = "This site takes uploads of up to 1 MB."


def problem(response):
    assert set(response.json()) == {"detail", "field"}
    assert response.json()["detail"]
    return response.status_code, response.json()["field"]


def test_a_key_works_until_it_is_revoked_and_is_not_stored(api):
    made = api.send("post", "/keys", {"name": "Reports", "role": "viewer"}).json()
    client = Client(headers={"Authorization": f"Bearer {made['secret']}"})
    assert client.get("/api/workspace").json() == {
        "name": "My workspace",
        "slug": "default",
        "role": "viewer",
    }
    kept = f"{list(ApiKey.objects.values())} {list(AuditEvent.objects.values())} {api.get('/api/keys').text}"
    assert made["secret"][-20:] not in kept
    assert ApiKey.objects.get(name="Reports").used_at
    assert api.delete(f"/api/keys/{made['id']}").status_code == 204
    assert problem(client.get("/api/workspace")) == (401, None)


def test_a_key_is_listed_with_the_role_that_it_has_left(api_as, actor):
    api_as("owner")
    actor.workspace.memberships.update(role="editor")
    listed = api_as("owner", Actor.operator(actor.workspace), "Other").get("/api/keys").json()["items"]
    assert [key["role"] for key in listed] == ["editor", "owner"]


@pytest.mark.django_db(transaction=True)
def test_a_key_can_read_while_nothing_can_be_written(api):
    def full(execute, sql, *rest):
        if sql.startswith("UPDATE"):
            raise OperationalError
        return execute(sql, *rest)

    with connection.execute_wrapper(full):
        assert api.get("/api/workspace").status_code == 200


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer é\0", "Basic abc"])
def test_a_session_cookie_does_not_authenticate_an_api_request(owner_client, header):
    response = owner_client.get("/api/workspace", headers={"Authorization": header})
    assert (problem(response), response["WWW-Authenticate"]) == ((401, None), "Bearer")


def test_every_error_has_one_shape(api, api_as, settings):
    assert problem(api.send("post", "/keys", {"name": "owner", "role": "owner"})) == (400, "name")
    assert problem(api_as("editor").get("/api/keys")) == (403, None)
    assert problem(api.get("/api/jobs/9")) == problem(api.post("/api/nothing")) == (404, None)
    assert problem(refused := api.put("/api/jobs")) == (405, None)
    assert refused["Allow"] == "GET"
    assert problem(api.send("patch", "/workspace", {"name": "x" * 3_000_000})) == (413, None)
    assert problem(api.send("post", "/keys", {"name": "New", "role": "king"})) == (422, "role")
    assert problem(api.get("/api/jobs?limit=0")) == (422, "limit")


def test_a_request_that_is_refused_before_parsing_gets_its_cause(api, settings):
    def cause(response):
        return problem(response)[0], response.json()["detail"]

    files = [ContentFile(b"author,text", f"{number}.csv") for number in range(101)]
    assert cause(api.post("/api/imports", {"pool": "Birds", "files": files})) == (
        413,
        "A request can hold 100 files. Send them as one zip file.",
    )
    assert "boundary" in cause(api.post("/api/imports", b"pool", "multipart/form-data"))[1]
    assert "MUSTER_URL" in cause(api.get("/api/workspace", headers={"Host": "moved.example"}))[1]
    settings.MUSTER_MAX_UPLOAD_BYTES = 2**20
    assert cause(api.send("patch", "/workspace", {"name": "x" * 2**20})) == (413, TOO_LARGE)


@pytest.mark.parametrize("path", ["/api/imports", "/w/default/imports/new/"])
def test_the_server_itself_names_the_upload_limit(settings, path):
    settings.MUSTER_MAX_UPLOAD_BYTES = 2**20
    request = UploadParser(Adjustments(max_request_body_size=2**20))
    request.received(f"POST {path} HTTP/1.1\r\nContent-Length: {2**21}\r\n\r\n".encode())
    status, _, body = request.error.to_response()
    assert (status[:3], json.loads(body)["detail"] if "api" in path else body.decode()) == ("413", TOO_LARGE)


def test_a_server_error_has_the_same_shape_as_other_errors(api, monkeypatch):
    monkeypatch.setattr("muster.workspaces.team.members_of", lambda actor: 1 / 0)
    api.raise_request_exception = False
    assert problem(api.get("/api/members")) == (500, None)


@pytest.mark.parametrize(
    "body", [b"", b"{", b"[]", b"null", b"\xff", b'{"name": "a\\u0000"}', b'{"name": "\\ud800"}', b"[" * 9999]
)
def test_a_body_that_cannot_be_stored_is_refused(api, body):
    assert problem(api.patch("/api/workspace", body, "application/json"))[0] == 422


def test_an_escaped_backslash_before_u0000_is_not_taken_for_nul(api):
    assert api.send("patch", "/workspace", {"name": r"\u0000"}).json()["name"] == r"\u0000"


@pytest.mark.parametrize(
    ("path", "status"),
    [(f"jobs/{HUGE}", 404), ("jobs/%00", 404), (f"jobs?offset={HUGE}", 422), ("jobs?state=%00", 422)],
)
def test_an_address_that_cannot_be_looked_up_is_refused(api, path, status):
    assert problem(api.get(f"/api/{path}"))[0] == status


def test_a_number_that_overflows_in_a_service_is_refused(api, monkeypatch):
    def store(actor, name):
        actor.workspace.jobs.create(attempt=HUGE)

    monkeypatch.setattr("muster.workspaces.services.rename", store)
    assert problem(api.send("patch", "/workspace", {"name": "Any"}))[0] == 422


def test_pages_add_up_to_the_list(api, actor):
    for number in range(4):
        actor.audit("counted", number)
    pages = [api.get(f"/api/audit-events?limit=2&offset={offset}").json() for offset in (0, 2, 4, 6)]
    assert {page["count"] for page in pages} == {5}
    assert [event["subject"] for page in pages for event in page["items"]] == [*"3210", "owner, as owner"]


def test_the_public_schema_covers_every_operation(client, db):
    schema = client.get("/api/openapi.json").json()
    operations = [operation for methods in schema["paths"].values() for operation in methods.values()]
    assert len({operation["operationId"] for operation in operations}) == len(operations) > 100
    for operation in operations:
        assert set(map(str, MEANINGS)) < set(operation["responses"])
