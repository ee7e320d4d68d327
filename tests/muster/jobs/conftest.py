import pytest

from muster.jobs import execution, services


@pytest.fixture
def add(actor, monkeypatch):
    """Queues a job that calls the function given."""

    def add_job(function=lambda run: None, **fields):
        kind = f"test.{len(execution.handlers)}"
        monkeypatch.setitem(execution.handlers, kind, function)
        return services.enqueue(actor, kind, "Count sheep", {}, **fields)

    return add_job
