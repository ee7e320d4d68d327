"""Campaigns and workers for tests, and what must hold of any campaign at any moment."""

import hashlib
from collections import Counter
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

from django.utils import timezone

from collection.models import Campaign, Entity, Task, Worker
from collection.services.campaigns import campaigns, trials
from collection.services.campaigns.terms import AttributeTerms, Terms
from collection.services.paying import ledger
from collection.services.workers import listed
from collection.services.working import answering, assigning, consent
from collection.target import Target
from muster.files.contacts import contacts_in_text
from recruit.models import Crowd, Person, Pool, Seat

TEN_CENTS = Decimal("0.10")
WARM_UP = dict.fromkeys(["Vertigo", "Giant", "Shane", "Marty"], "1950s") | dict.fromkeys(
    ["Aliens", "Brazil", "Tron"], "1980s"
)
WARM_UP_TABLE = "name,decade\n" + "".join(f"{name},{value}\n" for name, value in WARM_UP.items())
TYPED_FIELDS = [
    {"name": "Minutes", "kind": "number", "minimum": 1, "maximum": 300},
    {"name": "Seen", "kind": "date", "required": False},
    {"name": "Page", "kind": "link", "required": False},
    {"name": "Colour", "kind": "choice", "choices": ["Full", "Black, white"], "required": False},
]


def start(actor, crowd=None, draft=False, **terms):
    usual = {
        "noun": "a film",
        "attribute": "decade",
        "target": {"1950s": 1, "1980s": 1},
        "size": 4,
        "check_share": 0,
    }
    terms = usual | terms
    one = AttributeTerms(terms.pop("attribute"), terms.pop("target"))
    return campaigns.create(actor, Terms(**{"attributes": [one]} | terms), crowd, draft=draft)


def edit(actor, campaign, attribute=None, target=None, **changes):
    def revise(terms):
        first, *others = terms.attributes
        return replace(
            terms,
            **{
                "attributes": [
                    replace(first, name=attribute or first.name, target=target or first.target),
                    *others,
                ]
            }
            | changes,
        )

    campaigns.edit(actor, campaign, revise)
    campaign.refresh_from_db()


def hire(campaign, count=None, **fields):
    hired = [Worker.objects.create(campaign=campaign, consented=True, **fields) for _ in range(count or 1)]
    return hired if count else hired[0]


def add_listed(actor, campaign, text):
    return listed.add(actor, campaign, contacts_in_text(text)).workers


def crowd_of(workspace, count, **details):
    pool, _ = Pool.objects.get_or_create(workspace=workspace, name="People")
    crowd = Crowd.objects.create(pool=pool, query="cinema")
    for rank in range(pool.people.count(), pool.people.count() + count):
        fields = {name: text.format(rank) for name, text in details.items()}
        person = Person.objects.create(pool=pool, author_id=f"author-{rank}", **fields)
        Seat.objects.create(crowd=crowd, person=person, rank=rank, evidence={"subtopics": ["westerns"]})
    return crowd


def fresh(row):
    return type(row).objects.get(pk=row.pk)


def task_of(worker):
    return assigning.next_task(worker).next


def say(worker, name, value="1950s", task=None, **details):
    return answering.answer(worker, (task or task_of(worker)).pk, name, value, details)


def typed_films(actor, **terms):
    """A paid campaign with an attribute and a field of each kind, and four entities."""
    attributes = [
        AttributeTerms("decade", {"1950s": 1, "1980s": 1}, "number", "Year"),
        AttributeTerms("genre", {"western": 1, "thriller": 1}),
        AttributeTerms("director", kind="open", limit=3),
    ]
    campaign = start(
        actor, attributes=attributes, extra_fields=TYPED_FIELDS, size=20, reward=TEN_CENTS, **terms
    )
    worker = hire(campaign)
    for name, *values in [
        ("Vertigo", "1958", "thriller", "Hitchcock", "128", "2020-01-31", "example.org/vertigo", "Full"),
        ("Shane", "1953", "western", "Stevens", "118", "", "", ""),
        ("Silverado", "1985", "western", "Kasdan", "133", "1999-12-01", "", ""),
        ("Blink", "1989", "thriller", "de Palma", "9.5", "", "", "Black, white"),
    ]:
        typed = dict(zip(["decade", "genre", "director"], values[:3], strict=True))
        say(worker, name, typed, **dict(zip(["Minutes", "Seen", "Page", "Colour"], values[3:], strict=True)))
    return fresh(campaign)


def expire(task):
    Task.objects.filter(pk=task.pk).update(expires_at=timezone.now() - timedelta(seconds=1))


def named(campaign, state=Entity.State.COLLECTED):
    return sorted(campaign.entities.filter(state=state).values_list("name", flat=True))


def entity(campaign, name):
    return campaign.entities.filter(name=name).latest("pk")


def distinct_name(number):
    """Names that no matcher would take for each other."""
    return (
        hashlib.sha1(str(number).encode())
        .hexdigest()[:16]
        .translate(str.maketrans("0123456789", "ghijklmnop"))
    )


def assert_sound(campaign):
    campaign = fresh(campaign)
    entities, scheme = list(campaign.entities.all()), campaign.scheme
    collected, spare = (
        Counter(scheme.combinations[each.combination_id] for each in entities if each.state == state)
        for state in Entity.ACCEPTED
    )
    target = campaign.target
    assert (+Counter(target.listed), +Counter(target.found)) == (collected, collected + spare)
    assert (
        campaign.collected
        == collected.total()
        == sum(Target(target.mix, target.found).rechosen().listed.values())
    )
    for value, quota in ((value.id, value.quota) for each in scheme.balanced for value in each.values):
        assert scheme.keeps_surplus or target.collected[value] <= quota
    assert collected.total() <= campaign.size
    if campaign.state in (Campaign.State.RUNNING, Campaign.State.COMPLETE):
        assert (campaign.state == Campaign.State.COMPLETE) == (collected.total() == campaign.size)
    assert all((each.state == Entity.State.MERGED) == bool(each.merged_into_id) for each in entities)

    entries = list(campaign.ledger.all())
    assert campaign.spent == sum(entry.amount for entry in entries)
    assert campaign.budget is None or campaign.spent + ledger.reserved(campaign) <= campaign.budget
    for worker in campaign.workers.all():
        assert worker.earned == sum(entry.amount for entry in entries if entry.worker_id == worker.pk)
        assert 0 <= worker.paid == sum(payment.amount for payment in worker.payments.all()) <= worker.earned
    by_task = Counter()
    for entry in entries:
        by_task[entry.task_id] += entry.amount
    for task in campaign.tasks.prefetch_related("answers"):
        answers = task.answers.all()
        assert sum(answer.outcome != "mention" for answer in answers) <= 1
        if task.entity_id:
            assert by_task[task.pk] in ((0, task.reward) if task.verdict is None else (task.reward,))
        else:
            assert by_task[task.pk] == sum(answer.credit for answer in answers)
            assert all(0 <= answer.credit <= task.reward for answer in answers)


def trial_worker(actor, campaign):
    worker = trials.begin(actor, campaign)
    consent.agree(worker, consent.version_of(consent.text_for(worker.campaign)))
    return worker
