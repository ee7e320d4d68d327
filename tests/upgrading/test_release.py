"""A site and a backup that release 0.1.0 made open whole, and their campaigns go on. See make_fixtures.py."""

import json
import shutil
from decimal import Decimal
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from lxml import html

from tests.collection.campaigning import distinct_name
from tests.faults.sites import ON_POSTGRES
from tests.processes import Site, postgres, wait_for

pytestmark = pytest.mark.processes

HERE = Path(__file__).parent
RELEASE = json.loads((HERE / "shown.json").read_text())
STEER, CROWDDEC = "/campaigns/1", "/campaigns/2"
# A link holds the site's address. Statuses and mixes may change a little, and are checked apart.
# The terms have been reworded, and a worker who gave only spares no longer counts as contributing.
NOT_COMPARED = {"link", "status", "mix", "terms", "version", "contributing"}


@pytest.fixture(
    params=[
        pytest.param("home", marks=pytest.mark.one_database),
        pytest.param("backup", marks=pytest.mark.database),
    ]
)
def site(request, tmp_path):
    with Site(tmp_path) as site:
        if request.param == "home":
            shutil.unpack_archive(HERE / "home.zip", site.home)
        else:
            if ON_POSTGRES:
                site.env["DATABASE_URL"] = site.enter_context(postgres()).url()
            site.muster("restore", HERE / "backup.zip")
        site.serve()
        if request.param == "backup":
            api(site, "/restore-hold/release", "POST", send=[], already_paid=[])
        yield site


def api(site, path, method="GET", **body):
    headers = {"Authorization": f"Bearer {RELEASE['key']}"}
    response = site.request(method, f"/api{path}", headers=headers, json=body or None)
    assert response.ok, response.text
    return response.json() if response.content else None


def assert_holds(now, before, where):
    """Everything that the release showed is still shown. New keys may have been added."""
    if isinstance(before, dict):
        for key in before.keys() - NOT_COMPARED:
            assert_holds(now[key], before[key], f"{where} {key}")
    elif isinstance(before, list):
        assert len(now) == len(before), where
        for position, item in enumerate(before):
            assert_holds(now[position], item, f"{where} {position}")
    else:
        assert now == (pytest.approx(before) if isinstance(before, float) else before), where


def assert_workers_are_remembered(site, campaign):
    before = RELEASE["api"][f"{campaign}/workers"]["items"]
    for now, then in zip(api(site, f"{campaign}/workers")["items"], before, strict=True):
        assert now["mix"] == pytest.approx(then["mix"], abs=0.1), then["name"]
        assert bool(now["status"]) == bool(then["status"]), then["name"]


def submit(site, path, page, **fields):
    """Send the page's form, as a browser would."""
    forms = html.fromstring(page.text).forms
    response = site.request("POST", path, data=(dict(forms[0].form_values()) if forms else {}) | fields)
    assert response.ok, response.text
    return response


def take_turn(site, token, name):
    """Do what the worker's page asks, with this name if it wants one."""
    path = f"/answer/{token}/"
    page = site.get(path)
    if 'value="agree"' in page.text:
        submit(site, path, page, action="agree")
    elif 'value="right"' in page.text:
        submit(site, path, page, action="right")
    elif values := html.fromstring(page.text).xpath("//input[@name='value']/@value"):
        submit(site, path, page, action="answer", name=name, value=values[0])
    else:
        submit(site, path, page)


def answer_until_complete(site, campaign):
    tokens = [worker["token"] for worker in api(site, f"{campaign}/workers")["items"]]
    names = map(distinct_name, range(1000))

    def play_round():
        for token in tokens:
            take_turn(site, token, next(names))
        return api(site, campaign)["state"] == "complete"

    wait_for(play_round)


def assert_live_task_can_be_answered(site, campaign):
    """A name from before the upgrade is still a repeat, and a new one is credited under the renamed value."""
    ben = next(each for each in api(site, f"{campaign}/workers")["items"] if each["name"] == "ben")
    path, task = f"/answer/{ben['token']}/", RELEASE["api"][f"/answer/{ben['token']}"]["task"]
    page = site.get(path)
    assert html.fromstring(page.text).forms[0].fields["task"] == str(task["id"])
    for name in ("puffin", "Storm petrel"):
        page = submit(site, path, page, action="answer", name=name, value="Sea cliff")
    assert Decimal(api(site, f"/workers/{ben['id']}")["earned"]) - Decimal(ben["earned"]) == Decimal("0.10")
    latest = api(site, f"{campaign}/answers")["items"][-1]
    assert (latest["name"], latest["value"], latest["outcome"]) == ("Storm petrel", "Sea cliff", "collected")


def assert_passes_still_hold(site):
    ada = next(each for each in api(site, f"{STEER}/workers")["items"] if each["name"] == "ada")
    turn = api(site, f"/answer/{ada['token']}/tasks", "POST")
    assert (turn["task"], turn["wait"]["final"]) == (None, True)


def assert_open_link_admits(site, campaign):
    path = urlsplit(RELEASE["api"][f"{campaign}/open-link"]["link"]).path
    submit(site, path, site.get(path), action="agree", contact="new@x.test")
    assert api(site, f"{campaign}/workers")["count"] == RELEASE["api"][f"{campaign}/workers"]["count"] + 1


def assert_next_payout_lists_the_rest(site, campaign):
    credited = sum(Decimal(entry["amount"]) for entry in api(site, f"{campaign}/ledger")["items"])
    listed_before = Decimal(RELEASE["api"][f"{campaign}/spending"]["listed"])
    assert Decimal(api(site, campaign)["spent"]) == credited
    assert (
        Decimal(api(site, f"{campaign}/payouts", "POST", kind="plain")["total"]) == credited - listed_before
    )


def test_campaigns_in_progress_go_on_after_the_upgrade(site):
    for path, before in RELEASE["api"].items():
        assert_holds(api(site, path), before, path)
    assert_passes_still_hold(site)
    for campaign in (STEER, CROWDDEC):
        assert_workers_are_remembered(site, campaign)
        assert_live_task_can_be_answered(site, campaign)
        assert_open_link_admits(site, campaign)
        answer_until_complete(site, campaign)
        assert api(site, f"{campaign}/entities")["count"] == 18
        assert_next_payout_lists_the_rest(site, campaign)
    values = api(site, f"{STEER}/progress")["values"]
    assert {each["name"]: each["collected"] for each in values} == {"Marsh": 6, "Wood": 6, "Sea cliff": 6}

    crowd = json.loads(site.muster("crowd", "bird", "--pool", "Birders", "-k", 6, "--json").stdout)["crowd"]
    assert sorted(crowd) == ["ada", "ben", "cyd", "dov", "eve", "fay"]
