"""Text to phrases, and phrases to the concepts of a pool's graphs.

    linker = Linker("en", [wordnet(cache)], pipeline=None, cache=cache)
    linker.link(texts)                                # Links: every phrase of every text, as arrays
    find_spans(linker, text, ["farm bill"])           # [(start, end), ...] to mark

A phrase is a content word, two adjacent ones, an alias in a graph, or a noun chunk or named entity from the
pipeline. Its key is a hash of its stems, the same in every process. Hashtags are split into words; URLs,
mentions and emoji are dropped.

`cache` is a folder for spaCy's word lists; with it, a query of plain words never imports spaCy. A linker can
be kept and shared between threads. An unknown language raises MusterError at once, and an unknown pipeline on
the first `link`, so `Linker(...).link([])` checks a pool's settings.
"""

from recruit.linking.linker import Linker, Links
from recruit.linking.marking import find_spans
