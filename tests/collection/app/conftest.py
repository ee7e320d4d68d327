from datetime import timedelta

import pytest
from django.utils import timezone

from tests.conftest import run_jobs


@pytest.fixture
def let_pass(monkeypatch):
    """Gives a function that moves the clock on, and then does the work that is owed."""
    real_now, skipped = timezone.now, []
    monkeypatch.setattr(timezone, "now", lambda: real_now() + sum(skipped, timedelta()))

    def move(*, with_jobs=True, **time):
        skipped.append(timedelta(**time))
        if with_jobs:
            run_jobs()

    return move
