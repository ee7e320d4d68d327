import shutil
from pathlib import Path

import pytest
from django.apps import apps
from django.contrib.auth.models import User

from collection.services.paying import payouts
from muster.errors import MusterError
from muster.jobs.execution import execute
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces import deleting, demo
from muster.workspaces.access import Actor
from muster.workspaces.models import Workspace
from muster.workspaces.services import default_workspace
from muster.workspaces.views import BACKEND
from tests.api.world import build, sealed_site
from tests.collection.campaigning import TEN_CENTS, hire, say, start, task_of
from tests.conftest import run_jobs


def all_rows():
    models = [model for model in apps.get_models(include_auto_created=True) if model is not User]
    return {model: set(model._base_manager.values_list("pk", flat=True)) for model in models}


def all_files(settings):
    folders = [Path(settings.MUSTER_HOME, folder) for folder in settings.MUSTER_KEPT_FOLDERS]
    return {path for folder in folders for path in folder.rglob("*") if path.is_file()}


@pytest.mark.django_db
def test_every_row_and_file_goes_and_other_workspaces_keep_theirs(django_db_blocker, settings, monkeypatch):
    monkeypatch.setattr(deleting, "ROWS_A_BATCH", 20)
    # Earlier tests leave files under ids that this one's rows will be given again.
    for folder in settings.MUSTER_KEPT_FOLDERS:
        shutil.rmtree(settings.MUSTER_HOME / folder, ignore_errors=True)
    with sealed_site(django_db_blocker):
        build("theirs", lambda kind: f"another {kind}")
        rows, files = all_rows(), all_files(settings)
        ours = build("ours", lambda kind: f"some {kind}")
        assert all_files(settings) > files
        deleting.delete(ours.actor, ours.workspace, even_if_owing=True)
        Job.objects.filter(workspace=ours.workspace, state="running").update(state="cancelled")
        execute(Job.objects.get(kind=deleting.PURGE).pk)
        own = ("workspaces", "jobs", "api", "webhooks", "recruit", "collection")
        left = {model for model, ids in all_rows().items() if ids != rows[model]}
        assert not {model for model in left if model._meta.app_label in own}
        assert all_files(settings) == files


def test_a_deleted_workspace_closes_at_once_and_frees_its_slug(owner_client, admin_user, actor):
    worker = hire(start(actor))
    task = task_of(worker)
    assert "The name is" in owner_client.post("/w/default/delete/", {"name": "Mine"}).text
    owner_client.post("/w/default/delete/", {"name": "My workspace"})
    slug = Workspace.objects.get().slug
    for user in (actor.membership.user, admin_user):
        owner_client.force_login(user, BACKEND)
        assert {owner_client.get(f"/w/{each}/").status_code for each in ("default", slug)} == {404}
    with pytest.raises(MusterError, match="closed"):
        say(worker, "Vertigo", task=task)
    assert default_workspace() != actor.workspace
    run_jobs()
    assert owner_client.get(worker.path).status_code == 404


def test_the_rows_stay_until_running_jobs_have_stopped(actor):
    running = enqueue(actor, "any", "Importing", {}, state=Job.State.RUNNING)
    deleting.delete(actor, actor.workspace)
    run_jobs()
    assert Job.objects.get(pk=running.pk).cancelling


def test_workers_who_are_owed_money_are_paid_first(actor):
    campaign = start(actor, reward=TEN_CENTS)
    say(hire(campaign), "Vertigo")
    with pytest.raises(MusterError, match="still owed"):
        deleting.delete(actor, actor.workspace)
    assert actor.workspace.memberships.exists()
    payouts.pay_out(actor, campaign, "plain")
    deleting.delete(actor, actor.workspace)
    run_jobs()
    assert not Workspace.objects.exists()


def test_the_demo_goes_with_its_account_whatever_it_owes(client, db):
    member = demo.set_up()
    say(hire(start(Actor.operator(member.workspace), reward=TEN_CENTS)), "Vertigo")
    client.force_login(member.user, BACKEND)
    assert "Demo is deleted" in client.post("/w/_demo/delete/", {"name": "Demo"}, follow=True).text
    run_jobs()
    assert (Workspace.objects.count(), User.objects.count()) == (0, 0)
