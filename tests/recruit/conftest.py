import itertools

import pytest

from recruit.services.imports import imports
from tests.conftest import run_jobs
from tests.recruit.app.community import POSTS, write_posts


@pytest.fixture
def start_import(actor, tmp_path):
    """Queues an import of these posts."""
    numbers = itertools.count()

    def start(posts, pool="Village"):
        return imports.import_files(actor, pool, [write_posts(tmp_path / f"{next(numbers)}.jsonl", posts)])

    return start


@pytest.fixture
def ingest(start_import):
    """Imports these posts, and does all the work that follows."""

    def run(posts, pool="Village"):
        origin = start_import(posts, pool)
        run_jobs()
        origin.refresh_from_db()
        return origin

    return run


@pytest.fixture
def pool(ingest):
    """The made-up village, indexed."""
    return ingest(POSTS).pool


@pytest.fixture
def small_batches(monkeypatch):
    """So that a few dozen posts span several batches and segments."""
    monkeypatch.setattr("recruit.services.bulk.BATCH", 5)
    monkeypatch.setattr("recruit.index.SEGMENT_POSTS", 15)
