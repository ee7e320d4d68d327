import shutil

import pytest
from django.http import Http404

from muster.errors import MusterError
from muster.jobs import services as jobs
from muster.jobs.execution import execute
from muster.workspaces.access import actor_for
from recruit import index
from recruit.graph import Graph
from recruit.models import StoredGraph
from recruit.services.crowds import crowds, steering
from recruit.services.graphs import graphs, senses
from recruit.services.pools import linkers, pools, uploads
from recruit.services.pools.schedule import request_upkeep
from tests.conftest import run_jobs
from tests.recruit.app.community import assert_consistent, empty_pool, found
from tests.recruit.app.graphs.samples import POSTS, files, sense


def test_an_upload_becomes_a_graph_and_its_file_is_deleted(actor, graph):
    assert (graph.state, graph.kind, graph.concept_count) == ("ready", "table", 5)
    assert files(actor.workspace) == [graph.folder.partition("/")[2]]
    assert not list(uploads.root().glob("*/tools.csv"))
    (only,) = senses.try_phrase(actor, graph, "K8s")
    assert (only["name"], only["types"]) == ("Kubernetes", ["container orchestration platform"])


def test_a_graph_changes_a_query_once_the_pool_is_relinked(actor, pool, graph):
    graphs.use(actor, pool, graph)
    assert sense(actor, pool, "k8s") is None
    assert set(found(actor, pool, "k8s")) == {"ann", "bob", "cy"}
    run_jobs()
    assert sense(actor, pool, "k8s") == "Kubernetes"
    (phrase,) = crowds.search(actor, pool, "container orchestration platform")["phrases"]
    assert phrase["posts"] == 1
    assert_consistent(pool)
    assert graphs.use(actor, pool, graph) is None
    actions = set(actor.workspace.audit_events.values_list("action", flat=True))
    assert {"added the graph", "chose the graphs of the pool"} <= actions


def test_wordnet_is_on_until_it_is_turned_off(actor, pool):
    assert sense(actor, pool, "chore")
    graphs.choose(actor, pool, [], wordnet=False)
    run_jobs()
    assert sense(actor, pool, "chore") is None
    assert found(actor, pool, "chore") == ["hal"]


def test_a_deleted_graph_serves_until_its_pools_are_relinked(actor, pool, graph):
    graphs.use(actor, pool, graph)
    run_jobs()
    pool.refresh_from_db()
    crowd = crowds.form(actor, pool, "k8s")
    steering.choose_sense(actor, crowd, "k8s", "table:kubernetes")
    (relink,) = graphs.delete(actor, graph)
    jobs.cancel(actor, relink)
    run_jobs()
    assert files(actor.workspace)
    assert sense(actor, pool, "k8s") == "Kubernetes"

    jobs.retry(actor, relink)
    run_jobs()
    assert not files(actor.workspace)
    assert sense(actor, pool, "k8s") is None
    assert pool.crowds.get().choices["senses"] == {}


def test_deleting_a_graph_in_the_middle_of_a_relink_breaks_nothing(actor, pool, graph, monkeypatch):
    write = index.write_segment

    def delete_then_write(*arguments):
        monkeypatch.setattr(index, "write_segment", write)
        graphs.delete(actor, graph)
        write(*arguments)

    monkeypatch.setattr(index, "write_segment", delete_then_write)
    execute(graphs.use(actor, pool, graph).pk)
    assert files(actor.workspace)
    assert sense(actor, pool, "k8s") == "Kubernetes"
    run_jobs()
    assert (sense(actor, pool, "k8s"), files(actor.workspace)) == (None, [])


def test_a_pool_does_without_a_graph_whose_files_are_lost(actor, pool, graph, upload):
    graphs.use(actor, pool, graph)
    run_jobs()
    shutil.rmtree(linkers.graph_folder(graph.folder))
    with pytest.raises(MusterError, match="missing or damaged"):
        senses.try_phrase(actor, graph, "k8s")
    request_upkeep(pool)
    run_jobs()
    assert len(found(actor, pool, "k8s")) == 3
    assert StoredGraph.objects.get().state == "damaged"
    assert upload().name == graph.name


def test_a_cancelled_build_writes_nothing_and_can_be_tried_again(actor, upload, monkeypatch):
    graph, build = upload(), Graph.build
    with monkeypatch.context() as patch:
        patch.setattr(Graph, "build", lambda *given: (jobs.cancel(actor, graph.job), build(*given))[1])
        run_jobs()
    assert StoredGraph.objects.get().state == "cancelled"
    assert not linkers.graph_folder(graph.folder).exists()
    jobs.retry(actor, graph.job)
    run_jobs()
    assert StoredGraph.objects.get().state == "ready"


def test_a_bad_file_says_why_and_gives_way_to_a_good_one(actor, upload):
    upload("author,text\nann,hello\n")
    run_jobs()
    assert "no column for name" in StoredGraph.objects.get().job.error
    upload()
    run_jobs()
    assert (StoredGraph.objects.get().state, len(files(actor.workspace))) == ("ready", 1)


def test_deleting_a_waiting_graph_removes_its_upload(actor, upload):
    graphs.delete(actor, upload())
    run_jobs()
    assert not files(actor.workspace)


@pytest.mark.parametrize(
    ("options", "field"),
    [
        ({}, "name"),
        ({"name": "WordNet"}, "name"),
        ({"language": "zzz"}, "language"),
        ({"content": "%PDF-1"}, "file"),
    ],
)
def test_a_refusal_names_its_field(graph, upload, options, field):
    with pytest.raises(MusterError) as raised:
        upload(**options)
    assert raised.value.field == field
    assert not list(uploads.root().glob("*/tools.csv"))


def test_only_a_ready_graph_of_the_pools_language_and_workspace_can_be_used(actor, pool, upload, outsider):
    with pytest.raises(MusterError, match="not ready"):
        graphs.use(actor, pool, upload())
    with pytest.raises(MusterError, match="language of Werkzeug is “de”"):
        graphs.use(actor, pool, upload(name="Werkzeug", language="de"))
    stranger = actor_for(outsider, "elsewhere")
    with pytest.raises(Http404):
        graphs.use(stranger, empty_pool(stranger, "Theirs"), upload(name="Ours"))


def test_a_new_pool_inherits_nothing_from_a_deleted_namesake(actor, pool, graph, ingest):
    graphs.choose(actor, pool, [graph], wordnet=False)
    pools.delete(actor, pool)
    assert ingest(POSTS, pool.name).pool.manifest["linking"]["graphs"] == ["wordnet"]


def test_an_upload_past_the_limit_is_refused(upload, settings):
    settings.MUSTER_MAX_UPLOAD_BYTES = 10
    with pytest.raises(MusterError, match="use `muster graph add`"):
        upload()
