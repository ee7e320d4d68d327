import subprocess
import sys

import numpy as np

from recruit.arrays import Ragged
from recruit.embedding import UNIT, WordVectors

OFFLINE = """
import sys

def refuse(event, arguments):
    assert not event.startswith("socket.") or event == "socket.__new__", event

sys.addaudithook(refuse)
import recruit.formation
from recruit.embedding import WordVectors

assert not {"sklearn", "tokenizers"} & set(sys.modules)
print(WordVectors().cosine("doctor", "physician"))
assert not {"huggingface_hub", "wordllama"} & set(sys.modules)
"""


def test_the_vectors_load_on_first_use_and_without_a_network():
    assert float(subprocess.check_output([sys.executable, "-c", OFFLINE])) > 0.5


def test_a_texts_vector_is_the_scaled_sum_of_its_words():
    vectors, words = WordVectors(), ["Heron", "estuary", "sourdough"]
    found = vectors.of_texts(words, Ragged.of([[0, 1, 0], [], [2]]))
    heron, estuary = (vectors.of_words([word])[0] for word in ("heron", "estuary"))
    total = 2 * heron + estuary
    assert np.abs(found[0] - UNIT * total / np.linalg.norm(total)).max() < 0.51
    assert not found[1].any()
