import json
from types import SimpleNamespace

import pytest

from tests.faults.people import Mailbox
from tests.faults.posts import POSTS, QUERIES, essence
from tests.faults.sites import ON_POSTGRES
from tests.processes import Site, postgres


@pytest.fixture(scope="session")
def database():
    """A PostgreSQL that tests may restart, if the suite runs on PostgreSQL."""
    if ON_POSTGRES:
        with postgres() as server:
            yield server
    else:
        yield None


@pytest.fixture(scope="session")
def undisturbed(tmp_path_factory, database):
    """A site to copy, where plain commands have imported all the posts at once, and the crowds they gave."""
    site = Site(tmp_path_factory.mktemp("undisturbed"), database.url() if database else "")
    (site.folder / "posts.jsonl").write_text("".join(POSTS))
    (site.folder / "queries.txt").write_text("\n".join(QUERIES))
    site.muster("ingest", "posts.jsonl", "--pool", "Undisturbed")
    printed = site.muster("crowd", "--queries", "queries.txt", "--pool", "Undisturbed").stdout
    crowds = essence(map(json.loads, printed.splitlines()))
    assert all(len(crowd) == 10 for crowd in crowds)
    return SimpleNamespace(home=site.home, database_url=site.env["DATABASE_URL"], crowds=crowds)


@pytest.fixture(scope="module")
def mailbox():
    box = Mailbox()
    box.server.start()
    yield box
    box.server.stop()
