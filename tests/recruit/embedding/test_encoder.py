import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from muster.errors import MusterError
from recruit.embedding import UNIT, Encoder
from recruit.embedding.encoder import LONGEST_TOKENS, TEXTS_PER_REPORT
from tests.recruit.embedding.models import GROUPS, write_model


def test_like_meanings_lie_close(model):
    vectors = Encoder(model).encode(["An owl", "Wings and FEATHERS", "A puck"])
    assert vectors.dtype == np.int8
    owl, wings, puck = vectors / UNIT
    assert owl @ owl == pytest.approx(1, abs=0.02)
    assert owl @ wings > 0.9
    assert owl @ puck < 0.3


def test_a_vector_does_not_depend_on_its_company(model):
    rng, encoder, words = np.random.default_rng(0), Encoder(model), np.concatenate(GROUPS)
    texts = [" ".join(rng.choice(words, rng.integers(1, 9))) for _ in range(TEXTS_PER_REPORT + 20)]
    reports = []
    together = encoder.encode(texts, reports.append)
    assert together.tolist() == [encoder.encode([text])[0].tolist() for text in texts]
    assert reports == [0, TEXTS_PER_REPORT / len(texts)]


def test_only_a_text_s_first_words_count(model):
    plain, noisy, *empty = Encoder(model).encode(
        ["owl", "@puck #owl 🦉 \ud800 >>> https://example.org/puck", "", "@owl ---- 🦉"]
    )
    assert plain.tolist() == noisy.tolist()
    assert not np.any(empty)
    start = "owl " * LONGEST_TOKENS
    short, long = Encoder(model).encode([start, start + "puck " * 100_000])
    assert short.tolist() == long.tolist()


def test_quantised_weights_are_preferred(model):
    before = Encoder(model).checksum
    write_model(Path(model), seed=1, weights="onnx/model_quantized.onnx")
    assert Encoder(model).checksum != before


def test_a_downloaded_model_needs_no_connection(tmp_path, monkeypatch, model):
    monkeypatch.setattr("huggingface_hub.hf_hub_download", None)
    repository = tmp_path / "cache" / "models--made-up--tiny"
    write_model(repository / "snapshots" / ("0" * 40))
    (repository / "refs").mkdir()
    (repository / "refs" / "main").write_text("0" * 40)
    assert Encoder("made-up/tiny", tmp_path / "cache").checksum == Encoder(model).checksum


def test_a_failed_download_is_explained(tmp_path, monkeypatch):
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
    for name in "made-up/tiny", "../not a/name":
        with pytest.raises(MusterError, match="could not be downloaded"):
            Encoder(name, tmp_path).encode([])


@pytest.mark.parametrize("file", ["tokenizer.json", "onnx/model.onnx"])
def test_a_broken_model_is_explained(model, file):
    Path(model, file).write_text("{")
    with pytest.raises(MusterError, match="does not run as a sentence-embedding model"):
        Encoder(model).encode([])
    Path(model, file).unlink()
    with pytest.raises(MusterError, match=f"has no .*{file}"):
        Encoder(model).encode([])


@pytest.mark.parametrize("library", ["onnxruntime", "tokenizers", "huggingface_hub"])
def test_a_missing_extra_is_named(model, monkeypatch, library):
    monkeypatch.setitem(sys.modules, library, None)
    with pytest.raises(MusterError, match="pip install huggingface-hub onnxruntime"):
        Encoder("made-up/tiny" if library == "huggingface_hub" else model).encode([])


def test_the_extra_is_imported_only_when_used():
    script = "import sys, recruit.formation, recruit.embedding as e; e.Encoder('a/b'); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "recruit.embedding" in loaded
    assert not {"onnxruntime", "tokenizers", "huggingface_hub"} & set(loaded)
