import shutil

import pytest

from muster.errors import MusterError
from muster.jobs import services as jobs
from recruit.models import Crowd, Import, Person, Pool, Post
from recruit.services.crowds import crowds
from recruit.services.maintenance.upkeep import MERGE_THRESHOLD
from recruit.services.pools import pools
from recruit.services.pools.indexes import RebuildingError, open_index
from recruit.services.pools.schedule import RELINK, jobs_of
from tests.conftest import run_jobs
from tests.recruit.app.community import POSTS, assert_consistent, empty_pool, found, post


def cut_short(folder):
    largest = max(folder.iterdir(), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])


@pytest.mark.parametrize("damage", [shutil.rmtree, cut_short])
def test_a_damaged_segment_is_rebuilt_alone(actor, ingest, small_batches, damage):
    pool = ingest(POSTS).pool
    crowd, (first, *rest) = found(actor, pool, "bird"), pool.manifest["segments"]
    damage(pool.folder / first["name"])
    with pytest.raises(RebuildingError, match="rebuilding"):
        found(actor, pool, "bird")
    run_jobs()
    assert found(actor, pool, "bird") == crowd
    assert pool.manifest["segments"][1:] == rest
    assert_consistent(pool)


def test_a_reader_with_an_old_manifest_moves_to_the_new_one(actor, pool):
    pools.rebuild(actor, pool)
    run_jobs()
    assert open_index(pool).post_count == len(POSTS)


def test_the_old_index_serves_until_a_relink_is_done(actor, ingest):
    pool = ingest([post("ana", "Cantamos canciones"), post("luz", "Otra cosa")]).pool
    pools.change(actor, pool, name="Pueblo", language="es")
    assert found(actor, pool, "cantamos") == ["ana"]
    assert found(actor, pool, "cantar") == []
    run_jobs()
    assert found(actor, pool, "cantar") == ["ana"]
    assert pool.manifest["linking"] == {"language": "es", "pipeline": "", "embedding_model": "", "graphs": []}
    assert_consistent(pool)


def test_imports_go_on_after_a_cancelled_relink(actor, pool, ingest):
    pools.change(actor, pool, name=pool.name, language="de")
    jobs.cancel(actor, jobs_of(pool).get(kind=RELINK))
    assert ingest([post("new", "A bird")]).pool.manifest["linking"]["language"] == "en"
    assert_consistent(pool)


@pytest.mark.parametrize(
    ("changes", "field"),
    [({"language": "zz"}, "language"), ({"pipeline": "missing"}, "pipeline"), ({"name": "Other"}, "name")],
)
def test_bad_settings_are_refused(actor, pool, changes, field):
    empty_pool(actor, "Other")
    with pytest.raises(MusterError) as caught:
        pools.change(actor, pool, **{"name": "Village", "language": "en", **changes})
    assert caught.value.field == field
    assert Pool.objects.filter(name="Village", language="en", pipeline="").exists()


def test_many_small_segments_are_merged(actor, ingest):
    for number in range(MERGE_THRESHOLD + 1):
        ingest([POSTS[number]], "Other")  # So that the ranges of ids interleave.
        pool = ingest([POSTS[number]]).pool
        assert len(pool.manifest["segments"]) == (number + 1 if number < MERGE_THRESHOLD else 1)
    assert_consistent(pool)


def test_deleting_a_pool_removes_its_rows_and_files(actor, pool, start_import, small_batches):
    crowds.form(actor, pool, "bird")
    start_import([post("late", "Too late")])
    pools.delete(actor, pool)
    assert not pools.pools_of(actor).exists()
    run_jobs()
    assert not any(model.objects.exists() for model in (Pool, Import, Person, Post, Crowd))
    assert not pool.folder.exists()


def test_a_deleted_pools_name_can_be_used_at_once(actor, pool, ingest):
    pools.delete(actor, pool)
    origin = ingest(POSTS[:6])
    assert (origin.added, origin.pool.post_count, origin.pool.person_count) == (6, 6, 1)
    assert_consistent(origin.pool)
