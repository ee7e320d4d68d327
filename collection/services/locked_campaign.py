"""A campaign under its lock, which keeps the stored list and its counts in step with the target."""

import secrets
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property, lru_cache

from django.db.models import Count, QuerySet

from collection.models import Campaign, CombinationCounts, Entity
from collection.policies import NAMES_KEPT, KnownNames, make_policy
from collection.services.paying import ledger
from collection.target import Scheme, Target, ValueIds
from muster import locking
from muster.compiled import compiled
from muster.webhooks.services import announce
from muster.workspaces.access import Actor
from muster.workspaces.models import Role


class LockedCampaign:
    def __init__(self, campaign: Campaign) -> None:
        self.campaign = campaign
        self.policy = make_policy(campaign.policy, estimator=campaign.estimator, selector=campaign.selector)

    @property
    def scheme(self) -> Scheme:
        return self.campaign.scheme

    @cached_property
    def target(self) -> Target:
        return self.campaign.target

    @property
    def known_names(self) -> KnownNames:
        campaign, ids = self.campaign, self.scheme.combination_ids

        def most_given(combinations: Sequence[ValueIds]) -> dict[ValueIds, list[tuple[str, int]]]:
            return {
                each: most_given_names(ids[each], campaign.counts_of(ids[each]).names_version)
                for each in combinations
            }

        combinations = self.scheme.combinations
        return KnownNames(
            {combinations[int(pk)]: named for pk, (named, *_) in campaign.counts.items()}, most_given
        )

    def take_place(self, combination_id: int) -> tuple[Entity.State, bool]:
        """Count a new entity. Return the state that it gets, and whether others changed places for it."""
        before = self.target
        self.target = before.with_entity(self.scheme.combinations[combination_id])
        changes = self._changes_since(before)
        has_place = changes[combination_id] > 0
        changes[combination_id] -= has_place
        self._move_entities(changes)

        old = self.campaign.counts_of(combination_id)
        # A name given once cannot displace any of the most given, once there are enough of those.
        version = old.names_version if old.named >= NAMES_KEPT else new_version()
        new = CombinationCounts(old.named + 1, old.found + 1, old.listed + has_place, version)
        self._save_counts({combination_id: new}, changes)
        return Entity.State.COLLECTED if has_place else Entity.State.SPARE, any(changes.values())

    def note_mention(self, combination_id: int) -> None:
        old = self.campaign.counts_of(combination_id)
        self._save_counts({combination_id: old._replace(names_version=new_version())}, {})

    def update_list(self, at_least: Mapping[ValueIds, int] | None = None) -> None:
        """After any change but a new answer, bring places, counts, the state and credits up to date.

        `at_least` is a list that is known to fit the target. It is taken if the solver finds none as long.
        """
        self.campaign.counts = {}
        self._save_counts(self._count_entities(), {})
        before = self.campaign.target
        self.target = before.rechosen()
        if at_least and sum(at_least.values()) > sum(self.target.listed.values()):
            self.target = replace(before, listed=at_least)
        changes = self._changes_since(before)
        self._move_entities(changes)
        self._save_counts({}, changes)
        self.update_state()
        ledger.reverse_held_credit(self.campaign)
        ledger.credit_waiting_answers(self.campaign)

    def update_state(self) -> None:
        campaign, complete = self.campaign, self.target.is_complete
        if complete and campaign.state == Campaign.State.RUNNING:
            campaign.state = Campaign.State.COMPLETE
            payload = {"id": campaign.pk, "title": campaign.title, "size": campaign.size}
            if not campaign.trial_of_id:
                announce(campaign.workspace, "campaign.completed", payload)
        elif not complete and campaign.state == Campaign.State.COMPLETE:
            campaign.state = Campaign.State.CLOSED if campaign.is_past_closing else Campaign.State.RUNNING
        else:
            return
        campaign.save(update_fields=["state"])

    def _changes_since(self, before: Target) -> Counter[int]:
        """The places that each combination has gained or lost."""
        ids, listed = self.scheme.combination_ids, self.target.listed
        changed = listed.items() - before.listed.items()
        return Counter({ids[each]: count - before.listed.get(each, 0) for each, count in changed})

    def _move_entities(self, changes: Mapping[int, int]) -> None:
        """Give gained places to the oldest spares, and take lost ones from the newest entities."""
        for combination_id, change in changes.items():
            if not change:
                continue
            entities = self.campaign.entities.filter(combination=combination_id)
            if change > 0:
                oldest = entities.filter(state=Entity.State.SPARE).order_by("pk")[:change]
                Entity.objects.filter(pk__in=oldest).update(state=Entity.State.COLLECTED)
            else:
                newest = entities.filter(state=Entity.State.COLLECTED).order_by("-pk")[:-change]
                Entity.objects.filter(pk__in=newest).update(state=Entity.State.SPARE)

    def _count_entities(self) -> dict[int, CombinationCounts]:
        standing = self.campaign.entities.filter(state__in=Entity.STANDING, combination__isnull=False)
        rows = standing.values_list("state", "combination").annotate(Count("pk"))
        counts = Counter({(pk, state): count for state, pk, count in rows})
        result = {}
        for pk in sorted({pk for pk, _ in counts}):
            listed = counts[pk, Entity.State.COLLECTED]
            found = listed + counts[pk, Entity.State.SPARE]
            result[pk] = CombinationCounts(
                found + counts[pk, Entity.State.KNOWN], found, listed, new_version()
            )
        return result

    def _save_counts(self, replaced: Mapping[int, CombinationCounts], changes: Mapping[int, int]) -> None:
        campaign = self.campaign
        campaign.counts |= {str(pk): list(counts) for pk, counts in replaced.items()}
        for pk, change in changes.items():
            old = campaign.counts_of(pk)
            campaign.counts[str(pk)] = list(old._replace(listed=old.listed + change))
        campaign.collected = sum(listed for _, _, listed, _ in campaign.counts.values())
        campaign.save(update_fields=["counts", "collected"])


def new_version() -> int:
    """Return a random version, so that one from a transaction that was rolled back never comes again."""
    return secrets.randbits(30)


@lru_cache(maxsize=4096)
def most_given_names(combination_id: int, version: int) -> list[tuple[str, int]]:
    return _most_given_names(combination_id)


@compiled
def _most_given_names(combination_id: int) -> QuerySet[Entity, tuple[str, int]]:
    standing = Entity.objects.filter(combination=combination_id, state__in=Entity.STANDING)
    return standing.order_by("-mentions", "pk").values_list("name", "mentions")[:NAMES_KEPT]


@contextmanager
def lock_campaign(campaign_id: int) -> Iterator[LockedCampaign]:
    with locking.locked(Campaign, campaign_id) as campaign:
        if campaign.state != campaign.current_state:  # Its closing date has passed.
            campaign.state = campaign.current_state
            campaign.save(update_fields=["state"])
            if not campaign.trial_of_id:
                Actor.operator(campaign.workspace, "The closing date").audit("closed the campaign", campaign)
        yield LockedCampaign(campaign)


@contextmanager
def editing(actor: Actor, campaign_id: int) -> Iterator[LockedCampaign]:
    """Lock the campaign for a requester's change, and update its list afterwards."""
    with lock_campaign(campaign_id) as locked:
        actor.require(Role.EDITOR, locked.campaign.workspace_id)
        yield locked
        locked.update_list()
