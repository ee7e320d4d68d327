"""Finding a model's files, in a folder or on Hugging Face."""

from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from muster.errors import MusterError
from muster.network import deadlines

DOWNLOAD_SECONDS = 1800
TOKENIZER = "tokenizer.json"
# The first that a model has is used. Quantised weights run about twice as fast.
WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")


class ModelFiles(NamedTuple):
    tokenizer: Path
    weights: Path


def find_files(model: str, cache: Path | None) -> ModelFiles:
    """`model` is a folder's absolute path, or else a name on Hugging Face."""
    tokenizer, weights = (_first(model, names, cache) for names in ((TOKENIZER,), WEIGHTS))
    return ModelFiles(tokenizer, weights)


def _first(model: str, names: tuple[str, ...], cache: Path | None) -> Path:
    if Path(model).is_absolute():
        found = next(filter(Path.is_file, (Path(model, name) for name in names)), None)
    else:
        found = _from_hub(model, names, cache)
    if found is None:
        raise MusterError(
            f"The embedding model “{model}” has no {' or '.join(names)}.", field="embedding_model"
        )
    return found


def _from_hub(model: str, names: tuple[str, ...], cache: Path | None) -> Path | None:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache
    from huggingface_hub.errors import RemoteEntryNotFoundError

    try:
        # Once downloaded, a model works offline, and a newer revision cannot change a pool's vectors.
        for name in names:
            if isinstance(path := try_to_load_from_cache(model, name, cache), str):
                return Path(path)
        for name in names:
            with suppress(RemoteEntryNotFoundError):
                download = partial(hf_hub_download, model, name, cache_dir=cache)
                return Path(deadlines.within(DOWNLOAD_SECONDS, download))
    except (OSError, ValueError, RuntimeError) as error:
        raise MusterError(
            f"The embedding model “{model}” could not be downloaded from Hugging Face. "
            "Check its name and the connection, or give the absolute path of a folder that holds it.",
            field="embedding_model",
        ) from error
    return None
