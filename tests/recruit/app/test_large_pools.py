"""A large pool's people are reached through indexes. The plans are checked, since timings would vary."""

import json
from unittest.mock import Mock

import pytest
from django.db import OperationalError, connection
from django.test.utils import CaptureQueriesContext

from muster.web import listing
from recruit.admin import people as people_admin
from recruit.models import Person, Post, Repeat, StatedDetails
from recruit.services import bulk
from recruit.services.imports.steps.identities import people_by_folded_id
from recruit.services.imports.steps.stored_copies import PostRow
from recruit.services.pools.steps import person_details
from tests.recruit.app.community import post

IMPORTED = Person, Post, Repeat, StatedDetails


def empty_the_peoples_tables():
    """On PostgreSQL, this locks autovacuum out, and the test's own statistics are rolled back with it."""
    connection.cursor().execute("TRUNCATE recruit_person CASCADE")


def analyze():
    connection.cursor().execute(f"ANALYZE {', '.join(model._meta.db_table for model in IMPORTED)}")


def add_pool(workspace, name, size):
    pool = workspace.pools.create(name=name, manifest={"segments": []}, person_count=size)
    Person.objects.bulk_create(
        Person(pool=pool, author_id=f"p{n}", folded_id=f"p{n}", name=f"N{n * 7 % size}", post_count=1 + n % 3)
        for n in range(size)
    )
    return pool


def state_names(pool, times):
    ids = list(pool.people.values_list("pk", flat=True))
    StatedDetails.objects.bulk_create(StatedDetails(person_id=pk, name="Ada") for pk in ids * times)
    return ids


@pytest.fixture
def pool(workspace):
    """A large pool that is newer than PostgreSQL's statistics."""
    if connection.vendor == "postgresql":
        empty_the_peoples_tables()
        state_names(add_pool(workspace, "Earlier", 100), times=12)
        analyze()
    return add_pool(workspace, "Birds", 3000)


def plan_of(sql):
    with connection.cursor() as cursor:
        cursor.execute(f"{connection.ops.explain_query_prefix()} {sql}")
        return str(cursor.fetchall())


@pytest.mark.parametrize("sort", ["name", "-email", "source", "-posts"])
def test_a_far_page_in_any_order_needs_no_sorting(admin_client, admin_user, pool, sort, monkeypatch):
    monkeypatch.setattr(listing, "MOST_IDS", 100)
    pool.workspace.memberships.create(user=admin_user, role="viewer")
    with CaptureQueriesContext(connection) as queries:
        response = admin_client.get(f"{pool.get_absolute_url()}people/", {"sort": sort, "page": 20})
    keys = {"name": "name", "-email": "email", "source": "source", "-posts": "post_count"}
    expected = sorted(pool.people.values_list(keys[sort], "pk"), reverse=sort.startswith("-"))[950:1000]
    assert [each.pk for each in response.context["listing"].page] == [pk for _, pk in expected]
    [paging] = [query["sql"] for query in queries if "OFFSET" in query["sql"]]
    if connection.vendor == "postgresql":
        connection.cursor().execute("SET LOCAL enable_sort = off")  # It would rather sort so few.
    plan = plan_of(paging)
    assert "Sort" not in plan
    assert "TEMP B-TREE" not in plan


def test_a_new_pools_authors_are_each_looked_up_in_the_index(pool):
    with CaptureQueriesContext(connection) as queries:
        found = people_by_folded_id(pool, [f"p{n}" for n in range(2000, 7000)])
    assert len(found) == 1000
    plan = plan_of(next(query["sql"] for query in queries if "folded_id" in query["sql"]))
    assert "Index Cond: ((folded_id)" in plan or "(folded_id=?)" in plan


def test_peoples_latest_details_are_found_without_walking_everybodys(pool):
    ids = state_names(pool, times=3)
    with CaptureQueriesContext(connection) as queries:
        person_details.refresh(ids[:100])
    plan = plan_of(queries[0]["sql"])
    assert "recruit_stateddetails_person_id" in plan
    assert "recruit_stateddetails_pkey" not in plan


@pytest.mark.parametrize("large", [10, 10_000])
def test_the_admin_lists_one_pools_people_whatever_its_size(admin_client, pool, large, monkeypatch):
    monkeypatch.setattr(people_admin, "MOST_COUNTED", large)
    pool.workspace.pools.create(name="Films").people.create(author_id="stranger")
    shown = admin_client.get("/admin/recruit/person/", {"pool__id__exact": pool.pk}).context["cl"]
    assert (shown.result_count, shown.result_list[0].author_id) == (3000, "p2999")


if connection.vendor == "postgresql":

    def test_new_posts_authors_are_checked_in_the_index_though_people_were_few(workspace):
        def scans_of_people():
            cursor.execute("SELECT seq_scan FROM pg_stat_xact_user_tables WHERE relname = 'recruit_person'")
            return cursor.fetchone()[0]

        pool, cursor = workspace.pools.create(name="Birds"), connection.cursor()
        empty_the_peoples_tables()
        person, origin = pool.people.create(author_id="ada"), workspace.imports.create(pool=pool)
        analyze()
        before = scans_of_people()
        rows = [PostRow(person.pk, origin.pk, digest, "", "A wren", None) for digest in range(20)]
        assert bulk.insert_likely_new(Post, PostRow._fields, rows) == 20
        connection.check_constraints()
        assert scans_of_people() == before

    def test_a_write_succeeds_though_counting_the_table_fails(
        pool, monkeypatch, django_capture_on_commit_callbacks
    ):
        monkeypatch.setattr(bulk, "_analyze_if_fewer", Mock(side_effect=OperationalError))
        rows = [(pk, "Ada") for pk in pool.people.values_list("pk", flat=True)]
        with django_capture_on_commit_callbacks(execute=True) as callbacks:
            assert bulk.insert(StatedDetails, ["person_id", "name"], rows) == 3000
        assert len(callbacks) == 1

    def test_tables_that_were_last_found_empty_are_counted_as_an_import_fills_them(
        ingest, django_capture_on_commit_callbacks
    ):
        def estimated_rows(model):
            return json.loads(model.objects.explain(format="json"))[0]["Plan"]["Plan Rows"]

        def import_twice(size):
            posts = [post(f"p{n}", f"Wren number {n}", name=f"N{n}") for n in range(size)]
            ingest(posts), ingest(posts)

        empty_the_peoples_tables()
        import_twice(2)
        Person.objects.all().delete()
        Repeat.objects.all().delete()
        analyze()
        with django_capture_on_commit_callbacks(execute=True):
            import_twice(150)
        assert list(map(estimated_rows, IMPORTED)) == [150, 150, 150, 300]
