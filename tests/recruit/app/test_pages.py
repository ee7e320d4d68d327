import csv
import io

import pytest
from django.apps import apps
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from muster.workspaces.views import BACKEND
from recruit.models import Person, Post
from recruit.services.crowds import crowds, steering
from recruit.services.people import people
from recruit.urls import urlpatterns
from tests.recruit.app.community import POSTS, post, snapshot

PAGES = {
    None: ["pools", "crowds", "graphs"],
    "pool": ["pool", "people", "imports"],
    "import": ["import"],
    "person": ["person"],
    "crowd": ["crowd", "map", "methods", "left-out"],
}
FORMS = {
    None: ["upload", "mastodon", "bluesky"],
    "pool": ["pool-settings", "addresses"],
    "person": ["export-person", "opt-out", "erase"],
}
ACTIONS = {
    "pool": ["delete-pool"],
    "import": ["undo-import", "abandon-import", "resume-fetch"],
    "crowd": [
        "delete-crowd",
        "sense",
        "drop-subtopic",
        "restore-subtopics",
        "form-again",
        "marks",
        "add-examples",
        "allow-everybody",
        "phrase",
        "attribute-filter",
        "attribute-limit",
    ],
    "person": ["find-alike"],
    "seat": ["seat"],
}


def url(name, *ids):
    return reverse(f"recruit:{name}", args=["default", *ids])


@pytest.fixture
def crowd(actor, pool):
    return crowds.form(actor, pool, "bird", 30)


@pytest.fixture
def addresses(pool, crowd):
    person = pool.people.get(author_id="ada").pk
    ids = {None: [], "pool": [pool.pk], "import": [pool.imports.get().pk], "person": [person]}
    ids |= {"crowd": [crowd.pk], "seat": [crowd.pk, person]}
    return lambda table: [url(name, *ids[kind]) for kind, names in table.items() for name in names]


def test_these_tests_know_every_address():
    known = {name for table in (PAGES, FORMS, ACTIONS) for names in table.values() for name in names}
    # Graphs' addresses have their own tests.
    others = {pattern.name for pattern in urlpatterns if "graphs/" not in str(pattern.pattern)}
    assert known | {"export-crowd"} == others | {"graphs"}


def test_viewers_can_look_but_not_change(client, viewer, addresses, pool, crowd):
    client.force_login(viewer, BACKEND)
    before = snapshot()
    for address in addresses(PAGES):
        response = client.get(address)
        assert response.status_code == 200
        assert "data-confirm" not in response.text
    changes = [(address, {}) for address in addresses(FORMS) + addresses(ACTIONS)] + [
        (url("crowds"), {"query": "jazz", "size": 3, "pool": pool.pk}),
        (url("crowd", crowd.pk), {"query": "jazz", "size": 3, "method": "wise", "min_posts": 1}),
        (url("left-out", crowd.pk), {"people": "ada"}),
        (url("person", pool.people.first().pk), {"email": "a@example.org"}),
    ]
    assert {client.post(*change).status_code for change in changes} == {403}
    assert snapshot() == before


def test_outsiders_find_nothing_through_their_own_workspace(client, outsider, addresses, crowd):
    client.force_login(outsider, BACKEND)
    numbered = addresses(PAGES) + addresses(FORMS) + addresses(ACTIONS) + [url("export-crowd", crowd.pk)]
    for address in (address for address in numbered if any(map(str.isdigit, address))):
        assert client.post(address.replace("/default/", "/elsewhere/")).status_code == 404, address


def test_no_pages_queries_grow_with_its_data(admin_client, actor, ingest, addresses, pool, crowd):
    models = apps.get_app_config("recruit").get_models()
    pages = addresses(PAGES) + [reverse(f"admin:recruit_{m._meta.model_name}_changelist") for m in models]

    def counts():
        result = {}
        for address in pages:
            with CaptureQueriesContext(connection) as queries:
                assert admin_client.get(address).status_code == 200
            result[address] = len(queries)
        return result

    ingest(POSTS[:1], "Other")
    steering.change_people(actor, crowd, {"exclude": [people.find(pool, "gus").pk]})
    before = counts()
    for number in range(3):
        more = [post(f"birder{n}", f"An owl is bird {number}.{n}") for n in range(20)]
        ingest([*POSTS, *more, post("ada", f"Bird {number}")])
        ingest(POSTS, f"Pool {number}")
        crowds.form(actor, pool, "bird")
        steering.change_people(actor, crowd, {"exclude": [people.find(pool, f"birder{number}").pk]})
    assert crowd.seats.count() > 10
    assert counts() == before


def test_lists_are_searched_sorted_and_paged(owner_client, pool, ingest):
    ingest([post(f"zed{n:02}", "Hello") for n in range(60)])

    def listed(**query):
        return list(map(str, owner_client.get(url("people", pool.pk), query).context["listing"].page))

    assert listed(q="finch") == ["Ada Finch"]
    assert listed(sort="name")[:2] == ["Ada Finch", "Ben Okafor"]
    assert listed(sort="name", page=2)[-1] == listed(sort="-name")[0] == "zed59"


def test_peoples_text_stays_text(owner_client, actor, pool, ingest):
    ingest([post("x", "=1+1 kestrel <img src=x onerror=y", name="<b>Bold</b>", link="javascript:alert(1)")])
    crowd = crowds.form(actor, pool, "kestrel", method="kwm")
    for address in (crowd.get_absolute_url(), url("person", people.find(pool, "x").pk)):
        page = owner_client.get(address).text
        assert "&lt;b&gt;Bold" in page
        assert not any(markup in page for markup in ("<b>", "<img src=x", "javascript:"))
    exported = b"".join(owner_client.post(url("export-crowd", crowd.pk)).streaming_content)
    (row,) = csv.DictReader(io.StringIO(exported.decode("utf-8-sig")))
    assert (row["author_id"], row["post_1"][:13]) == ("x", "'=1+1 kestrel")
    assert actor.workspace.audit_events.filter(action="exported the crowd").exists()


def test_errors_sit_beside_their_field(owner_client, crowd):
    typed = {"query": "owl", "size": 5, "method": "wise", "min_posts": 1}
    response = owner_client.post(
        crowd.get_absolute_url(), typed | {"since": "2024-05-01", "until": "2024-01-01"}
    )
    assert list(response.context["form"].errors) == ["since"]
    assert 'value="owl"' in response.text
    assert "<h1>bird</h1>" in response.text


def test_a_crowd_says_why_it_is_smaller(owner_client, actor, pool, crowd):
    assert "smaller than the 30 you asked for" in owner_client.get(crowd.get_absolute_url()).text
    people.erase(actor, people.find(pool, "ada"))
    assert "1 person has left the pool" in owner_client.get(crowd.get_absolute_url()).text


def test_a_crowd_names_the_words_that_it_ignored(owner_client, actor, pool):
    page = owner_client.get(crowds.form(actor, pool, "about birds").get_absolute_url()).text
    assert ">about<" in page.partition("Too common to search for")[2]


def test_a_sense_that_nobody_checked_or_chose_is_called_a_guess(owner_client, actor, pool):
    def is_guessed(crowd):
        return "A guess at its meaning" in owner_client.get(crowd.get_absolute_url()).text

    crowd = crowds.form(actor, pool, "bird", method="pin")
    assert is_guessed(crowd)
    steering.choose_sense(actor, crowd, "bird", crowd.explanation["phrases"][0]["sense"])
    assert not is_guessed(crowd)
    assert not is_guessed(crowds.form(actor, pool, "bird"))


def test_the_admin_console_asks_before_erasing(admin_client, pool):
    ada, address = people.find(pool, "ada"), reverse("admin:recruit_person_changelist")
    action = {"action": "erase", "_selected_action": ada.pk}
    assert "Ada Finch" in admin_client.post(address, action).text
    assert Post.objects.count() == 48
    admin_client.post(address, action | {"confirmed": "yes"})
    assert not Person.objects.filter(pk=ada.pk).exists()
    assert pool.workspace.audit_events.filter(actor="admin", action="erased the person").exists()


def test_the_admin_console_shows_and_searches_every_row(admin_client, crowd):
    for model in apps.get_app_config("recruit").get_models():
        page = f"admin:recruit_{model._meta.model_name}"
        assert admin_client.get(reverse(f"{page}_changelist"), {"q": "ada"}).status_code == 200
        if row := model.objects.first():
            assert admin_client.get(reverse(f"{page}_change", args=[row.pk])).status_code == 200
    assert (
        admin_client.get(reverse("admin:recruit_post_changelist"), {"q": "ada"}).context["cl"].result_count
        == 6
    )
