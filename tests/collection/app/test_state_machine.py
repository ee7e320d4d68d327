from contextlib import suppress
from decimal import Decimal

from django.core.exceptions import PermissionDenied
from django.db import transaction
from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, rule, run_state_machine_as_test

from collection.models import Task
from collection.services.campaigns import attributes
from collection.services.curating import curation, known
from collection.services.paying import payouts
from collection.services.workers import workers
from collection.services.working import answering, comparing, correcting
from muster.errors import MusterError
from tests.collection.campaigning import TEN_CENTS, assert_sound, edit, expire, hire, start, task_of
from tests.conftest import run_jobs

NAMES = st.sampled_from(
    ["Vertigo", "vertigo!", "Vertgo", "Giant", "The Giant", "Ran", "Rocky", "Rocky II", "Up"]
)
VALUES = st.sampled_from("abc")
ANY = st.integers(0, 50)
REFUSALS = (MusterError, PermissionDenied)


def pick(rows, number):
    rows = list(rows.order_by("pk"))
    if not rows:
        raise MusterError("There is none yet.")
    return rows[number % len(rows)]


def test_no_sequence_of_events_breaks_a_quota_the_budget_or_the_ledger(actor):
    class Campaigning(RuleBasedStateMachine):
        @initialize(
            policy=st.sampled_from(["steer", "quota", "none"]),
            openers=st.lists(st.tuples(ANY, NAMES, VALUES), min_size=3, max_size=6),
        )
        def begin(self, policy, openers):
            self.savepoint = transaction.savepoint()
            terms = {"policy": policy, "reward": TEN_CENTS, "budget": Decimal("0.80"), "check_share": 3}
            self.campaign = start(actor, target=dict.fromkeys("abc", 1), size=4, **terms)
            hire(self.campaign, 3)
            for opener in openers:
                self.answer(*opener)

        def teardown(self):
            if hasattr(self, "savepoint"):
                transaction.savepoint_rollback(self.savepoint)

        @rule(who=ANY, name=NAMES, value=VALUES)
        def answer(self, who, name, value):
            with suppress(*REFUSALS):
                worker = pick(self.campaign.workers, who)
                if isinstance(task := task_of(worker), Task) and task.entity:
                    answering.judge(worker, task.pk, right=value == "a")
                elif isinstance(task, Task):
                    answering.answer(worker, task.pk, name, value)

        @rule(which=ANY, name=NAMES, value=VALUES, how=st.sampled_from(["answer", "pass", "expire"]))
        def touch_any_task(self, which, name, value, how):
            with suppress(*REFUSALS):
                task = pick(self.campaign.tasks, which)
                if how == "answer":
                    answering.answer(task.worker, task.pk, name, value)
                elif how == "pass":
                    answering.pass_task(task.worker, task.pk)
                else:
                    expire(task)

        @rule(which=ANY, same=st.booleans())
        def compare(self, which, same):
            with suppress(*REFUSALS):
                pair = pick(self.campaign.reviews.filter(entity__worker__isnull=False), which)
                comparing.compare(pair.entity.worker, pair.entity_id, pair.other_id if same else None)

        @rule(which=ANY, name=st.none() | NAMES)
        def correct(self, which, name):
            with suppress(*REFUSALS):
                curation.correct(actor, pick(self.campaign.entities, which), {"name": name})

        @rule(which=ANY, name=NAMES, value=VALUES)
        def correct_own_slip(self, which, name, value):
            with suppress(*REFUSALS):
                sent = pick(self.campaign.answers, which)
                correcting.correct(sent.worker, sent.task_id, name, value)

        @rule(one=ANY, other=ANY)
        def merge(self, one, other):
            with suppress(*REFUSALS):
                curation.merge(actor, pick(self.campaign.entities, one), pick(self.campaign.entities, other))

        @rule(which=ANY, action=st.sampled_from([curation.unmerge, curation.reject, curation.restore]))
        def curate(self, which, action):
            with suppress(*REFUSALS):
                action(actor, pick(self.campaign.entities, which))

        @rule(which=ANY, value=st.none() | VALUES)
        def overrule(self, which, value):
            with suppress(*REFUSALS):
                curation.overrule(actor, pick(self.campaign.entities, which), value)

        @rule(which=ANY, same=st.booleans())
        def review(self, which, same):
            with suppress(*REFUSALS):
                curation.resolve(actor, pick(self.campaign.reviews, which), same=same)

        @rule(who=ANY, action=st.sampled_from([workers.block, workers.reinstate, workers.revoke]))
        def handle_worker(self, who, action):
            with suppress(*REFUSALS):
                action(actor, pick(self.campaign.workers, who))

        @rule(
            target_=st.dictionaries(VALUES, st.integers(0, 2), min_size=1),
            size=st.integers(1, 8),
            cents=st.integers(10, 150),
        )
        def edit_terms(self, target_, size, cents):
            with suppress(*REFUSALS):
                edit(actor, self.campaign, target=target_, size=size, budget=Decimal(cents) / 100)

        @rule(name=NAMES, value=VALUES, how=st.sampled_from(["know", "give up", "pay"]))
        def manage(self, name, value, how):
            with suppress(*REFUSALS):
                if how == "know":
                    known.load(actor, self.campaign, [(name, "")])
                    run_jobs()
                elif how == "give up":
                    attributes.move_share(actor, self.campaign, value)
                else:
                    payouts.pay_out(actor, self.campaign, "plain")

        @invariant()
        def is_sound(self):
            assert_sound(self.campaign)
            assert not actor.workspace.jobs.filter(state="failed").exists()

    run_state_machine_as_test(Campaigning, settings=settings(max_examples=15, stateful_step_count=25))
