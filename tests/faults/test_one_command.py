"""`muster serve` under faults. The tests share one site, which the last one stops."""

import os
import re
import shutil
import signal
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from unittest.mock import ANY

import pytest
import requests

from muster.monitoring.outages import DISK
from tests.faults.people import Workers
from tests.faults.posts import LATER_POSTS, POSTS
from tests.faults.sites import ON_POSTGRES, TrialSite, full_disk, timed
from tests.processes import is_alive, wait_for

pytestmark = pytest.mark.processes


@pytest.fixture(scope="module")
def site(tmp_path_factory, database, undisturbed, mailbox):
    database_url = database.url(copy_of=undisturbed.database_url) if database else ""
    settings = {"EMAIL_URL": mailbox.url, "MUSTER_METRICS_TOKEN": "scraper"}
    with TrialSite(tmp_path_factory.mktemp("one"), database_url, **settings) as site:
        shutil.copytree(undisturbed.home, site.home, symlinks=True)
        site.server = site.serve()
        site.first_link = site.get(re.search(r"/link/\S+", site.server.output)[0])
        site.sign_in()  # This makes an operator, which ends the link.
        yield site


@pytest.mark.one_database
def test_the_first_link_works_and_logs_hide_tokens(site):
    assert site.first_link.ok
    site.assert_logs_hide_tokens(site.server)


def test_no_answer_fails_during_an_import(site, undisturbed):
    with Workers(site, count=4, pause=0.05) as workers:
        pool = site.new_pool(POSTS)
    assert (workers.outages, workers.hang_ups) == ([], 0)
    site.assert_whole(pool, undisturbed.crowds)


def test_killed_while_importing_indexing_inviting_and_answering(site, mailbox, undisturbed):
    pool = site.new_pool()
    before = site.crowds(pool)
    assert before != undisturbed.crowds

    with Workers(site) as workers:
        importing = site.gate("importing")
        site.start_import(pool, LATER_POSTS)
        importing.reached()
        assert site.crowds(pool) == before
        site.gate("answered").reached()
        site.server.kill()

        importing = site.gate("importing")
        with timed("serve killed: from starting it to the import's resuming"):
            site.server.start()
            assert site.crowds(pool) == before
            importing.reached()
        # A segment left from the first attempt must not be the one that is stopped.
        wait_for(lambda: len(site.ask("unfinished")) == 1)
        indexing = site.gate("indexing")
        importing.open()
        indexing.reached()
        workers.go_on()
        assert workers.repeated, "The answer that was saved and not acknowledged should have been sent again"
        mailbox.interrupt_invitations(site)
        assert site.crowds(pool) == before
        site.gate("answering").reached()
        site.server.kill()

        with timed("serve killed: from starting it to all work's being done"):
            with timed("serve killed: from starting it to answers"):
                site.server.start()
                workers.go_on()
            # Each crowd is a search of its own, and the import may be published between any two of them.
            possible = [before[:old] + undisturbed.crowds[old:] for old in range(len(before) + 1)]
            assert site.crowds(pool) in possible
            site.finish_work()
    mailbox.assert_each_got_one(site)
    site.assert_whole(pool, undisturbed.crowds)


def test_a_full_disk_loses_nothing_and_is_named(site, undisturbed):
    pool = site.new_pool()
    before = site.crowds(pool)
    with Workers(site) as workers:
        importing = site.gate("importing")
        site.start_import(pool, LATER_POSTS)
        importing.reached()
        with full_disk(site.server):
            importing.open()
            # The server keeps a small upload in memory, and a large one in a file.
            for posts in (POSTS, POSTS * 40):
                refused = site.upload("Refused", posts)
                assert (refused.status_code, DISK in refused.content.decode()) == (503, True)
            assert site.get("/readyz").json() == {"database": True, "storage": False, "jobs": ANY}
            if ON_POSTGRES:
                wait_for(lambda: any(DISK in job["activity"] for job in site.ask("unfinished")))
            else:
                wait_for(lambda: workers.outages and site.ask("is_stuck"))
                assert all(DISK in page for page in workers.outages)
                job = site.ask("unfinished")[0]
                page = site.get(f"/w/default/jobs/{job['id']}/", cookies=site.session.cookies)
                assert DISK in page.text
            assert site.crowds(pool) == before
        with timed("full disk: from there being room to all work's being done"):
            workers.go_on()
            site.finish_work()
    site.assert_whole(pool, undisturbed.crowds)
    assert "There is no pool" in site.crowds("Refused")
    assert not list((site.home / "uploads").iterdir())


def cut_short(segment):
    os.truncate(segment / "arrays", 100)


def overwritten(segment):
    with (segment / "arrays").open("r+b") as file:
        file.seek(file.seek(0, os.SEEK_END) // 2)
        file.write(b"\x01" * 512)


def header_altered(segment):
    header = segment / "header.json"
    header.write_text(header.read_text().replace("<i4", "<i2"))


@pytest.fixture(scope="module")
def whole_pool(site):
    return site.new_pool(POSTS)


@pytest.mark.parametrize("damage", [cut_short, overwritten, header_altered, shutil.rmtree])
@pytest.mark.one_database
def test_a_damaged_index_is_never_served_and_is_rebuilt(site, whole_pool, undisturbed, damage):
    assert site.crowds(whole_pool) == undisturbed.crowds  # The server now has the files mapped.
    damage(min(Path(site.ask("check_pool", pool=whole_pool)["folder"]).iterdir()))
    with timed("damaged index: from the first search to the rebuilt index"):
        assert "rebuilding" in site.crowds(whole_pool)
        site.assert_whole(whole_pool, undisturbed.crowds)


@pytest.mark.one_database
def test_answers_go_on_while_the_process_of_the_pages_is_stuck(site):
    with Workers(site) as workers:
        os.kill(pages := site.ask("process_id"), signal.SIGSTOP)
        try:
            workers.go_on()
            assert site.get("/healthz").ok
        finally:
            os.kill(pages, signal.SIGCONT)
    assert workers.hang_ups == 0


@pytest.mark.one_database
def test_one_connection_can_carry_both_kinds_of_request(site):
    with requests.Session() as session:
        session.trust_env = False
        paths = ["/healthz", "/readyz", "/answer/unknown/", "/healthz", "/readyz"]
        assert [session.get(site.url + path).status_code for path in paths] == [200, 200, 404, 200, 200]
    scraped = site.get("/metrics", headers={"Authorization": "Bearer scraper"}).text
    assert 'status="404",view="worker:page"' in scraped, "Either process reports the other's requests"


@pytest.mark.one_database
def test_the_site_comes_back_after_an_index_is_cut_short_during_a_search(site, whole_pool, undisturbed):
    folder = Path(site.ask("check_pool", pool=whole_pool)["folder"])
    searching = site.gate("searching")
    with Workers(site) as workers, ThreadPoolExecutor() as threads:
        search = threads.submit(site.crowds, whole_pool)
        searching.reached()
        for segment in folder.iterdir():
            cut_short(segment)
        searching.open()
        assert isinstance(search.exception(), requests.ConnectionError)
        with timed("index cut short during a search: until the next page"):
            assert "rebuilding" in site.crowds(whole_pool)
    assert workers.hang_ups == 0
    assert f"ended with status -{signal.SIGBUS:d}" in site.server.output
    site.assert_whole(whole_pool, undisturbed.crowds)


@pytest.mark.one_database
def test_a_job_outlives_its_process_and_no_process_outlives_the_server(site):
    waiting = site.gate("waiting")
    held = site.ask("add_job", queue="long")
    first = waiting.reached()
    site.finished(site.ask("add_job", queue="short"))
    waiting = site.gate("waiting")
    with timed("one process killed: until its job resumes"):
        os.kill(first, signal.SIGKILL)
        waiting.reached()
    assert site.ask("job", pk=held)["crashes"] >= 1

    family = site.server.family()
    site.server.stop(signal.SIGKILL)
    wait_for(lambda: not any(map(is_alive, family)))
