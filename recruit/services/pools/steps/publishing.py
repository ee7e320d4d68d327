"""Bringing posts, people and counts into line with the states of a pool's imports.

Every job on a pool does this first, which repairs what a crash left. Each step can be cut off and repeated.
"""

from collections.abc import Iterable
from typing import Any

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery, Sum

from muster.jobs.execution import Run
from recruit.models import Import, Person, PersonAttribute, Pool, Post, Repeat, Seat, StatedDetails
from recruit.models.people import LISTED
from recruit.services import bulk
from recruit.services.bulk import paced_slices, slices
from recruit.services.locks import pool_transaction
from recruit.services.pools.steps import person_details
from recruit.services.pools.steps.segments import mark_stale


def reconcile_imports(run: Run, pool: Pool) -> None:
    """Apply the imports that are done, and remove the rows of those that failed or were undone."""
    unsettled = list(pool.imports.filter(settled=False).order_by("-pk"))
    if not unsettled:
        return
    done = [each for each in unsettled if each.state == Import.State.DONE]
    dropped = [each for each in unsettled if each not in done]
    for each in dropped:
        _remove_posts(run, pool, each)
    for each in done:
        _apply_revisions(run, pool, each)
        _count_posts(run, pool, each)
    _drop_people_without_posts(run, pool)
    for each in dropped:
        _remove_details(run, pool, each)
        _remove_attributes(run, pool, each)
    for each in done:
        _apply_details(run, pool, each)
    with pool_transaction(run, pool.pk):
        update_totals(pool)
        for each in unsettled:
            pool.imports.filter(pk=each.pk, state=each.state).update(settled=True)
    pool.refresh_from_db()


def update_totals(pool: Pool) -> None:
    totals = pool.people.filter(post_count__gt=0).aggregate(people=Count("pk"), posts=Sum("post_count"))
    Pool.objects.filter(pk=pool.pk).update(person_count=totals["people"], post_count=totals["posts"] or 0)


def _count_posts(run: Run, pool: Pool, origin: Import) -> None:
    # Indexes list a pool's people, whereas finding an import's means reading all its posts.
    has_other_imports = pool.imports.exclude(pk=origin.pk).exists()
    people = _ids(origin.posts.distinct(), "person_id") if has_other_imports else _ids(pool.people.all())
    for ids in slices(sorted(people)):
        with pool_transaction(run, pool.pk):
            _recount_posts(ids)


def _apply_revisions(run: Run, pool: Pool, origin: Import) -> None:
    """Give stored posts the dates, ids, texts and authors that this import read for them."""
    posts, columns = Post._meta.db_table, ("person_id", "digest", "source_id", "text", "timestamp")
    changes = ", ".join(f"{column} = column{number}" for number, column in enumerate(columns, 2))
    sql = f"""
        UPDATE {posts} SET {changes} FROM {{given}} WHERE id = column1
        AND EXISTS (SELECT 1 FROM {Person._meta.db_table} p WHERE p.id = column2 AND NOT p.opted_out)
        AND NOT EXISTS (
            SELECT 1 FROM {posts} p WHERE p.person_id = column2 AND p.digest = column3 AND p.id <> column1)"""
    for ids in paced_slices(_ids(origin.repeats.filter(revision__isnull=False))):
        with pool_transaction(run, pool.pk):
            repeats = Repeat.objects.filter(pk__in=ids)
            # Of two revisions that would make the same post, one is applied.
            revisions: dict[tuple[int, int], list[Any]] = {
                (each["person_id"], each["digest"]): [pk, *(each[column] for column in columns)]
                for pk, each in repeats.values_list("post", "revision")
                if each
            }
            people = {*_ids(repeats, "post__person"), *(person for person, _ in revisions)}
            bulk.execute(sql, Post, ("id", *columns), list(revisions.values()))
            _recount_posts(people)
            mark_stale(pool.pk, Post.objects.filter(repeats__in=ids))
            repeats.update(revision=None)


def _apply_details(run: Run, pool: Pool, origin: Import) -> None:
    """Give existing people the details that the import stated. New people already have theirs."""
    if not pool.person_count:
        return
    for people in paced_slices(_ids(origin.stated_details.distinct(), "person_id")):
        with pool_transaction(run, pool.pk):
            person_details.refresh(people)


def _remove_details(run: Run, pool: Pool, origin: Import) -> None:
    for people in paced_slices(_ids(origin.stated_details.distinct(), "person_id")):
        with pool_transaction(run, pool.pk):
            stated = origin.stated_details.filter(person__in=people)
            if origin.state == Import.State.UNDONE:
                # A worker with no posts left still has to be paid, under the last details that there were.
                others = StatedDetails.objects.filter(person=OuterRef("person")).exclude(origin=origin)
                stated.filter(~Exists(others), person__post_count=0).update(origin=None)
            stated.delete()
            person_details.refresh(people)


def _remove_attributes(run: Run, pool: Pool, origin: Import) -> None:
    for ids in paced_slices(_ids(origin.attributes.all())):
        with pool_transaction(run, pool.pk):
            PersonAttribute.objects.filter(pk__in=ids).delete()


def _remove_posts(run: Run, pool: Pool, origin: Import) -> None:
    """Remove an import's posts, except those that a later import held too, which pass to that one."""
    for ids in paced_slices(_ids(origin.repeats.all())):
        with pool_transaction(run, pool.pk):
            Repeat.objects.filter(pk__in=ids).delete()
    later_imports = Repeat.objects.filter(post=OuterRef("pk")).order_by("origin_id").values("origin")
    while posts := _ids(origin.posts.order_by("pk")[:200_000]):
        for ids in paced_slices(posts):
            with pool_transaction(run, pool.pk):
                own = origin.posts.filter(pk__range=(ids[0], ids[-1]))
                people = _ids(own.distinct(), "person_id") if origin.state == Import.State.UNDONE else []
                if own.filter(Exists(later_imports)).update(origin=Subquery(later_imports[:1])):
                    Repeat.objects.filter(post__in=ids, origin=F("post__origin")).delete()
                own.delete()
                _recount_posts(people)


def _recount_posts(people: Iterable[int]) -> None:
    count = f"SELECT count(*) FROM {Post._meta.db_table} WHERE person_id = column1"
    sql = f"UPDATE {Person._meta.db_table} SET post_count = ({count}) FROM {{given}} WHERE id = column1"
    bulk.execute(f"{sql} AND NOT opted_out", Person, ["id"], [(pk,) for pk in people])


def _drop_people_without_posts(run: Run, pool: Pool) -> None:
    """Delete them, unless another app refers to them and may still pay, export or erase them."""
    Seat.objects.filter(crowd__pool=pool, person__post_count=0).delete()
    # Indexes answer both counts, whereas finding these people means reading everybody's row.
    if pool.people.count() == pool.people.filter(LISTED).count():
        return
    unreferenced = pool.people.filter(post_count=0, opted_out=False)
    for relation in Person._meta.related_objects:
        if relation.related_model not in (StatedDetails, PersonAttribute):
            unreferenced = unreferenced.filter(**{f"{relation.name}__isnull": True})
    for ids in paced_slices(_ids(unreferenced)):
        with pool_transaction(run, pool.pk):
            unreferenced.filter(pk__in=ids).only("pk", "pool").delete()


def _ids(rows: QuerySet[Any], field: str = "pk") -> list[int]:
    return list(rows.values_list(field, flat=True))
