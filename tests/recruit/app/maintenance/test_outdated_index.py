"""Segments as version 0.1 wrote them: without suffixes or static vectors."""

import io
import shutil

import numpy as np
from django.core.management import call_command

from recruit import arrays
from recruit.services.crowds import crowds
from recruit.services.pools.indexes import open_index
from tests.conftest import run_jobs
from tests.recruit.app.community import BIRDERS, found


def make_outdated(pool):
    """All but the last segment, as after an import into an old pool."""
    for segment in pool.manifest["segments"][:-1] or pool.manifest["segments"]:
        folder = pool.folder / segment["name"]
        fields = arrays.load(folder)
        del fields["suffixes"], fields["vector_sum"], fields["outdated"]
        shutil.rmtree(folder)
        arrays.save(folder, fields | {"model": "", "vectors": np.zeros((segment["posts"], 0), np.int8)})


def test_an_outdated_index_serves_until_a_job_has_written_it_again(actor, pool):
    before = crowds.search(actor, pool, "birds")
    make_outdated(pool)
    assert set(found(actor, pool, "birds", size=4)) == BIRDERS
    assert not open_index(pool).has_vectors
    run_jobs()
    pool.refresh_from_db()
    assert not open_index(pool).outdated
    assert crowds.search(actor, pool, "birds") == before


def test_a_command_brings_it_up_to_date_itself(pool):
    make_outdated(pool)
    call_command("crowd", "birds", "--pool", pool.name, stdout=io.StringIO(), stderr=io.StringIO())
    pool.refresh_from_db()
    assert open_index(pool).has_vectors
