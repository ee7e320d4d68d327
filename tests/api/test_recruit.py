import json

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from recruit.models import Fetch
from tests.conftest import run_jobs
from tests.recruit.app.community import BIRDERS, POSTS
from tests.recruit.app.crowds.department import ABSTRACT, ROWS


def upload(api, content, name="posts.csv", **form):
    file = SimpleUploadedFile(name, content.encode())
    return finished(api, api.post("/api/imports", {"pool": "Village", "files": file, **form}))


def finished(api, started):
    assert (started.status_code, started.json()["state"]) == (202, "running")
    run_jobs()
    return api.get(f"/api/imports/{started.json()['id']}").json()


@pytest.fixture
def pool(api):
    return upload(api, "\n".join(map(json.dumps, POSTS)), "posts.jsonl")["pool_id"]


@pytest.fixture
def crowd(api, pool):
    return api.send("post", "/crowds", {"pool_id": pool, "query": "bird", "size": 4}).json()


def seated(api, crowd):
    seats = api.get(f"/api/crowds/{crowd['id']}/seats").json()["items"]
    return {seat["person"]["author_id"]: seat for seat in seats}


def person(api, pool, name):
    (found,) = api.get(f"/api/pools/{pool}/people?q={name}").json()["items"]
    return found["id"]


def test_an_unclear_upload_asks_and_can_be_undone(api):
    paused = upload(api, "Who,Said,date\nada,An owl,01/02/2024\n")
    assert (paused["state"], paused["question"]["header"]) == ("paused", ["Who", "Said", "date"])
    clarify = f"/imports/{paused['id']}/clarify"
    again = finished(api, api.send("post", clarify, {"columns": {"author": "Who", "text": "Said"}}))
    assert again["question"]["about"] == "dates"
    done = finished(api, api.send("post", clarify, {"day_first": True}))
    assert (done["state"], done["added"], done["question"]) == ("done", 1, None)
    (post,) = api.get(f"/api/people/{person(api, done['pool_id'], 'ada')}/posts").json()["items"]
    assert post["posted_at"].startswith("2024-02-01")

    api.post(f"/api/imports/{done['id']}/undo")
    run_jobs()
    assert api.get(f"/api/pools/{done['pool_id']}").json()["post_count"] == 0


def test_an_upload_can_give_its_columns_date_order_and_network(api):
    form = {"column": ["author=Who", "text=a=b"], "day_first": "false", "network": "forum"}
    done = upload(api, "Who,a=b,date\nada,An owl,01/02/2024\n,No author,\n", **form)
    assert (done["added"], [(each["reason"], each["lines"]) for each in done["report"]]) == (
        1,
        [("no author", [3])],
    )
    assert api.get(f"/api/pools/{done['pool_id']}/people").json()["items"][0]["source"] == "forum"


def test_a_file_path_is_not_accepted_as_an_upload(api, tmp_path):
    (file := tmp_path / "posts.csv").write_text("author,text\nada,An owl\n")
    assert api.post("/api/imports", {"pool": "Village", "files": str(file)}).json()["field"] == "files"
    assert api.get("/api/imports").json()["count"] == 0


def test_a_fetch_is_queued_with_its_secret_sealed_and_can_be_resumed(api):
    asked = {"pool": "Far", "network": "mastodon", "server": "social.example", "hashtags": ["birds"]}
    started = api.send("post", "/fetches", asked | {"secret": "hush-hush"})
    assert "hush-hush" not in f"{started.text} {list(Fetch.objects.values())}"
    api.post(f"/api/jobs/{started.json()['job_id']}/cancel")
    resumed = api.post(f"/api/imports/{started.json()['id']}/resume").json()
    assert api.get(f"/api/jobs/{resumed['job_id']}").json()["state"] == "queued"


def test_a_patch_keeps_what_it_does_not_name(api, pool, crowd):
    assert api.send("patch", f"/pools/{pool}", {"name": "Town"}).json()["language"] == "en"
    assert api.send("patch", f"/pools/{pool}", {"name": None}).status_code == 422
    api.send("patch", f"/crowds/{crowd['id']}", {"until": "2024-02-15", "method": "kwm"})
    changed = api.send("patch", f"/crowds/{crowd['id']}", {"size": 2}).json()
    assert (changed["method"], changed["choices"]["until"], len(seated(api, crowd))) == (
        "kwm",
        "2024-02-15",
        2,
    )


def test_seats_come_with_their_evidence(api, crowd):
    seats = seated(api, crowd)
    assert set(seats) == BIRDERS
    for quote in seats["ada"]["quotes"]:
        assert "".join(piece["text"] for piece in quote["pieces"]) == quote["post"]["text"]
    assert "bird" in [piece["text"] for piece in seats["ada"]["quotes"][0]["pieces"] if piece["marked"]]
    second = api.get(f"/api/crowds/{crowd['id']}/seats?limit=1&offset=1").json()
    assert ([seat["rank"] for seat in second["items"]], second["count"]) == ([2], 4)


def test_choices_change_who_is_seated(api, pool, crowd):
    path = f"/crowds/{crowd['id']}"
    api.send("post", f"{path}/people/{person(api, pool, 'Finch')}", {"change": "exclude"})
    api.send("post", f"{path}/people/{person(api, pool, 'Moreau')}", {"change": "pin"})
    assert set(seated(api, crowd)) == BIRDERS - {"ada"} | {"gus"}
    chosen = api.send("post", f"{path}/senses", {"phrase": "bird", "sense": ""}).json()
    assert chosen["explanation"]["phrases"][0]["sense"] is None
    key = chosen["explanation"]["subtopics"][0]["key"]
    assert api.send("post", f"{path}/dropped-subtopics", {"key": key}).json()["choices"]["dropped"] == [key]
    assert api.delete(f"/api{path}/dropped-subtopics").json()["choices"]["dropped"] == []


def test_people_get_addresses_are_exported_and_leave(api, pool, crowd):
    ada, ben = (f"/api/people/{person(api, pool, name)}" for name in ("Finch", "Okafor"))
    table = SimpleUploadedFile("a.csv", b"author,email\nada,ada@people.example\nzoe,zoe@people.example\n")
    loaded = api.post(f"/api/pools/{pool}/addresses", {"file": table}).json()
    assert loaded == {"updated": 1, "unmatched": [3], "invalid": []}
    (held,) = json.loads(api.get(f"{ada}/export").getvalue())["pools"]
    assert (held["email"], len(held["posts"])) == ("ada@people.example", 6)
    assert api.post(f"{ada}/opt-out").json()["opted_out"]
    assert [api.delete(ben).status_code, api.get(ben).status_code] == [204, 404]
    assert set(seated(api, crowd)) == {"cleo", "dev"}


def test_people_are_proposed_for_what_is_missing_and_then_enrolled(api, pool):
    terms = {"noun": "a bird", "attribute": "kind", "target": {"owl": 1, "duck": 1}, "size": 4}
    path = f"/campaigns/{api.send('post', '/campaigns', terms).json()['id']}"
    asked = {"pool_id": pool, "size": 1, "value": "duck"}
    (recruit,) = api.send("post", f"{path}/enrolments/preview", asked).json()["recruits"]
    assert (recruit["person"]["author_id"], recruit["values"]) == ("cleo", ["duck"])
    assert api.get(f"/api{path}/workers").json()["count"] == 0
    people = [{"person_id": recruit["person"]["id"], "chosen_for": recruit["chosen_for"]}]
    (worker,) = api.send("post", f"{path}/enrolments", {"pool_id": pool, "people": people}).json()["workers"]
    assert (worker["name"], worker["chosen_for"]) == ("Cleo Marsh", recruit["chosen_for"])


def test_an_uploaded_graph_changes_how_a_topic_is_read(api, pool):
    file = SimpleUploadedFile("moods.csv", b"name,aliases,types\nbebop,bop,fast music\n")
    graph = api.post("/api/graphs", {"file": file}).json()
    run_jobs()
    assert (graph["state"], api.get(f"/api/graphs/{graph['id']}").json()["state"]) == ("building", "ready")
    (sense,) = api.get(f"/api/senses?phrase=bop&graph_id={graph['id']}").json()["items"]
    assert (sense["name"], sense["types"]) == ("bebop", ["fast music"])
    chosen = {"wordnet": False, "graph_ids": [graph["id"]]}
    assert api.send("put", f"/pools/{pool}/graphs", chosen).json()["job"]["state"] == "queued"
    run_jobs()
    assert api.get(f"/api/pools/{pool}/graphs").json() == chosen
    assert set(seated(api, api.send("post", "/crowds", {"pool_id": pool, "query": "bop"}).json())) == {"hana"}


def test_a_table_is_previewed_and_then_confirmed(api):
    file = SimpleUploadedFile("posts.csv", b"kit;A dunlin;17.05.2023\nlou;A knot;18.05.2023\n")
    paused = api.post("/api/imports", {"pool": "Village", "files": file, "preview": True}).json()
    clarify = f"/api/imports/{paused['id']}/clarify"
    choices = {"has_header": False, "columns": {"author": "Column 1", "text": "Column 2"}}
    (table,) = api.post(clarify, choices | {"preview": True}, "application/json").json()["question"]["tables"]
    assert [row["date"] for row in table["read_as"]] == ["2023-05-17 00:00", "2023-05-18 00:00"]
    done = finished(api, api.post(clarify, {}, "application/json"))
    assert (done["added"], done["tables"]) == (2, [table | {"rows": [], "read_as": []}])


def test_a_graphs_table_is_previewed_and_then_confirmed(api):
    file = SimpleUploadedFile("tools.csv", b"Name,Other names,Sort,Price\nKubernetes,k8s,platform,0\n")
    graph = api.post("/api/graphs", {"file": file, "preview": True}).json()
    assert (graph["state"], graph["tables"][0]["ignored"]) == ("paused", ["Sort", "Price"])
    api.post(f"/api/graphs/{graph['id']}/confirm", {"columns": {"types": "Sort"}}, "application/json")
    run_jobs()
    assert api.get(f"/api/graphs/{graph['id']}").json()["tables"][0]["ignored"] == ["Price"]
    (sense,) = api.get("/api/senses", {"phrase": "k8s", "graph_id": graph["id"]}).json()["items"]
    assert sense["types"] == ["platform"]


def test_a_crowd_is_taught_filtered_and_limited(api):
    rows = "\n".join(map(json.dumps, ROWS))
    done = upload(api, rows, "posts.jsonl", keep=["lab"])
    pool = done["pool_id"]
    assert (done["tables"][0]["kept"], done["tables"][0]["ignored"]) == (["lab"], ["rank"])
    assert {"name": "lab", "value": "York", "people": 2} in api.get(f"/api/pools/{pool}/attributes").json()[
        "items"
    ]
    ada, dev, gus = (person(api, pool, name) for name in ("ada", "dev", "gus"))
    assert api.get(f"/api/people/{dev}/attributes").json()["items"] == [{"name": "lab", "values": ["York"]}]

    crowd = api.send("post", "/crowds", {"pool_id": pool, "examples": [gus], "size": 1}).json()
    address = f"/crowds/{crowd['id']}"
    assert list(seated(api, crowd)) == ["hana"]
    api.send("patch", address, {"query": ABSTRACT, "examples": [], "size": 2, "at_most": {"lab": 1}})
    marked = api.send("post", f"{address}/marks", {"right": [dev], "wrong": [ada]}).json()
    assert (marked["choices"]["right"], marked["changed"]) == ([dev], [])
    assert {name: seat["attributes"] for name, seat in seated(api, crowd).items()} == {
        "dev": {"lab": ["York"]},
        "ben": {"lab": ["oxford"]},
    }
    listed = api.send(
        "post", f"{address}/exclusions", {"people": ["Ada Finch", "Zed"], "coauthors": True}
    ).json()
    assert (listed["excluded"], listed["unmatched"]) == ([ada], ["Zed"])
    assert "ben" not in seated(api, crowd)
    api.delete(f"/api{address}/exclusions")
    assert "ben" in seated(api, crowd)
    assert api.send("patch", address, {"only": {"lab": ["Bath"]}}).status_code == 400
