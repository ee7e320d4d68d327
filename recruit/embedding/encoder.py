"""Running a sentence-embedding model in ONNX form."""

import html
import os
import re
import zlib
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from pathlib import Path

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array
from recruit.embedding.files import ModelFiles, find_files
from recruit.embedding.quantising import quantise
from recruit.language.words import NOT_WORDS

LONGEST_TOKENS = 128
LONGEST_CHARACTERS = 32 * LONGEST_TOKENS
# Emoji, quoting marks and ruled lines would use up tokens.
ORNAMENTS = re.compile(r"[^\w\s.,:;?!'’\"()$%&/+-]|[^\w\s]{3,}|_+")
TEXTS_PER_REPORT = 256


class Encoder:
    """`model` is a name on Hugging Face, which is downloaded into `cache`, or a folder's absolute path."""

    def __init__(self, model: str, cache: Path | None = None) -> None:
        self.model, self._cache = model, cache

    @property
    def checksum(self) -> int:
        """Of the model's files. Vectors made under different checksums cannot be compared."""
        return self._network.checksum

    def could_have_made(self, model: str, checksum: int) -> bool:
        """Whether stored vectors are this model's, going by its name alone if it cannot be loaded."""
        try:
            return model == self.model and checksum == self.checksum
        except MusterError:
            return True

    def encode(self, texts: Sequence[str], report: Callable[[float], object] | None = None) -> Array:
        """A text without words gets zeros. `report` is told the fraction done, and may raise to stop."""
        network = self._network
        vectors = np.zeros((len(texts), network.width), np.int8)
        with ThreadPoolExecutor(os.cpu_count()) as threads:
            for start in range(0, len(texts), TEXTS_PER_REPORT):
                if report:
                    report(start / len(texts))
                part = slice(start, start + TEXTS_PER_REPORT)
                for row, vector in enumerate(threads.map(network.embed, map(_words, texts[part])), start):
                    vectors[row] = vector
        return vectors

    @cached_property
    def _network(self) -> "_Network":
        try:
            return _Network(find_files(self.model, self._cache))
        except ImportError as error:
            message = "Embedding models need two more packages: pip install huggingface-hub onnxruntime"
            raise MusterError(message, field="embedding_model") from error
        except MusterError:
            raise
        except Exception as error:  # The errors of ONNX Runtime have no narrower base.
            message = f"“{self.model}” does not run as a sentence-embedding model: {error}"
            raise MusterError(message, field="embedding_model") from error


class _Network:
    def __init__(self, files: ModelFiles) -> None:
        import onnxruntime
        from tokenizers import Tokenizer, Truncation

        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding, tokenizer.truncation = None, Truncation(LONGEST_TOKENS)
        self._tokenizer = tokenizer.compile()
        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Each thread takes whole texts.
        self._session = onnxruntime.InferenceSession(files.weights, options, ["CPUExecutionProvider"])
        self._inputs = [each.name for each in self._session.get_inputs()]
        self.checksum = zlib.crc32(files.weights.read_bytes(), zlib.crc32(files.tokenizer.read_bytes()))
        self.width = len(self._mean_state("text"))

    def embed(self, text: str) -> Array:
        return quantise(self._mean_state(text) if text else np.zeros(self.width))

    def _mean_state(self, text: str) -> Array:
        # One text a run: a quantised model scales by its whole input, so a batch would sway each vector.
        ids = np.array([self._tokenizer.encode(text, encode_special_tokens=True).ids], np.int64)
        feed = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states = self._session.run(None, {name: feed[name] for name in self._inputs})[0]
        mean: Array = states.reshape(-1, states.shape[-1]).mean(axis=0)
        return mean


def _words(text: str) -> str:
    text = NOT_WORDS.sub(" ", html.unescape(text[:LONGEST_CHARACTERS]))
    return " ".join(ORNAMENTS.sub(" ", text).split())
