"""Fetching posts from a network. Each page is saved with its cursor, and an import then takes them in."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from datetime import datetime

from django.conf import settings
from django.db import transaction

from muster.credentials import seal, unseal
from muster.errors import MusterError
from muster.jobs.execution import Run
from muster.jobs.models import Job
from muster.jobs.services import enqueue, retry
from muster.workspaces.access import Actor
from recruit.models import Fetch, FetchedRecord, Import, Pool
from recruit.services.pools import pools
from recruit.services.pools.schedule import FETCH
from recruit.sources import AuthorDetails, PostRecord, Record, Skipped, TableStart
from recruit.sources.live.paging import Cursor, FetchedPage

DEFAULT_POSTS = 5000
MOST_POSTS = 1_000_000


@dataclass(frozen=True)
class FetchRequest:
    """Mastodon takes a server and hashtags. Bluesky takes accounts, or a query and a login."""

    network: str
    server: str = ""
    hashtags: Sequence[str] = ()
    accounts: Sequence[str] = ()
    query: str = ""
    login: str = ""
    max_posts: int = DEFAULT_POSTS


def start(
    actor: Actor, pool: Pool | str, request: FetchRequest, secret: str = "", language: str = ""
) -> Import:
    """Queue a fetch. `secret` is a Mastodon access token or a Bluesky app password."""
    if request.network not in Fetch.Network.values:
        raise MusterError(f"Choose from {', '.join(Fetch.Network.values)}.", field="network")
    if not 1 <= request.max_posts <= MOST_POSTS:
        raise MusterError(f"Fetch from 1 to {MOST_POSTS:,} posts.", field="max_posts")
    with _pages(request, secret, None, lambda seconds: None):
        pass  # Entering has checked the request, without sending anything.
    if language:
        pools.check_linking(language)
    with transaction.atomic():
        pool = pools.destination_pool(actor, pool, language)
        title = f"Fetch posts from {Fetch.Network(request.network).label} into {pool}"
        fetch = Fetch.objects.create(
            pool=pool,
            job=enqueue(actor, FETCH, title, {"pool": pool.pk}, queue=Job.Queue.OUTSIDE),
            network=request.network,
            request=asdict(request),
            sealed_secret=seal(secret) if secret else "",
        )
        actor.audit(f"started a fetch from {fetch.get_network_display()} into the pool", pool)
        return _import_for(fetch)


@transaction.atomic
def resume(actor: Actor, fetch: Fetch) -> Import:
    """Go on from where a fetch stopped."""
    retry(actor, fetch.job)
    return _import_for(fetch)


def run_fetch(run: Run) -> dict[str, int]:
    fetch = Fetch.objects.filter(job=run.job).first()
    if fetch is None:
        raise MusterError("Muster no longer has what this fetch needs to go on. Start a new one.")
    with run.transaction():
        origin = _import_for(fetch)
    request = FetchRequest(**fetch.request)

    def wait(seconds: float) -> None:
        run.update(activity="Waiting for the network’s rate limit to lift")
        run.wait(seconds)

    secret = unseal(fetch.sealed_secret) if fetch.sealed_secret else ""
    posts = 0
    with _pages(request, secret, fetch.cursor, wait) as pages:
        for page in pages:
            posts = page.posts
            with run.transaction():
                FetchedRecord.objects.bulk_create(_to_row(origin, record) for record in page.records)
                Fetch.objects.filter(pk=fetch.pk).update(cursor=page.cursor)
            run.report(page.posts / request.max_posts, f"{page.posts:,} posts fetched")
    return {"posts": posts}


def fetched_records(origin: Import) -> Iterator[Record]:
    last = 0
    while rows := list(origin.fetched.filter(pk__gt=last).order_by("pk")[:2000]):
        yield from map(_from_row, rows)
        last = rows[-1].pk


def _import_for(fetch: Fetch) -> Import:
    """The import that is gathering this fetch's records. A fetch that resumes gets a new one."""
    if origin := fetch.imports.filter(job=fetch.job, state=Import.State.WORKING).first():
        return origin
    Import.objects.filter(job=fetch.job).update(job=None)
    hashtags = " ".join(f"#{tag.lstrip('#')}" for tag in fetch.request["hashtags"])
    return fetch.imports.create(
        workspace=fetch.pool.workspace,
        pool=fetch.pool,
        job=Job.objects.get(pk=fetch.job_id),
        title=f"{fetch.get_network_display()} {hashtags}".strip(),
        request={"network": fetch.network},
    )


@contextmanager
def _pages(
    asked: FetchRequest, secret: str, cursor: Cursor | None, wait: Callable[[float], None]
) -> Iterator[Iterator[FetchedPage]]:
    """Check the request, and give its pages. Nothing is sent until a page is asked for."""
    # `requests` loads slowly, and an import of files does not need it.
    from muster.network import outbound
    from recruit.sources.live import bluesky, mastodon

    private = settings.MUSTER_ALLOW_PRIVATE_ADDRESSES
    with outbound.session(settings.MUSTER_CONTACT, allow_private=private) as http:
        if asked.network == Fetch.Network.MASTODON:
            yield mastodon.fetch(
                http,
                asked.server,
                asked.hashtags,
                max_posts=asked.max_posts,
                wait=wait,
                token=secret,
                cursor=cursor,
            )
        elif bool(asked.login) != bool(secret):
            raise MusterError("To sign in to Bluesky, give both a handle and an app password.", field="login")
        else:
            yield bluesky.fetch(
                http,
                accounts=asked.accounts,
                query=asked.query,
                max_posts=asked.max_posts,
                wait=wait,
                login=bluesky.Login(asked.login, secret) if secret else None,
                server=asked.server,
                cursor=cursor,
            )


def _to_row(origin: Import, record: Record) -> FetchedRecord:
    if isinstance(record, Skipped):
        # The feed's name is an account's, and a report names nobody.
        return FetchedRecord(origin=origin, kind="skipped", fields=["", 0, record.reason, record.detail])
    assert not isinstance(record, TableStart), "A network sends no tables."
    kind = "post" if isinstance(record, PostRecord) else "profile"
    fields = [value.isoformat() if isinstance(value, datetime) else value for value in record]
    return FetchedRecord(origin=origin, kind=kind, author_id=record.author, fields=fields)


def _from_row(row: FetchedRecord) -> Record:
    if row.kind == "post":
        source, author, key, text, date, *unread_date = row.fields
        return PostRecord(source, author, key, text, date and datetime.fromisoformat(date), *unread_date)
    return AuthorDetails(*row.fields) if row.kind == "profile" else Skipped(*row.fields)
