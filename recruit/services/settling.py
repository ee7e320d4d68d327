"""Bringing posts, people and counts into line with the states of a pool's imports.

Every job on a pool starts here, so it never meets what a crash left. Each step can be cut off and repeated.
"""

from collections.abc import Iterable

from django.db.models import Count, Exists, F, OuterRef, QuerySet, Subquery, Sum

from muster.jobs.execution import Run
from recruit.models import Import, Person, Pool, Post, Repeat, Seat
from recruit.models.people import LISTED
from recruit.services import bulk
from recruit.services.bulk import batches, slices, writing


def settle(run: Run, pool: Pool) -> None:
    unsettled = list(pool.imports.filter(settled=False).order_by("-pk"))
    if not unsettled:
        return
    for each in unsettled:
        if each.state == Import.State.DONE:
            for people in slices(sorted(_ids(each.posts.distinct(), "person_id"))):
                counts = _post_counts(people)
                with writing(run, pool.pk):
                    _save_counts(counts)
        else:
            _discard(run, pool, each)
    _drop_people_without_posts(run, pool)
    with writing(run, pool.pk):
        update_totals(pool)
        for each in unsettled:
            pool.imports.filter(pk=each.pk, state=each.state).update(settled=True)
    pool.refresh_from_db()


def update_totals(pool: Pool) -> None:
    totals = pool.people.filter(post_count__gt=0).aggregate(people=Count("pk"), posts=Sum("post_count"))
    Pool.objects.filter(pk=pool.pk).update(person_count=totals["people"], post_count=totals["posts"] or 0)


def _discard(run: Run, pool: Pool, origin: Import) -> None:
    """Remove an import's posts, except those that a later import held too, which pass to that one."""
    for ids in batches(_ids(origin.repeats.all())):
        with writing(run, pool.pk):
            Repeat.objects.filter(pk__in=ids).delete()
    heirs = Repeat.objects.filter(post=OuterRef("pk")).order_by("origin_id").values("origin")
    while posts := _ids(origin.posts.order_by("pk")[:200_000]):
        for ids in batches(posts):
            with writing(run, pool.pk):
                own = origin.posts.filter(pk__range=(ids[0], ids[-1]))
                people = _ids(own.distinct(), "person_id") if origin.state == Import.State.UNDONE else []
                if own.filter(Exists(heirs)).update(origin=Subquery(heirs[:1])):
                    Repeat.objects.filter(post__in=ids, origin=F("post__origin")).delete()
                own.delete()
                _save_counts(_post_counts(people))


def _post_counts(people: Iterable[int]) -> list[tuple[int, int]]:
    count = f"SELECT count(*) FROM {Post._meta.db_table} WHERE person_id = column1"
    sql = f"SELECT column1, ({count}) FROM {{given}}"
    return bulk.select(sql, Person, ["id"], [(pk,) for pk in people])


def _save_counts(counts: list[tuple[int, int]]) -> None:
    """Only opting out can have changed a count since it was taken."""
    sql = f"""
        UPDATE {Person._meta.db_table} SET post_count = column2 FROM {{given}}
        WHERE id = column1 AND NOT opted_out"""
    bulk.execute(sql, Person, ["id", "post_count"], counts)


def _drop_people_without_posts(run: Run, pool: Pool) -> None:
    """Somebody whom another app points at stays, so that they can still be paid, exported and erased."""
    Seat.objects.filter(crowd__pool=pool, person__post_count=0).delete()
    # Indexes answer both counts, whereas finding these people means reading everybody's row.
    if pool.people.count() == pool.people.filter(LISTED).count():
        return
    unknown = pool.people.filter(post_count=0, opted_out=False)
    for relation in Person._meta.related_objects:
        unknown = unknown.filter(**{f"{relation.name}__isnull": True})
    for ids in batches(_ids(unknown)):
        with writing(run, pool.pk):
            unknown.filter(pk__in=ids).only("pk").delete()


def _ids(rows: QuerySet[Post] | QuerySet[Repeat] | QuerySet[Person], field: str = "pk") -> list[int]:
    return list(rows.values_list(field, flat=True))
