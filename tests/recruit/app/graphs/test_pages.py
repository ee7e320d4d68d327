import pytest
from django.core.exceptions import PermissionDenied
from django.db import connection
from django.test.utils import CaptureQueriesContext

from muster.workspaces.access import actor_for
from muster.workspaces.views import BACKEND
from recruit.models import LiveGraph, LookUp, StoredGraph
from recruit.services.graphs import graphs, look_up_cache, look_ups
from tests.conftest import run_jobs
from tests.recruit.app.community import empty_pool
from tests.recruit.app.graphs.samples import sense


@pytest.fixture
def live(actor, pool):
    look_ups.turn_on(actor, pool, "wikidata", contact="ops@example.org")
    run_jobs()
    return LiveGraph.objects.get()


def test_viewers_look_and_change_nothing_and_outsiders_see_nothing(
    client, viewer, outsider, pool, graph, live
):
    settings = f"pools/{pool.pk}/settings/graphs/"
    pages = ["graphs/", "graphs/wordnet/?phrase=owl", f"graphs/{graph.pk}/?phrase=k8s"]
    changes = ["graphs/add/", f"graphs/{graph.pk}/use/", f"graphs/{graph.pk}/delete/", settings]
    changes += [f"{settings}wikidata/{action}/" for action in ("on", "more", "off")]
    client.force_login(viewer, BACKEND)
    assert {client.get(f"/w/default/{page}").status_code for page in pages} == {200}
    assert {client.post(f"/w/default/{page}").status_code for page in changes} == {403}
    client.force_login(outsider, BACKEND)
    for page in (pages[2], settings, f"{settings}wikidata/"):
        assert client.get(f"/w/elsewhere/{page}").status_code == 404
    for page in changes[1:]:
        assert client.post(f"/w/elsewhere/{page}", {"pool": pool.pk}).status_code == 404

    reader = actor_for(viewer, "default")
    for service, *arguments in [
        (graphs.add_file, "any"),
        (graphs.delete, graph),
        (graphs.use, pool, graph),
        (look_ups.turn_on, pool, "google"),
        (look_ups.start, live),
        (look_ups.turn_off, live),
        (look_up_cache.empty, live),
    ]:
        with pytest.raises(PermissionDenied):
            service(reader, *arguments)


@pytest.mark.parametrize("phrase", ["<b>x</b>", "\0", "?!", "a" * 300, "🙂"])
def test_any_phrase_can_be_tried(owner_client, graph, phrase):
    page = owner_client.get(graph.get_absolute_url(), {"phrase": phrase})
    assert page.status_code == 200
    assert "<b>x" not in page.text


def test_no_page_makes_more_queries_as_its_data_grows(admin_client, actor, pool, graph, live, upload):
    settings = f"/w/default/pools/{pool.pk}/settings/graphs/"
    pages = ["/w/default/graphs/", "/w/default/graphs/wordnet/", graph.get_absolute_url() + "?phrase=k8s"]
    pages += [settings, settings + "wikidata/"]
    pages += [f"/admin/recruit/{model}/" for model in ("storedgraph", "livegraph", "lookup")]

    def grow(number):
        other = empty_pool(actor, f"Pool {number}")
        graphs.use(actor, other, graph)
        upload(name=f"Graph {number}")
        run_jobs()
        upload(name=f"Waiting {number}")
        for owner in live, other.live_graphs.create(service="google"):
            owner.look_ups.create(phrase=f"phrase {number}", language="en", found=False)

    def count(page):
        with CaptureQueriesContext(connection) as queries:
            assert admin_client.get(page).status_code == 200, page
        return len(queries)

    grow(0)
    before = {page: count(page) for page in pages}
    for number in range(1, 4):
        grow(number)
    assert {page: count(page) for page in pages} == before


def test_the_admin_console_acts_through_the_services(admin_client, actor, pool, graph, live):
    def act(model, action, row):
        admin_client.post(
            f"/admin/recruit/{model}/", {"action": action, "_selected_action": row.pk, "confirmed": 1}
        )
        run_jobs()

    act("lookup", "forget", LookUp.objects.get(phrase="Zorblat"))
    assert sense(actor, pool, "zorblat") is None
    act("livegraph", "start", live)
    assert sense(actor, pool, "zorblat") == "Zorblat"
    act("livegraph", "turn_off", live)
    act("storedgraph", "delete", graph)
    assert (StoredGraph.objects.count(), LookUp.objects.count()) == (0, 0)
    trail = actor.workspace.audit_events.filter(actor="admin").order_by("pk")
    assert [event.action.split()[0] for event in trail] == ["forgot", "started", "turned", "deleted"]
    assert not actor.workspace.audit_events.filter(subject__icontains="zorblat").exists()
