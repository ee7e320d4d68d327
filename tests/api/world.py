"""A made-up workspace with a row of every kind, for tests that go through all the routes."""

import csv
import io
import json
import shutil
import socket
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
from axes.models import AccessAttempt, AccessFailureLog, AccessLog
from django.conf import settings
from django.contrib.auth.models import User
from django.core import signing
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import transaction
from django.test import override_settings
from django.utils import timezone

from collection.models import Entity
from collection.services.campaigns import campaigns, logos, public, references
from collection.services.campaigns.terms import AttributeTerms
from collection.services.curating import curation, known
from collection.services.inviting import invitations, message_texts
from collection.services.paying import payouts
from collection.services.workers import listed, workers
from collection.services.working import consent
from collection.views.recruiting import salt
from muster.api import keys
from muster.files.contacts import Contact
from muster.jobs import services as jobs
from muster.jobs.execution import execute
from muster.webhooks import services as webhooks
from muster.workspaces import links, resets, team
from muster.workspaces.access import actor_for
from muster.workspaces.models import Role, Workspace
from recruit.models import Import
from recruit.services.crowds import crowds
from recruit.services.graphs import graphs, look_ups
from recruit.services.imports import fetching, imports
from recruit.services.people import people
from recruit.services.pools.schedule import FETCH, LOOK_UP
from tests.collection.campaigning import TEN_CENTS, WARM_UP, distinct_name, fresh, hire, say, start, task_of
from tests.collection.pictures import picture
from tests.conftest import PASSWORD, member
from tests.recruit.app.community import POSTS

METRICS_TOKEN = "metrics-token"


@contextmanager
def rolled_back():
    with transaction.atomic():
        yield
        transaction.set_rollback(True)


@contextmanager
def sealed_site(db_blocker):
    """For a module's fixture: a site that keeps nothing, runs no job by itself and can reach no address."""
    attempts = []

    def refuse(*arguments, **options):
        attempts.append(arguments)
        raise OSError("Nothing may be looked up or contacted in this test.")

    public = override_settings(
        MUSTER_URL="http://muster.example", MUSTER_CAN_MAIL=True, MUSTER_METRICS_TOKEN=METRICS_TOKEN
    )
    with db_blocker.unblock(), rolled_back(), public, pytest.MonkeyPatch.context() as patch:
        for name in ("getaddrinfo", "gethostbyname", "gethostbyname_ex", "gethostbyaddr"):
            patch.setattr(socket, name, refuse)
        for name in ("connect", "connect_ex", "sendto"):
            patch.setattr(socket.socket, name, refuse)
        patch.setattr(socket, "getfqdn", lambda: "muster.example")  # For the ids of mail messages.
        yield
    for folder in settings.MUSTER_KEPT_FOLDERS:
        shutil.rmtree(settings.MUSTER_HOME / folder, ignore_errors=True)
    assert not attempts, attempts


def build(slug, text):
    """`text(kind)` is what users typed as a title, a name, a post and so on."""
    world = SimpleNamespace(workspace=Workspace.objects.create(name=text("team"), slug=slug), text=text)
    world.users = {role: member(world.workspace, role) for role in Role.values}
    world.actor = actor_for(world.users[Role.OWNER], slug)
    add_pool(world)
    add_graphs(world)
    add_warm_up(world)
    add_campaign(world)
    add_mixed_campaign(world)
    add_reference_list(world)
    add_unfinished_work(world)
    add_team(world)
    return world


def run_jobs(world):
    """All but those that would call an address."""
    local = world.workspace.jobs.exclude(kind__in=[webhooks.DELIVER, FETCH, LOOK_UP, "send"])
    while job := jobs.runnable().filter(pk__in=local).first():
        execute(job.pk)


def upload(world, name, content):
    origin = imports.import_uploads(world.actor, world.text("pool"), [ContentFile(content.encode(), name)])
    run_jobs(world)
    return fresh(origin)


def add_pool(world):
    text = world.text
    posts = [
        {
            **post,
            "author_id": f"{text('author')} {post['author']}",
            "name": text("name"),
            "handle": text("handle"),
            "profile_url": text("link"),
            "email": f"{post['author']}@people.example",
            "text": f"{text('post')} {post['text']}",
        }
        for post in POSTS
    ]
    world.origin = upload(world, f"{text('file')}.jsonl", "\n".join(map(json.dumps, posts)))
    upload(world, "again.jsonl", "\n".join(map(json.dumps, posts[:18])))
    world.pool = world.origin.pool
    people.opt_out(world.actor, world.pool.people.latest("pk"))
    header = json.dumps({"Who": "ada", "Said": text("cell"), text("header"): "1"})
    world.paused_import = upload(world, "unusual.jsonl", header)
    assert world.paused_import.state == Import.State.WAITING

    world.crowd = crowds.form(world.actor, world.pool, f"{text('query')} bird", size=4)
    world.person = world.crowd.seats.first().person
    world.person.attributes.create(origin=world.person.posts.first().origin, name="lab", value=text("lab"))
    world.pool.imports.update(attribute_names=["lab"])
    world.phrase = world.crowd.explanation["phrases"][-1]["text"]
    world.subtopic = world.crowd.explanation["subtopics"][0]["key"]


def add_graphs(world):
    actor, text = world.actor, world.text
    concept = {"name": text("concept"), "aliases": ["owl"], "types": [text("type")], "gloss": text("gloss")}
    # A rollback does not bring back files, so there is a spare one to delete.
    world.graph, world.spare_graph = (
        graphs.add_upload(actor, ContentFile(json.dumps(concept).encode(), "graph.jsonl"), name)
        for name in (text("graph"), "Spare")
    )
    table = ContentFile(json.dumps({text("header"): "1", **concept}).encode(), "graph.jsonl")
    world.paused_graph = graphs.add_upload(actor, table, "Paused", preview=True)
    run_jobs(world)
    graphs.use(actor, world.pool, world.graph)
    run_jobs(world)
    jobs.cancel(actor, look_ups.turn_on(actor, world.pool, "wikidata", contact="ada@people.example"))
    world.pool.live_graphs.get().look_ups.create(language="en", phrase=text("phrase"), found=False)


def add_warm_up(world):
    world.unpaid_campaign = campaign = start(world.actor, title=world.text("title"))
    known.load(world.actor, campaign, [(world.text("known"), "1950s"), *WARM_UP.items()], qualify=True)
    run_jobs(world)
    world.learner = hire(campaign)


def add_reference_list(world):
    text = world.text
    world.referenced_campaign = campaign = start(world.actor, title=text("title"))
    table = io.StringIO()
    rows = [[text("id"), text("listed"), "1950s", text("cell")], ["2", text("listed"), text("unfit"), ""]]
    csv.writer(table).writerows(
        [["id", "name", "decade", text("heading")], *rows, ["3", "Tron", "1980s", ""]]
    )
    references.attach_table(
        world.actor, campaign, ContentFile(table.getvalue().encode(), "f.csv"), "review", {}
    )
    run_jobs(world)
    say(hire(campaign), text("listed"))
    say(hire(campaign), "Tron")
    world.referenced_entity = campaign.entities.get()


def add_mixed_campaign(world):
    text = world.text
    attributes = [
        AttributeTerms(text("attribute"), {world.value: 1, "1980s": 1}),
        AttributeTerms("length", {"under 90": 1, "90+": 1}, "number", text("field")),
        AttributeTerms("director", kind="open", limit=2),
    ]
    world.mixed_campaign = campaign = start(world.actor, attributes=attributes, title=text("title"))
    world.write_in = text("write-in")
    for number, director in enumerate([world.write_in, "Varda"]):
        say(
            hire(campaign),
            distinct_name(number),
            {text("attribute"): world.value, "length": "80", "director": director},
        )


def add_campaign(world):
    actor, text = world.actor, world.text
    world.value = text("value")
    typed = {kind: text(kind) for kind in ("title", "noun", "attribute", "instructions")}
    typed |= {kind: text(kind) for kind in ("question", "name_label", "extra_consent", "thanks")}
    terms = {"target": {world.value: 1, "1980s": 1}, "keywords": {world.value: text("keywords")}}
    terms |= {"size": 100, "reward": TEN_CENTS, "extra_fields": [{"name": text("field"), "required": False}]}
    campaign = start(actor, world.crowd, **typed, **terms)
    campaigns.set_open_link(actor, campaign, places=100)
    logos.set_logo(actor, campaign, SimpleUploadedFile("logo.png", picture()))
    public.set_public(actor, campaign, is_public=True)
    world.campaign, world.version = fresh(campaign), consent.version_of(consent.text_for(fresh(campaign)))
    world.worker, world.newcomer, *_ = campaign.workers.order_by("pk")
    consent.agree(world.worker, world.version)

    def name(worker, answer, value=world.value):
        say(worker, answer, value, **{text("field"): text("detail")})
        return campaign.entities.latest("pk")

    world.entity = name(world.worker, text("answer"))
    world.payout = payouts.pay_out(actor, campaign, "plain")
    world.checker, world.blocked = hire(campaign, 2)
    world.other_entity, world.spelling, world.rejected, *_ = (
        name(world.checker, distinct_name(number)) for number in range(10)
    )
    name(world.checker, text("answer"), "1980s")
    world.review = campaign.reviews.get()
    curation.merge(actor, world.spelling, world.entity)
    curation.reject(actor, world.rejected)
    workers.block(actor, world.blocked)
    world.corrector = hire(campaign)
    world.slip = name(world.corrector, distinct_name("slip")).answers.get().task
    world.held = hire(campaign)
    name(world.held, distinct_name("held"))
    campaign.workers.filter(pk=world.held.pk).update(state="paused")
    assert fresh(world.entity).state == Entity.State.COLLECTED

    world.baker = world.pool.people.filter(posts__text__contains="bread", workers=None).first()
    world.proposal = signing.dumps([world.pool.pk, [[world.baker.pk, text("reason")]]], salt=salt(campaign))
    world.task = task_of(world.worker)
    campaign.tasks.filter(worker=world.checker, state="open").update(entity=world.entity)
    world.check = task_of(world.checker)


def add_unfinished_work(world):
    actor = world.actor
    contact = Contact(1, world.text("name"), "listed@club.example")
    [world.listed] = listed.add(actor, world.campaign, [contact]).workers
    message_texts.save_wording(
        actor, world.campaign, message_texts.Wording("Hello {name}", world.text("note"))
    )
    draft = invitations.Mailing(note=world.text("note"))
    invitations.send(actor, world.campaign, draft, [world.worker.pk])
    asked = fetching.FetchRequest("mastodon", "social.example", ["birds"])
    world.stopped_import = fetching.start(actor, world.pool, asked)
    jobs.cancel(actor, world.stopped_import.job)
    world.stopped_import.fetched.create(kind="skipped", fields=[])
    world.job, world.cancelled_job = (jobs.enqueue(actor, "any", world.text("job"), {}) for _ in range(2))
    jobs.cancel(actor, world.cancelled_job)


def add_team(world):
    actor, workspace = world.actor, world.workspace
    operator = User.objects.create_superuser(f"operator@{workspace.slug}.example", password=PASSWORD)
    # A second owner lets the first one leave.
    colleague = User.objects.create_user(f"colleague@{workspace.slug}.example", password=PASSWORD)
    world.member = workspace.memberships.create(user=colleague, role=Role.OWNER)
    world.keys = {role: keys.create(actor, f"{world.text('key')} {role}", role)[1] for role in Role.values}
    world.users["operator"] = operator
    world.key, world.keys["operator"] = keys.create(
        actor_for(operator, workspace.slug), "Operator's", Role.OWNER
    )
    world.webhook, _ = webhooks.create(actor, "https://receiver.example/in", ["job.ended"])
    world.delivery = webhooks.ping(actor, world.webhook)

    world.invitation_token = team.invite(actor, "new@people.example", Role.VIEWER).link.split("/")[-2]
    world.invitation = team.invitations_of(actor).get()
    world.sign_in_token = links.issue("sign-in", workspace, user=colleague).split("/")[-2]
    world.reset_user, world.reset_token = resets.reset_link(colleague.username).split("/")[-3:-1]
    tried = {"username": world.text("account"), "user_agent": world.text("browser")}
    AccessAttempt.objects.create(**tried, failures_since_start=1)
    AccessLog.objects.create(**tried, logout_time=timezone.now())
    AccessFailureLog.objects.create(**tried)
