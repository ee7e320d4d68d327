import io
import json

import pytest
from django.core.management import CommandError, call_command

from recruit.models import LiveGraph, StoredGraph
from tests.recruit.app.graphs.samples import TABLE, files, sense


def graph(*arguments):
    call_command("graph", *map(str, arguments), stdout=(out := io.StringIO()))
    return json.loads(out.getvalue()) if "--json" in arguments else out.getvalue()


@pytest.fixture
def table(tmp_path):
    (tmp_path / "tools.csv").write_text(TABLE)
    return tmp_path / "tools.csv"


def test_a_graph_can_be_added_tried_used_listed_and_removed(actor, pool, table):
    added = graph("add", table, "--pool", "Ops", "--workspace", "default", "--json")
    assert (added["name"], added["concepts"], added["pools"]) == ("tools", 5, ["Ops"])
    assert sense(actor, pool, "k8s") == "Kubernetes"
    assert "Kubernetes" in graph("try", "tools", "k8s")
    assert graph("try", "wordnet", "owls", "--json")[0]["types"] == ["bird of prey"]

    assert graph("use", "--pool", "Ops", "tools") == "Ops uses tools.\n"
    assert {row["name"]: row["pools"] for row in graph("list", "--json")} == {"wordnet": [], "tools": ["Ops"]}
    assert "ready" in graph("list")
    graph("remove", "tools")
    assert (sense(actor, pool, "k8s"), files(actor.workspace), table.exists()) == (None, [], True)


def test_look_ups_must_be_confirmed(actor, pool, service):
    command = ["look-up", "wikidata", "--pool", "Ops", "--contact", "ops@example.org"]
    with pytest.raises(CommandError, match="leave this machine"):
        graph(*command)
    assert not service.requests
    assert graph(*command, "--yes", "--json")["found"] == 3
    assert sense(actor, pool, "k8s") == "Kubernetes"
    assert graph(*command) == "Asked about 0 phrases, and found 0.\n"
    graph(*command, "--off")
    assert (sense(actor, pool, "k8s"), LiveGraph.objects.count()) == (None, 0)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["add", "nowhere.csv"], "There is no file nowhere.csv"),
        (["add", "any.csv", "--pool", "Ops", "--language", "de"], "language of Ops"),
        (["remove", "nothing"], "There is: wordnet"),
        (["remove", "WordNet"], "built in"),
        (["use", "--pool", "Ops"], "--none"),
        (["look-up", "google", "--pool", "Ops", "--yes"], "MUSTER_GOOGLE_KEY"),
    ],
)
def test_bad_input_gets_one_message_and_leaves_nothing(pool, arguments, message):
    with pytest.raises(CommandError, match=message):
        graph(*arguments)
    assert not StoredGraph.objects.exists()


def test_a_file_that_is_no_graph_leaves_nothing(workspace, table):
    table.write_text("author,text\nann,hello\n")
    with pytest.raises(CommandError, match="no column for name"):
        graph("add", table)
    assert not StoredGraph.objects.exists()
