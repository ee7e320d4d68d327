import shutil

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from recruit.graph.providers.google import Google
from recruit.graph.providers.wikidata_live import Wikidata
from recruit.services.graphs import graphs
from recruit.services.pools.linkers import graph_folder
from tests.conftest import run_jobs
from tests.muster.loopback import sealed_server
from tests.recruit.app.graphs.samples import ITEMS, POSTS, TABLE
from tests.recruit.graph_providers.helpers import wikidata


@pytest.fixture(autouse=True)
def service(monkeypatch, settings):
    """A server on loopback stands in for both services, and nothing else can be reached."""
    settings.MUSTER_ALLOW_PRIVATE_ADDRESSES = True
    with sealed_server(monkeypatch) as server:
        server.respond = wikidata(ITEMS)
        for client in (Wikidata, Google):
            monkeypatch.setattr(client, "address", server.url)
            monkeypatch.setattr(client, "interval", 0)
        yield server
    shutil.rmtree(graph_folder(""), ignore_errors=True)


@pytest.fixture
def pool(ingest):
    return ingest(POSTS, "Ops").pool


@pytest.fixture
def upload(actor):
    def start(content=TABLE, name="Tools", **options):
        return graphs.add_upload(actor, SimpleUploadedFile("tools.csv", content.encode()), name, **options)

    return start


@pytest.fixture
def graph(upload):
    added = upload()
    run_jobs()
    added.refresh_from_db()
    return added
