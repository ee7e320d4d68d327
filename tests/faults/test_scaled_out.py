"""gunicorn, Celery and Redis under faults. The tests share one site, and each leaves it running."""

import os
import re
import signal

import psycopg
import pytest

from muster.monitoring.outages import DATABASE, DISK
from tests.faults.people import Workers
from tests.faults.posts import LATER_POSTS, POSTS
from tests.faults.sites import ON_POSTGRES, TrialSite, full_disk, timed
from tests.processes import Site, redis, wait_for

pytestmark = pytest.mark.processes


@pytest.fixture(scope="module")
def broker():
    with redis() as server:
        yield server


@pytest.fixture(scope="module")
def site(tmp_path_factory, database, broker, mailbox):
    """Its processes start together, on an empty database."""
    settings = {"EMAIL_URL": mailbox.url, "MUSTER_METRICS_TOKEN": "scraper", "MUSTER_LOG_LEVEL": "INFO"}
    database_url = database.url() if database else ""
    with TrialSite(tmp_path_factory.mktemp("scaled"), database_url, broker.url, **settings) as site:
        site.short, site.long = site.worker("short"), [site.worker("long"), site.worker("long")]
        site.beat()
        site.server = site.gunicorn("--preload", "--access-logfile", "-")
        site.sign_in()
        yield site


def worker_with(site, pid):
    (worker,) = (worker for worker in site.long if pid in worker.family())
    return worker


def test_logs_hide_tokens_and_any_process_reports_all_requests(site):
    site.assert_logs_hide_tokens(site.server)
    for _ in range(30):
        site.get("/api/workspace")
    scraped = site.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    assert re.search(r'muster_request_seconds_count\{method="GET",status="401",.*\} 30\.0', scraped)
    wait_for(lambda: all('"level": "INFO"' in worker.output for worker in (site.short, *site.long)))


def test_an_import_fans_out_and_holds_up_no_short_job(site, undisturbed):
    first = site.gate("indexing")
    site.start_import("Shared", POSTS)
    one = worker_with(site, first.reached())
    second = site.gate("indexing")
    assert worker_with(site, second.reached()) is not one
    site.finished(site.ask("add_job", queue="short"))
    assert "no posts yet" in site.crowds("Shared")
    first.open()
    second.open()
    site.assert_whole("Shared", undisturbed.crowds)


def test_killed_while_importing_indexing_inviting_and_answering(site, mailbox, undisturbed):
    pool = site.new_pool()
    before = site.crowds(pool)
    with Workers(site) as workers:
        importing, indexing = site.gate("importing"), site.gate("indexing")
        site.start_import(pool, LATER_POSTS)
        reader, indexer = importing.reached(), indexing.reached()
        mailbox.interrupt_invitations(site)
        assert site.crowds(pool) == before

        # Whole workers, as when a machine is lost, and single children, as when memory runs out.
        lost = [worker_with(site, reader), site.short]
        with timed("Celery and gunicorn killed: until all work is done"):
            for worker in lost:
                worker.kill()
            os.kill(indexer, signal.SIGKILL)
            for gate in ("answering", "answered"):
                os.kill(site.gate(gate).reached(), signal.SIGKILL)
            workers.go_on()
            assert site.crowds(pool) == before
            for worker in lost:
                worker.start()
            site.finish_work()
    assert workers.repeated, "The answer that was saved and not acknowledged should have been sent again"
    mailbox.assert_each_got_one(site)
    site.assert_whole(pool, undisturbed.crowds)


def test_outside_jobs_need_no_celery_worker_of_their_own_and_block_no_queue(site):
    waiting = site.gate("waiting")
    site.ask("add_job", queue="outside")
    waiting.reached()
    for queue in ("short", "long", "outside"):
        site.finished(site.ask("add_job", queue=queue))
    waiting.open()
    site.finish_work()


def test_an_upload_to_a_full_disk_is_refused_with_the_cause(site):
    with full_disk(site.server):
        refused = site.upload("Refused", POSTS * 200)
    assert (refused.status_code, DISK in refused.text) == (503, True)


def test_queued_jobs_finish_after_redis_is_emptied(site, broker, undisturbed):
    gates = []
    for _ in site.long:
        gates.append(site.gate("waiting"))
        site.ask("add_job", queue="long")
        gates[-1].reached()
    site.start_import("Forgotten", POSTS)
    with broker.client() as client:
        wait_for(lambda: client.llen("long"))
        client.flushall()
    with timed("Redis emptied: until all work is done"):
        for gate in gates:
            gate.open()
        site.finish_work()
    site.assert_whole("Forgotten", undisturbed.crowds)


def test_answers_and_jobs_survive_a_frozen_and_then_dead_redis(site, broker, undisturbed):
    with Workers(site) as workers:
        broker.send(signal.SIGSTOP)
        site.start_import("Delayed", POSTS)
        assert "The broker is out of reach" in site.server.output, "The request should have given up on it"
        workers.go_on()
        broker.kill()
        short = site.ask("add_job", queue="short")
        workers.go_on()
        assert site.get("/readyz").ok
        with timed("Redis down: from starting it to all work's being done"):
            broker.start()
            site.finished(short)
            site.finish_work()
    assert (workers.outages, workers.hang_ups) == ([], 0)
    site.assert_whole("Delayed", undisturbed.crowds)


if ON_POSTGRES:  # SQLite has no server to restart.

    def test_a_database_that_belongs_to_another_user_is_explained_in_one_line(tmp_path, database):
        with psycopg.connect(url := database.url(), autocommit=True) as connection:
            connection.execute("CREATE USER guest; REVOKE CREATE ON SCHEMA public FROM PUBLIC")
        refusal = Site(tmp_path, url.replace("muster@", "guest@")).muster("migrate", check=False)
        assert (refusal.returncode, refusal.stderr.count("\n")) == (1, 1)
        assert "permission denied for schema public. The database should belong to" in refusal.stderr

    def test_postgresql_crashes_during_an_import_and_an_answer(site, database, undisturbed):
        with Workers(site) as workers:
            importing = site.gate("importing")
            site.start_import("Interrupted", POSTS)
            importing.reached()
            answering = site.gate("answering")
            answering.reached()
            database.stop(signal.SIGQUIT)
            importing.open()
            answering.open()
            wait_for(lambda: workers.check() or len(workers.outages) >= 4)
            assert all(DATABASE in page for page in workers.outages)
            assert (site.get("/healthz").status_code, site.get("/readyz").status_code) == (200, 503)
            refused = site.get("/api/workspace", headers={"Authorization": "Bearer any"})
            assert (refused.status_code, DATABASE in refused.json()["detail"]) == (503, True)
            with timed("PostgreSQL crashed: from starting it to all work's being done"):
                with timed("PostgreSQL crashed: from starting it to answers"):
                    database.start()
                    workers.go_on()
                site.finish_work()
        assert workers.hang_ups == 0
        site.assert_whole("Interrupted", undisturbed.crowds)
