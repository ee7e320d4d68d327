"""Make this folder's fixtures with release 0.1.0, from made-up posts and simulated workers.

    PYTHONPATH=CHECKOUT_OF_THE_RELEASE python tests/upgrading/make_fixtures.py

home.zip is the site's folder without its cache, backup.zip is its backup, and shown.json holds an API key and
what the release's API answered. The keys and tokens in them belong to no real site.
"""

import json
import os
import shutil
import tempfile
from datetime import timedelta
from pathlib import Path

import django
from django.core.management import call_command
from django.db import connection
from django.test import Client

HERE = Path(__file__).parent
BIRDS = {
    "Marsh": ["Grey heron", "Bittern", "Water rail", "Snipe", "Moorhen", "Little egret", "Coot", "Teal"],
    "Wood": ["Tawny owl", "Nuthatch", "Jay", "Treecreeper", "Goldcrest", "Woodcock", "Hawfinch", "Redstart"],
    "Coast": ["Puffin", "Gannet", "Fulmar", "Razorbill", "Kittiwake", "Shag", "Guillemot", "Eider"],
}
HABITATS = {"ada": "Marsh", "ben": "Wood", "cyd": "Coast", "dov": "Marsh", "eve": "Wood", "fay": "Marsh"}
PAGES = ["", "/workers", "/entities", "/entities?state=spare", "/answers", "/ledger", "/payouts", "/progress"]


def write_posts(path):
    rows = [
        f"{author},A {bird.lower()} is the bird that {author} watched in the {habitat.lower()} today"
        for number, (author, habitat) in enumerate(HABITATS.items())
        for bird in BIRDS[habitat][number : number + 3]
    ]
    path.write_text("\n".join(["author,text", *rows, "gus,Sourdough needs a night in the fridge"]))


def call(method, path, **body):
    headers = {"Authorization": f"Bearer {key}", "Host": "localhost"}
    sent = json.dumps(body) if body else ""
    response = Client().generic(method, f"/api{path}", sent, "application/json", headers=headers)
    assert response.status_code < 300, response.content
    return response.json()


def take_task(worker):
    """The worker's next request for a name, if any. Checks that come first are judged right."""
    task = call("POST", f"{worker}/tasks")["task"]
    while task and task["check"]:
        task = call("POST", f"{worker}/tasks/{task['id']}/verdict", right=True)["task"]
    return task


def run_campaign(policy, crowd):
    terms = {"title": policy, "noun": "a bird", "attribute": "habitat", "size": 18, "policy": policy}
    terms |= {"target": dict.fromkeys(BIRDS, 1), "reward": "0.10", "check_reward": "0.02", "budget": "9.00"}
    campaign = f"/campaigns/{call('POST', '/campaigns', **terms, crowd_id=crowd, check_share=0.5)['id']}"
    workers = {
        each["name"]: f"/answer/{each['token']}" for each in call("GET", f"{campaign}/workers")["items"]
    }
    open_link = f"/join/{call('PUT', f'{campaign}/open-link', places=5)['token']}"
    version = call("GET", open_link)["version"]
    workers["outsider"] = f"/answer/{call('POST', open_link, version=version, contact='o@x.test')['token']}"
    del workers["eve"]  # She never comes.
    for worker in workers.values():
        call("POST", f"{worker}/consent", version=version)

    # The marsh overflows into spares, and the coast stays far from full.
    unnamed = {habitat: list(birds) for habitat, birds in BIRDS.items()}
    for name in ["ada", "dov", "ben", "cyd", "ada", "dov", "outsider", "ben", "ada", "dov", "fay"]:
        habitat = HABITATS.get(name, "Marsh")
        if task := take_task(workers[name]):
            answer = {"name": unnamed[habitat].pop(0), "value": habitat}
            call("POST", f"{workers[name]}/tasks/{task['id']}/answer", **answer)
    call("POST", f"{campaign}/payouts", kind="plain")
    if task := take_task(workers["ben"]):
        for bird in ["Tawny owl", unnamed["Wood"].pop(0)]:  # A repeat, and a credit after the payout.
            call("POST", f"{workers['ben']}/tasks/{task['id']}/answer", name=bird, value="Wood")
    while task := take_task(workers["ada"]):
        call("POST", f"{workers['ada']}/tasks/{task['id']}/pass")
    if task := take_task(workers["dov"]):
        call("POST", f"{workers['dov']}/tasks/{task['id']}/answer", name="Grey heron", value="Marsh")
    for worker in workers.values():
        take_task(worker)
    call("POST", f"{campaign}/rename-value", value="Coast", name="Sea cliff")
    worker_pages = [f"/answer/{each['token']}" for each in call("GET", f"{campaign}/workers")["items"]]
    return [campaign + page for page in [*PAGES, "/open-link", "/spending"]] + worker_pages


with tempfile.TemporaryDirectory() as folder:
    home, posts = Path(folder, "home"), Path(folder, "posts.csv")
    os.environ.update(MUSTER_HOME=str(home), DJANGO_SETTINGS_MODULE="muster.settings")
    django.setup()
    from collection.services import assigning, planning
    from muster.api import keys
    from muster.workspaces.services import operator_of

    assigning.TASK_LIFETIME = timedelta(days=36500, minutes=10)  # Tasks are still live when the test runs.
    planning.TIME_POINT, planning.REUSE_FACTOR = timedelta(0), 0  # Simulated workers answer at once.
    write_posts(posts)
    call_command("ingest", str(posts), "--pool", "Birders")
    key = keys.create(operator_of("default"), "Upgrade test", "owner")[1]
    pool = call("GET", "/pools")["items"][0]["id"]
    crowd = call("POST", "/crowds", pool_id=pool, query="bird", size=len(HABITATS))["id"]
    paths = run_campaign("steer", crowd) + run_campaign("crowddec", crowd)
    shown = {path: call("GET", path) for path in paths}
    (HERE / "shown.json").write_text(json.dumps({"key": key, "api": shown}) + "\n")
    call_command("backup", str(HERE / "backup.zip"), "--overwrite")
    connection.close()
    shutil.rmtree(home / "cache")
    shutil.make_archive(HERE / "home", "zip", home)
