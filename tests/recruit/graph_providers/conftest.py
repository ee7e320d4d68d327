import pytest

from recruit.graph.providers.google import Google
from recruit.graph.providers.wikidata_live import Wikidata
from tests.muster.loopback import sealed_server


@pytest.fixture
def service(monkeypatch):
    """A server on loopback, which stands in for both services."""
    with sealed_server(monkeypatch) as server:
        for client in (Wikidata, Google):
            monkeypatch.setattr(client, "address", f"{server.url}/{client.__name__}")
        yield server
