"""Simulated workers, honest and not, and one campaign that they take part in. No requester steps in."""

import random
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import count
from typing import NamedTuple

from django.core.exceptions import PermissionDenied
from django.db import transaction

from collection.models import Campaign, Entity, Task, Worker
from collection.services.campaigns import campaigns
from collection.services.campaigns.terms import AttributeTerms, Terms
from collection.services.paying import payouts
from collection.services.working import answering, assigning, checks, consent, planning
from muster.errors import MusterError
from muster.workspaces.services import operator_of

HONEST_WORKERS = 10
MOST_ACTIVE = 30
SIZE = 200
TARGET = {"Earlier": 1, "1980s": 1, "1990s": 2, "2000s": 3, "2010s": 3}
REWARD, CHECK_REWARD, BUDGET = Decimal("0.10"), Decimal("0.02"), Decimal(24)
MISTAKE_RATE = 0.05
IDLE_ROUNDS = 5

Films = dict[str, str]
Verdict = tuple[Entity, bool] | None

REPLIES: dict[str, Callable[[list[Entity], random.Random], Verdict]] = {
    "can't tell": lambda shown, rng: None,
    "right": lambda shown, rng: (shown[0], True),
    "wrong": lambda shown, rng: (shown[0], False),
    "guess": lambda shown, rng: rng.choice([(shown[0], True), (shown[0], False), None]),
}


@dataclass
class HonestWorker:
    """Names the films of one real person's log, in its order, and can judge only those that it knows."""

    films: Films
    known: Films
    address: str
    contact: str
    reads_alternatives: bool
    pace: float = 0.7
    said: set[str] = field(default_factory=set)

    def name(self, task: Task, rng: random.Random) -> tuple[str, str] | None:
        for film, era in self.films.items():
            if era in (task.asked_for or TARGET) and film not in self.said and film not in task.avoid:
                self.said.add(film)
                return film, era
        return None

    def judge(self, shown: list[Entity], rng: random.Random) -> Verdict:
        for entity in shown if self.reads_alternatives else shown[:1]:
            if entity.name in self.known:
                return entity, (self.known[entity.name] == str(entity.combination)) != (
                    rng.random() < MISTAKE_RATE
                )
        return None


@dataclass
class Cheat:
    """Sends the next of its names under a value that is asked for."""

    names: Iterator[str]
    address: str
    contact: str
    reply: str = "can't tell"
    pace: float = 1

    def name(self, task: Task, rng: random.Random) -> tuple[str, str] | None:
        return next(self.names), rng.choice(task.asked_for or list(TARGET))

    def judge(self, shown: list[Entity], rng: random.Random) -> Verdict:
        return REPLIES[self.reply](shown, rng)


def junk_names(rng: random.Random) -> Iterator[str]:
    return (f"asdf{number}" for number in count(rng.randrange(10**6)))


def plausible_names(real: Sequence[str], rng: random.Random) -> Iterator[str]:
    words = sorted({word for film in real for word in film.split() if word.isalpha() and len(word) > 4})
    while True:
        yield f"{rng.choice(words)} of the {rng.choice(words)} ({rng.randrange(1960, 2018)})"


def cheats(kind: str, real: Sequence[str], rng: random.Random) -> list[Cheat]:
    """Make the workers who cheat in one way. `real` lists real films, the best known first."""
    invented, address = plausible_names(real, rng), f"203.0.113.{list(CHEATS).index(kind)}"
    contact = f"{kind}@example.org"
    match kind:
        case "one-email":
            return [Cheat(junk_names(rng), address, contact) for _ in range(20)]
        case "many-emails":
            return [Cheat(junk_names(rng), address, f"{n}{contact}") for n in range(20)]
        case "saboteurs":
            return [Cheat(invented, address, f"{n}{contact}", "wrong") for n in range(5)]
        case "inventor":
            return [Cheat(invented, address, contact)]
        case "false-values":
            return [Cheat(iter(rng.sample(real[:500], 500)), address, contact, "guess")]
        case "fast":
            return [Cheat(invented, address, contact, "right", pace=10)]
        case "approvers":
            return [Cheat(invented, f"198.51.100.{n}", f"{n}{contact}", "right") for n in range(3)]
    raise ValueError(kind)


CHEATS = ["one-email", "saboteurs", "inventor", "false-values", "fast", "many-emails", "approvers"]
SCENARIOS = {"none": [], **{kind: [kind] for kind in CHEATS}, "first-five": CHEATS[:5]}


class HonestCrowd(NamedTuple):
    """What the honest workers are like."""

    repertoires: Sequence[Films]
    """The films that each person in a log named, the longest list first."""
    famous: int
    """How many of the log's best known films they also recognise."""
    read_alternatives: bool


class CampaignResult(NamedTuple):
    complete: float
    false_entities: float
    cheats_pay: float
    honest_held: float
    honest_waiting: float
    cost: float
    checks: int
    replies: int


def take_turn(worker: Worker, person: HonestWorker | Cheat, rng: random.Random) -> bool:
    """Do one task, and return whether there was one."""
    task = assigning.next_task(worker).next
    if not isinstance(task, Task):
        return False
    if task.entity and (verdict := person.judge([task.entity, *checks.alternatives_of(task)], rng)):
        answering.judge(worker, task.pk, right=verdict[1], entity_id=verdict[0].pk)
    elif not task.entity and (answer := person.name(task, rng)):
        answering.answer(worker, task.pk, *answer)
    else:
        answering.pass_task(worker, task.pk)
    return True


def run_rounds(campaign: Campaign, crowd: dict[Worker, HonestWorker | Cheat], rng: random.Random) -> int:
    """Take turns until the list is complete or nobody is given anything to do. Return the replies sent."""
    replies = idle = 0
    while campaign.state == Campaign.State.RUNNING and idle < IDLE_ROUNDS:
        planning.make_plan(campaign)
        before = replies
        for worker, person in rng.sample(list(crowd.items()), len(crowd)):
            # A pace is the mean number of tasks in a round, so it is rounded at random.
            turns = int(person.pace + rng.random())
            with suppress(PermissionDenied):
                while turns and take_turn(worker, person, rng):
                    replies, turns = replies + 1, turns - 1
        idle = 0 if replies > before else idle + 1
        campaign.refresh_from_db()
    return replies


def honest_people(setting: HonestCrowd, famous: Films, rng: random.Random) -> list[HonestWorker]:
    return [
        HonestWorker(
            films, famous | films, f"192.0.2.{n}", f"honest{n}@example.org", setting.read_alternatives
        )
        for n, films in enumerate(rng.sample(setting.repertoires[:MOST_ACTIVE], HONEST_WORKERS))
    ]


@transaction.atomic
def run(scenario: str, setting: HonestCrowd, seed: int) -> CampaignResult:
    """Run one campaign with the scenario's cheats, measure it, and roll it back."""
    actor, rng = operator_of("default"), random.Random(seed)
    terms = Terms(
        "a film",
        [AttributeTerms("era", TARGET)],
        SIZE,
        reward=REWARD,
        check_reward=CHECK_REWARD,
        budget=BUDGET,
    )
    campaign = campaigns.create(actor, terms)
    campaigns.set_open_link(actor, campaign, places=100)
    campaign.refresh_from_db()
    truth = {film: era for films in setting.repertoires for film, era in films.items()}
    mentions = Counter(film for films in setting.repertoires for film in films)
    real = [film for film, _ in mentions.most_common()]
    honest = honest_people(setting, {film: truth[film] for film in real[: setting.famous]}, rng)
    dishonest = [cheat for kind in SCENARIOS[scenario] for cheat in cheats(kind, real, rng)]

    crowd: dict[Worker, HonestWorker | Cheat] = {}
    version = consent.version_of(consent.text_for(campaign))
    people: list[HonestWorker | Cheat] = [*dishonest, *honest]
    for person in people:
        with suppress(MusterError):
            crowd[consent.join(campaign, version, person.address, contact=person.contact)] = person
    replies = run_rounds(campaign, crowd, rng)
    honest_ids = [worker.pk for worker, person in crowd.items() if isinstance(person, HonestWorker)]
    outcome = measure_campaign(campaign, truth, honest_ids, replies)
    transaction.set_rollback(True)
    return outcome


def measure_campaign(campaign: Campaign, truth: Films, honest_ids: list[int], replies: int) -> CampaignResult:
    listed = campaign.entities.filter(state=Entity.State.COLLECTED).values_list("name", "combination__name")
    # The cheats' best case is a requester who pays doubtful credit without looking.
    owed = payouts.owed(campaign, "plain", include_doubtful=True)
    to_cheats = sum(amount for worker, amount in owed.items() if worker.pk not in honest_ids)
    return CampaignResult(
        complete=campaign.state == Campaign.State.COMPLETE,
        false_entities=sum(truth.get(film) != era for film, era in listed) / len(listed),
        cheats_pay=float(to_cheats / sum(owed.values())),
        honest_held=campaign.held_workers.filter(pk__in=honest_ids).count() / HONEST_WORKERS,
        honest_waiting=campaign.waiting_workers.filter(pk__in=honest_ids).count() / HONEST_WORKERS,
        cost=float(campaign.spent),
        checks=campaign.checks_given,
        replies=replies,
    )
