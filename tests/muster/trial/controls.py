"""What a test can have a running site do, which spares it starting a process to ask."""

import os
from decimal import Decimal

from django.contrib.auth import login
from django.contrib.auth.models import User
from django.core.files.base import ContentFile
from django.middleware.csrf import get_token
from django.utils import timezone

from collection.models import Answer, Campaign, Message
from collection.services.inviting import invitations
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.services import operator_of
from muster.workspaces.views import BACKEND
from recruit.services.crowds import crowds
from recruit.services.imports import imports
from recruit.services.pools import pools
from tests.collection import campaigning
from tests.recruit.app.community import assert_consistent


def operator():
    return operator_of("default")


def sign_in(request):
    operator()
    login(request, User.objects.create_superuser("operator"), BACKEND)
    return get_token(request)


def start_import(request, pool, posts):
    """The upload page would first wait for its table to be confirmed."""
    return imports.import_uploads(operator(), pool, [ContentFile("".join(posts).encode(), "posts.jsonl")]).pk


def process_id(request):
    return os.getpid()


def add_job(request, queue):
    return enqueue(operator(), "trial.wait", "Wait", {}, queue=queue).pk


def job(request, pk):
    return Job.objects.values().get(pk=pk)


def unfinished(request):
    return list(Job.objects.filter(state__in=Job.UNFINISHED).values())


def is_stuck(request):
    return Job.objects.filter(leased_until__lt=timezone.now()).exists()


def search(request, pool, queries):
    try:
        return [crowds.search(operator(), pools.find(operator(), pool), query) for query in queries]
    except MusterError as error:
        return str(error)


def check_pool(request, pool):
    found = pools.find(operator(), pool)
    assert_consistent(found)
    return {"posts": found.post_count, "folder": str(found.folder)}


def start_campaign(request, workers):
    campaign = campaigning.start(operator(), size=10_000, cap=10_000, reward=Decimal("0.10"))
    return campaign.pk, [worker.path for worker in campaigning.hire(campaign, workers)]


def check_campaign(request, campaign):
    found = Campaign.objects.get(pk=campaign)
    campaigning.assert_sound(found)
    return list(Answer.objects.filter(campaign=found).values_list("name", "credit"))


def invite(request, people):
    crowd = campaigning.crowd_of(operator().workspace, people, email="person-{}@example.org")
    campaign = campaigning.start(operator(), crowd)
    everyone = list(campaign.workers.values_list("pk", flat=True))
    return invitations.send(operator(), campaign, invitations.Mailing(), everyone).pk


def messages(request, batch):
    return dict(Message.objects.filter(batch=batch).values_list("worker__person__email", "state"))
