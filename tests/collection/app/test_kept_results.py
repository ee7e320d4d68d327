from itertools import count
from types import SimpleNamespace

import pytest

from collection.services.campaigns import monitoring
from collection.services.working import planning
from tests.collection.campaigning import start


@pytest.mark.parametrize(("seconds", "results"), [(0, [0, 1]), (100, [0, 0])])
def test_only_a_result_that_was_slow_to_work_out_is_kept(actor, monkeypatch, seconds, results):
    monkeypatch.setattr(planning, "REUSE_FACTOR", 20)
    monkeypatch.setattr(monitoring, "time", SimpleNamespace(thread_time=count(0, seconds).__next__))
    campaign, work_out = start(actor), count().__next__
    assert [monitoring.cached_if_slow("anything", campaign, work_out) for _ in range(2)] == results
