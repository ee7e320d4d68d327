"""From a pool's settings to the linker that they describe."""

from functools import lru_cache
from pathlib import Path
from typing import TypedDict

from django.conf import settings

from recruit.embedding import Encoder
from recruit.graph import Graph, wordnet
from recruit.linking import Linker
from recruit.models import Pool

WORDNET = "wordnet"


class Linking(TypedDict):
    language: str
    pipeline: str
    embedding_model: str
    graphs: list[str]  # Folders under MUSTER_HOME/graphs, or WORDNET.


def wanted_linking(pool: Pool) -> Linking:
    """Return how the pool's settings say that it should be linked, which its index may not yet be."""
    graphs = [WORDNET] if pool.wordnet and pool.language == "en" else []
    stored = pool.graphs.filter(language=pool.language, ready=True).order_by("pk")
    graphs += stored.values_list("folder", flat=True)
    graphs += pool.live_graphs.exclude(folder="").values_list("folder", flat=True)
    return {
        "language": pool.language,
        "pipeline": pool.pipeline,
        "embedding_model": pool.embedding_model,
        "graphs": graphs,
    }


def current_linking(pool: Pool) -> Linking:
    """How the index that is being served was linked."""
    return pool.manifest.get("linking") or wanted_linking(pool)


def linker_for(linking: Linking) -> Linker:
    graphs = tuple(linking["graphs"])
    return _linker(linking["language"], linking["pipeline"], linking["embedding_model"], graphs)


@lru_cache(maxsize=2)
def encoder_for(model: str) -> Encoder:
    return Encoder(model, cache_folder() / "models")


def cache_folder() -> Path:
    return Path(settings.MUSTER_HOME, "cache")


def graph_folder(name: str) -> Path:
    return Path(settings.MUSTER_HOME, "graphs", name)


def load_graph(folder: str) -> Graph:
    return wordnet(cache_folder()) if folder == WORDNET else Graph.load(graph_folder(folder))


@lru_cache(maxsize=4)
def _linker(language: str, pipeline: str, model: str, folders: tuple[str, ...]) -> Linker:
    graphs = [load_graph(folder) for folder in folders]
    encoder = encoder_for(model) if model else None
    return Linker(language, graphs, pipeline or None, cache=cache_folder(), encoder=encoder)
