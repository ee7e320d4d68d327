"""A tiny made-up embedding model, in which the words of one group mean the same."""

import json

import numpy as np
import onnx
from onnx import numpy_helper, parser

GROUPS = [
    ["bird", "owl", "heron", "feathers", "wings", "nest"],
    ["hockey", "puck", "goalie", "zamboni", "icing", "slapshot"],
    ["java", "bytecode", "espresso", "roasted"],
    ["bread", "sourdough", "bagel"],
]
# As in a real quantised model, the scale depends on everything that is run together.
GRAPH = """
<ir_version: 8, opset_import: ["" : 17]>
tiny (int64[batch, tokens] input_ids, int64[batch, tokens] attention_mask)
=> (float[batch, tokens, _] states) {
    rows = Gather(table, input_ids)
    bytes, scale, zero = DynamicQuantizeLinear(rows)
    states = DequantizeLinear(bytes, scale, zero)
}
"""


def write_model(folder, seed=0, weights="onnx/model.onnx"):
    """Returns the name to load it by."""
    rng = np.random.default_rng(seed)
    words = ["[UNK]", *(word for group in GROUPS for word in group)]
    meanings = np.eye(len(GROUPS) + 1, 16).repeat([1, *map(len, GROUPS)], axis=0)
    table = (meanings + rng.normal(0, 0.05, meanings.shape)) * rng.uniform(4, 8, (len(words), 1))
    table[0] /= 6
    model = parser.parse_model(GRAPH)
    model.graph.initializer.append(numpy_helper.from_array(table.astype(np.float32), "table"))
    (folder / weights).parent.mkdir(parents=True, exist_ok=True)
    onnx.save(model, folder / weights)
    vocabulary = {word: number for number, word in enumerate(words)}
    tokenizer = {
        "version": "1.0",
        "added_tokens": [],
        "normalizer": {"type": "Lowercase"},
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
    (folder / "tokenizer.json").write_text(json.dumps(tokenizer))
    return str(folder)
