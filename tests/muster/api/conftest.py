import pytest
from django.test import Client

from muster.api import keys


@pytest.fixture
def api_as(actor):
    """Makes a client with a key of some role. Its `send` takes a method, a path and a JSON body."""

    def connect(role, maker=actor, name=""):
        client = Client(headers={"Authorization": f"Bearer {keys.create(maker, name or role, role)[1]}"})
        client.send = lambda method, path, body=None: getattr(client, method)(
            f"/api{path}", body, content_type="application/json"
        )
        return client

    return connect


@pytest.fixture
def api(api_as):
    return api_as("owner")
