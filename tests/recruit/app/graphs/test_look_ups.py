import pytest
from django.core import serializers

from muster.errors import MusterError
from muster.jobs import services as jobs
from muster.jobs.execution import claim
from muster.jobs.models import Job
from recruit.models import LiveGraph, LookUp
from recruit.services.graphs import look_up_cache, look_ups
from recruit.services.people import erasure
from recruit.services.pools import pools
from recruit.services.pools.linkers import graph_folder
from tests.conftest import run_jobs
from tests.recruit.app.community import empty_pool
from tests.recruit.app.graphs.samples import files, sense
from tests.recruit.graph_providers.helpers import hit

KEY = "made-up-key-123"


def asked(service):
    return [each.query["search"][0] for each in service.requests if "search" in each.query]


def on_disk(word):
    return any(word.encode() in path.read_bytes() for path in graph_folder("").rglob("arrays"))


@pytest.fixture
def turn_on(actor, pool):
    return lambda: look_ups.turn_on(actor, pool, "wikidata", contact="ops@example.org")


def test_no_look_up_is_sent_until_an_editor_turns_them_on(actor, pool, service, turn_on):
    assert (sense(actor, pool, "k8s"), service.requests) == (None, [])
    turn_on()
    run_jobs()
    assert sense(actor, pool, "k8s") == "Kubernetes"
    assert service.requests[0].headers["User-Agent"] == "Muster (ops@example.org)"


def test_only_what_several_people_write_is_sent_and_names_go_first(service, turn_on):
    turn_on()
    run_jobs()
    assert set(asked(service)[:2]) == {"Kubernetes", "Zorblat"}
    assert not {"Quuxwort", "secret", "ann"} & set(asked(service))


def test_jobs_are_bounded_and_nothing_is_asked_twice(service, turn_on, monkeypatch):
    monkeypatch.setattr(look_ups, "PHRASES_A_JOB", 4)
    counts = []
    for _ in range(3):
        job = turn_on()
        assert turn_on() == job
        run_jobs()
        counts.append(Job.objects.get(pk=job.pk).result["asked"])
    assert (counts[0], counts[-1]) == (4, 0)
    assert len(asked(service)) == len(set(asked(service))) == LookUp.objects.count() == sum(counts)
    assert LookUp.objects.filter(found=False).exists()


def test_a_failed_job_uses_what_it_has_and_resumes_within_its_bound(
    actor, pool, service, turn_on, monkeypatch
):
    monkeypatch.setattr(look_ups, "BATCH", 2)
    monkeypatch.setattr(look_ups, "PHRASES_A_JOB", 5)
    sound = service.respond
    service.respond = lambda request: (403, {}, {}) if len(asked(service)) == 3 else sound(request)
    job = turn_on()
    run_jobs()
    assert "HTTP 403" in Job.objects.get(pk=job.pk).error
    assert (LookUp.objects.count(), sense(actor, pool, "kubernetes")) == (2, "Kubernetes")
    service.respond = sound
    jobs.retry(actor, job)
    run_jobs()
    assert (LookUp.objects.count(), len(asked(service))) == (5, 6)


def test_two_pools_never_call_one_service_at_once(actor, ingest, turn_on):
    other = look_ups.turn_on(actor, empty_pool(actor, "Other"), "wikidata", contact="ops@example.org")
    waiting = turn_on()
    assert set(jobs.runnable()) >= {other, waiting}
    claim(waiting.pk)
    assert claim(other.pk) is None
    jobs.end(Job.objects.filter(pk=waiting.pk), Job.State.DONE)
    run_jobs()
    assert Job.objects.get(pk=other.pk).result == {"asked": 0, "found": 0}


def test_an_erasure_takes_the_phrases_that_nobody_else_uses(actor, pool, turn_on):
    turn_on()
    run_jobs()
    for author in ("dee", "eve", "flo"):
        assert on_disk("Zorblat")
        assert LookUp.objects.filter(phrase__in=["Zorblat", "late"]).count() == 2
        erasure.erase(actor, pool.people.get(author_id=author))
        run_jobs()
    assert not on_disk("Zorblat")
    assert not LookUp.objects.filter(phrase__in=["Zorblat", "late"]).exists()
    assert sense(actor, pool, "k8s") == "Kubernetes"


def test_an_erasure_also_clears_a_graph_that_a_cancelled_relink_left(actor, pool, turn_on):
    turn_on()
    run_jobs()
    jobs.cancel(actor, look_ups.turn_off(actor, LiveGraph.objects.get()))
    run_jobs()
    assert on_disk("Zorblat")
    erasure.erase(actor, pool.people.get(author_id="dee"))
    run_jobs()
    assert not on_disk("Zorblat")


def test_somebody_just_erased_does_not_count(actor, pool, service, turn_on):
    turn_on()
    erasure.erase(actor, pool.people.get(author_id="dee"))
    run_jobs()
    assert "Kubernetes" in asked(service)
    assert "Zorblat" not in asked(service)


@pytest.mark.parametrize("service_name", ["turn_off", "empty"])
def test_turning_off_or_emptying_look_ups_deletes_their_results(actor, pool, turn_on, service_name):
    turn_on()
    run_jobs()
    {"turn_off": look_ups.turn_off, "empty": look_up_cache.empty}[service_name](
        actor, LiveGraph.objects.get()
    )
    run_jobs()
    assert (sense(actor, pool, "k8s"), files(actor.workspace), LookUp.objects.count()) == (None, [], 0)


def test_deleting_the_pool_stops_look_ups_and_leaves_nothing(actor, pool, service, turn_on):
    turn_on()
    run_jobs()
    service.requests.clear()
    turn_on()
    pools.delete(actor, pool)
    run_jobs()
    assert (service.requests, files(actor.workspace), LookUp.objects.count()) == ([], [], 0)


def test_a_lost_live_graph_is_made_again_from_the_cache(actor, pool, turn_on):
    turn_on()
    run_jobs()
    (graph_folder(LiveGraph.objects.get().folder) / "header.json").unlink()
    pools.rebuild(actor, pool)
    run_jobs()
    assert (graph_folder(LiveGraph.objects.get().folder) / "header.json").exists()
    assert sense(actor, pool, "k8s") == "Kubernetes"


def test_googles_key_is_sealed_and_never_shown(actor, pool, service, admin_client):
    service.respond = lambda request: (200, {"itemListElement": [hit("Zorblat", 9, "Person")]}, {})
    page = f"/w/default/pools/{pool.pk}/settings/graphs/"
    admin_client.post(page + "google/on/", {"key": KEY})
    run_jobs()
    assert sense(actor, pool, "zorblat") == "Zorblat"
    assert service.requests[0].headers["X-Goog-Api-Key"] == KEY

    graph = LiveGraph.objects.get()
    assert KEY not in serializers.serialize(
        "json", [graph, *Job.objects.all(), *actor.workspace.audit_events.all()]
    )
    refused = admin_client.post(page + "google/on/", {"key": f"{KEY} and more"})
    assert "Enter a Google API key" in refused.text
    for shown in (
        refused,
        admin_client.get(page),
        admin_client.get(f"/admin/recruit/livegraph/{graph.pk}/change/"),
    ):
        assert shown.status_code == 200
        assert KEY not in shown.text
        assert graph.sealed_key not in shown.text


@pytest.mark.parametrize(("name", "field"), [("wikidata", "contact"), ("google", "key"), ("bing", "service")])
def test_a_service_needs_its_credential(actor, pool, name, field):
    with pytest.raises(MusterError) as raised:
        look_ups.turn_on(actor, pool, name)
    assert raised.value.field == field
    assert not LiveGraph.objects.exists()
