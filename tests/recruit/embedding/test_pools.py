import sys
from pathlib import Path

import pytest
from django.core.management import CommandError
from django.urls import reverse

from muster.errors import MusterError
from recruit.embedding import Encoder
from recruit.models import Pool
from recruit.services.people import erasure
from recruit.services.pools import linkers, pools
from recruit.services.pools.indexes import open_index
from tests.conftest import run_jobs
from tests.recruit.app.community import POSTS, assert_consistent, found, post, write_posts
from tests.recruit.app.test_commands import muster
from tests.recruit.embedding.models import write_model

CHATTER = [post(f"idler{n}", f"It was the {n}th quiet day of the year") for n in range(200)]
VILLAGE = [*POSTS, *CHATTER, post("ivy", "Feathers in the nest, and wings")]


@pytest.fixture(autouse=True)
def listed(settings, model):
    settings.MUSTER_EMBEDDING_MODELS = [model]


def choose(actor, pool, model):
    pools.change(actor, pool, name=pool.name, language="en", embedding_model=model)


@pytest.fixture
def embedded(actor, ingest, model):
    pool = ingest(VILLAGE).pool
    choose(actor, pool, model)
    run_jobs()
    pool.refresh_from_db()
    return pool


def restart():
    linkers.encoder_for.cache_clear()
    linkers._linker.cache_clear()


def test_the_old_index_serves_until_the_vectors_are_made(actor, ingest, model):
    pool = ingest(VILLAGE).pool
    for choice, before, after in (model, False, True), ("", True, False):
        choose(actor, pool, choice)
        assert ("ivy" in found(actor, pool, "owl")) == before
        run_jobs()
        assert ("ivy" in found(actor, pool, "owl")) == after
        assert_consistent(pool)


def test_later_imports_are_embedded(actor, embedded, ingest):
    ingest([post("jo", "Wings and feathers")])
    assert "jo" in found(actor, embedded, "owl")


def test_erasure_takes_vectors_along_and_needs_no_model(actor, embedded, monkeypatch):
    before = open_index(embedded).column("vectors")
    restart()
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    erasure.erase(actor, embedded.people.get(author_id="ivy"))
    run_jobs()
    assert_consistent(embedded)
    assert open_index(embedded).column("vectors").tolist() == before[:-1].tolist()
    with pytest.raises(MusterError, match=r"pip install .*onnxruntime"):
        found(actor, embedded, "owl")


def test_a_rebuild_embeds_again_only_if_the_model_has_changed(actor, embedded, model):
    before = open_index(embedded).column("vectors").tolist()
    for seed, same in (0, True), (1, False):
        write_model(Path(model), seed)
        restart()
        pools.rebuild(actor, embedded)
        with pytest.MonkeyPatch.context() as patch:
            if same:
                patch.delattr(Encoder, "encode")
            run_jobs()
        replaced = embedded.manifest
        embedded.refresh_from_db()
        assert embedded.manifest != replaced
        assert (open_index(embedded).column("vectors").tolist() == before) == same


def test_only_listed_models_are_read(actor, pool, tmp_path):
    for unlisted in write_model(tmp_path / "other"), "made-up/tiny":
        with pytest.raises(MusterError, match="MUSTER_EMBEDDING_MODELS"):
            choose(actor, pool, unlisted)
    assert Pool.objects.get().embedding_model == ""


def test_the_settings_page(owner_client, pool, model, tmp_path):
    address = reverse("recruit:pool-settings", args=[pool.workspace.slug, pool.pk])
    for choice, status, kept in (write_model(tmp_path / "other"), 200, ""), (model, 302, model):
        response = owner_client.post(
            address, {"name": "Village", "language": "en", "embedding_model": choice}
        )
        assert (response.status_code, Pool.objects.get().embedding_model) == (status, kept)
    assert f'value="{model}" selected' in owner_client.get(address).text


def test_the_ingest_flag(db, tmp_path, model):
    ingest = ["ingest", write_posts(tmp_path / "posts.jsonl", VILLAGE), "--pool", "Village"]
    with pytest.raises(CommandError, match="MUSTER_EMBEDDING_MODELS"):
        muster(*ingest, "--embedding-model", "made-up/tiny")
    assert not Pool.objects.exists()
    for flag, embeds in (["--embedding-model", model], True), ([], True), (["--embedding-model", ""], False):
        muster(*ingest, *flag)
        assert ("ivy" in muster("crowd", "owl", "--pool", "Village")) == embeds
