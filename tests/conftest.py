import gc
import os
from datetime import timedelta

import pytest
from django.contrib.auth.models import User
from hypothesis import HealthCheck, settings

from benchmarks.common import DATA
from muster.jobs.execution import execute
from muster.jobs.services import runnable
from muster.workspaces.access import actor_for
from muster.workspaces.models import Membership, Role, Workspace
from muster.workspaces.services import default_workspace
from muster.workspaces.views import BACKEND

PASSWORD = "a long enough password"
DATABASE_FIXTURES = {"database", "db", "django_db_setup", "live_server", "transactional_db"}

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=50,
    database=None,
    # Both of these would fail a sound test on a busy machine.
    deadline=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# By default the collector goes through every loaded library again and again.
gc.set_threshold(50_000)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """pytest-django keeps every other test away from the database."""
    for item in items:
        if item.get_closest_marker("django_db") or DATABASE_FIXTURES.intersection(item.fixturenames):
            item.add_marker("database")
        # tests/test_access.py makes every route's queries on each database.
        if "browser" in item.fixturenames:
            item.add_marker("one_database")


def pytest_runtest_setup(item):
    if item.get_closest_marker("realdata") and not DATA.is_dir():
        pytest.skip("MUSTER_DATA names no folder")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if os.environ.get("MUSTER_NO_SKIPS") and reporter and reporter.stats.get("skipped"):
        reporter.write_line("\nTests were skipped, and MUSTER_NO_SKIPS is set.", red=True)
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(scope="session", autouse=True)
def same_results_at_any_speed():
    """On a slow machine, a campaign would keep its forecasts for longer and plan again in mid-test."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("collection.services.working.planning.REUSE_FACTOR", 0)
        patch.setattr("collection.services.working.planning.TIME_POINT", timedelta(hours=1))
        yield


def member(workspace, role):
    email = f"{role}@{workspace.slug}.example"
    user = User.objects.create_user(email, email, PASSWORD)
    Membership.objects.create(workspace=workspace, user=user, role=role)
    return user


@pytest.fixture
def workspace(db):
    return default_workspace()


@pytest.fixture
def owner(workspace):
    return member(workspace, Role.OWNER)


@pytest.fixture
def viewer(workspace):
    return member(workspace, Role.VIEWER)


@pytest.fixture
def outsider(db):
    return member(Workspace.objects.create(name="Elsewhere", slug="elsewhere"), Role.OWNER)


@pytest.fixture
def actor(owner, workspace):
    return actor_for(owner, workspace.slug)


@pytest.fixture
def owner_client(client, owner):
    client.force_login(owner, BACKEND)
    return client


@pytest.fixture
def admin_client(client, admin_user):
    client.force_login(admin_user, BACKEND)
    return client


def run_jobs():
    """Do all the work that is owed, here and now."""
    while job := runnable().first():
        execute(job.pk)
