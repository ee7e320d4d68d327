import json
import logging
from datetime import timedelta

import pytest
from django.utils import timezone
from prometheus_client.parser import text_string_to_metric_families

from muster.config import home
from muster.jobs.services import enqueue
from muster.monitoring.logs import JsonFormatter
from recruit.models import Import
from tests.processes import PATIENCE, Site


def test_readiness_names_what_is_wrong(client, db, settings):
    assert client.get("/readyz").json() == {"database": True, "storage": True, "jobs": True}
    settings.MUSTER_HOME /= "unmounted"
    response = client.get("/readyz")
    assert (response.status_code, response.json()["storage"]) == (503, False)
    assert client.get("/healthz").status_code == 200


def test_metrics_need_the_token(client, db, settings):
    assert client.get("/metrics", headers={"Authorization": "Bearer "}).status_code == 404
    settings.MUSTER_METRICS_TOKEN = "scraper"
    assert client.get("/metrics", headers={"Authorization": "Bearer é"}).status_code == 401


def test_metrics_count_jobs_rows_and_requests(client, actor, settings):
    settings.MUSTER_METRICS_TOKEN = "scraper"
    enqueue(actor, "any", "Late", {}, due_at=timezone.now() - timedelta(hours=2))
    enqueue(actor, "any", "Not due", {}, queue="short", due_at=timezone.now() + timedelta(1))
    Import.objects.create(workspace=actor.workspace, state="done")
    client.get("/link/s3cret/")
    text = client.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    samples = [sample for family in text_string_to_metric_families(text) for sample in family.samples]
    found = {(sample.name, *sample.labels.values()): sample.value for sample in samples}
    assert found["muster_jobs", "long", "queued"] == 1
    assert 7200 <= found["muster_queue_age_seconds", "long"] < 7200 + PATIENCE
    assert found["muster_queue_age_seconds", "short"] == 0
    assert found["muster_rows", "recruit.import", "done"] == 1
    assert found["muster_request_seconds_count", "GET", "410", "access-link"] == 1
    assert "s3cret" not in text


@pytest.mark.parametrize(
    "message",
    [
        "Not Found: /answer/a.b:s3cret/pass/",
        '"GET /api/join/s3cret HTTP/1.1"',
        "/sign-in/?next=%2Flink%2Fs3cret%2F",
        "/reset/MQ/abc-s3cret/",
        "Cannot connect to redis://:s3cret@broker:6379/0",
        "/v1/entities:search?query=a&key=s3cret",
        "Authorization: Bearer s3cret, muster_key_s3cret, whsec_a+s3cret=",
    ],
)
def test_a_log_line_is_json_without_secrets(message):
    line = json.loads(JsonFormatter().format(logging.makeLogRecord({"msg": "%s\nmore", "args": (message,)})))
    assert "s3cret" not in line["message"]
    assert line["message"].endswith("\nmore")


@pytest.mark.processes
def test_the_deployment_checks_pass_behind_https(tmp_path):
    site = Site(tmp_path, MUSTER_URL="https://muster.example")
    assert "no issues (1 silenced)" in site.muster("check", "--deploy").stdout  # HSTS preload.


@pytest.mark.processes
def test_an_address_without_a_scheme_stops_the_start(tmp_path):
    refusal = Site(tmp_path, MUSTER_URL="muster.example").muster("serve", check=False)
    assert (refusal.returncode, refusal.stderr[:23]) == (1, "MUSTER_URL must be like")


@pytest.mark.processes
def test_a_damaged_database_stops_the_start_with_one_line(tmp_path):
    site = Site(tmp_path)
    site.home.mkdir()
    (site.home / "muster.sqlite3").write_text("Not a database. " * 100)
    refusal = site.muster("serve", "--port", site.port, check=False)
    assert refusal.stderr == "CommandError: The database cannot be opened: file is not a database\n"


def test_a_home_made_by_hand_is_closed_to_other_users_unless_it_is_in_use(tmp_path):
    (empty := tmp_path / "empty").mkdir()
    for folder in (tmp_path, empty):
        folder.chmod(0o755)
    assert [home.prepare(folder).stat().st_mode & 0o777 for folder in (tmp_path, empty)] == [0o755, 0o750]


def test_a_home_that_is_no_folder_stops_the_start(tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(SystemExit, match="MUSTER_HOME must be a folder"):
        home.prepare(tmp_path / "file")
