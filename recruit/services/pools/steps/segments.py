"""Building index segments, each in a child job of its own, so that any free process can take one.

Post ids only rise and a pool's imports take turns, so a segment is simply the pool's posts in a range of ids.
"""

import secrets
from collections.abc import Iterable
from functools import partial
from typing import Any, NotRequired, TypedDict

from django.db.models import Exists, Max, Min, OuterRef, Q, QuerySet

from muster.jobs import execution
from muster.jobs.execution import Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue, stop
from recruit import index
from recruit.models import Import, Pool, Post, Repeat
from recruit.services.bulk import less_garbage_collection
from recruit.services.pools.linkers import Linking, linker_for
from recruit.services.pools.schedule import SEGMENT

# Bounds the memory that one segment takes to build, where posts are long.
SEGMENT_CHARACTERS = 25_000_000


class SegmentEntry(TypedDict):
    name: str
    first: int
    last: int
    posts: int
    characters: int
    stale: NotRequired[bool]  # Some of its posts or people have been revised since it was built.


class SegmentBuilder:
    """Starts a child job for each segment that a job needs, and collects the results."""

    def __init__(self, run: Run, pool: Pool, linking: Linking, without: Import | None = None) -> None:
        self._run = run
        self._shared = {"pool": pool.pk, "linking": linking, "without": without.pk if without else None}
        self._jobs: list[Job] = []
        for orphan in run.job.children.filter(state__in=Job.UNFINISHED):
            stop(orphan)

    def start(self, first: int, last: int) -> None:
        arguments = {**self._shared, "first": first, "last": last}
        job = enqueue(self._run.actor, SEGMENT, "Index posts", arguments, parent=self._run.job, visible=False)
        self._jobs.append(job)

    def finish(self, kept: Iterable[SegmentEntry] = (), progress: float = 0) -> list[SegmentEntry]:
        """Wait for the new segments, helping to build them, and return them in order among the kept ones."""

        def watch(fraction: float, activity: str) -> None:
            self._run.report(progress + (1 - progress) * fraction, "Linking posts to concepts")

        jobs = execution.run_to_completion(self._jobs, watch)
        built = [job.result["segment"] for job in jobs if job.result]
        return sorted([*kept, *built], key=lambda segment: segment["first"])


@less_garbage_collection()
def build(run: Run) -> dict[str, Any]:
    """Write the segment for a range of post ids. `without` names an import that is being undone."""
    arguments = run.job.arguments
    first, last = arguments["first"], arguments["last"]
    pool = Pool.objects.filter(pk=arguments["pool"]).first()
    # Naming the imports, not the pool, keeps the database from walking every person's posts.
    imports = list(Import.objects.filter(pool=arguments["pool"]).values_list("pk", flat=True))
    rows = Post.objects.filter(pk__range=(first, last), origin__in=imports)
    if arguments["without"]:
        is_in_later_import = Exists(Repeat.objects.filter(post=OuterRef("pk")))
        rows = rows.filter(~Q(origin=arguments["without"]) | is_in_later_import)
    fields = "pk", "person_id", "person__source", "person__author_id", "text", "timestamp"
    posts = list(map(index.IndexedPost._make, rows.values_list(*fields).iterator(5000)))
    if pool is None or not posts:
        return {}
    run.update()
    name, characters = secrets.token_hex(8), sum(len(post.text) for post in posts)
    serving = pool.manifest.get("segments", [])
    earlier = [pool.folder / old["name"] for old in serving if overlaps(old, first, last)]
    report = partial(run.report, activity="Embedding posts")
    index.write_segment(pool.folder / name, posts, linker_for(arguments["linking"]), earlier, report)
    segment = SegmentEntry(name=name, first=first, last=last, posts=len(posts), characters=characters)
    return {"segment": segment}


def overlaps(segment: SegmentEntry, first: int, last: int) -> bool:
    return segment["first"] <= last and first <= segment["last"]


def mark_stale(pool_id: int, posts: QuerySet[Post]) -> None:
    """Have upkeep build the segments with these posts again. Lock the pool first."""
    ids = posts.aggregate(first=Min("pk", default=0), last=Max("pk", default=0))
    manifest = Pool.objects.get(pk=pool_id).manifest
    for segment in manifest.get("segments", []):
        if overlaps(segment, ids["first"], ids["last"]):
            segment["stale"] = True
    Pool.objects.filter(pk=pool_id).update(manifest=manifest)


def mergeable_groups(segments: Iterable[SegmentEntry]) -> list[list[SegmentEntry]]:
    """Group neighbouring segments, as many as would fit in one segment."""
    groups: list[list[SegmentEntry]] = []
    posts = characters = 0
    for segment in segments:
        posts, characters = posts + segment["posts"], characters + segment["characters"]
        if not groups or posts > index.SEGMENT_POSTS or characters > SEGMENT_CHARACTERS:
            groups.append([])
            posts, characters = segment["posts"], segment["characters"]
        groups[-1].append(segment)
    return groups
