"""Text to words in one language, and the stable keys of words and phrases."""

import html
import re
import unicodedata
from collections.abc import Iterable, Sequence
from enum import IntEnum
from functools import cached_property, lru_cache
from hashlib import blake2b
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

from muster.errors import MusterError
from recruit import arrays
from recruit.arrays import Array
from recruit.language import stems

BREAK = ""
KEY_MULTIPLIER = 0x9E3779B97F4A7C15
LONGEST_PHRASE = 6
LONGEST_WORD = 40
LONGEST_CHUNK = 200
OPENERS = "\"'([“‘*¿¡«"
CLOSERS = "\"')]”’*.,:;!?…»"
NOT_WORDS = re.compile(r"(?:https?://|www\.)\S*|[\w.+-]*@[\w.@-]+", re.IGNORECASE)
# A word keeps its combining characters, and the marks that spell it: don't, node.js, AT&T, C++, C#.
WORD = r"[^\W_](?:\w|[\u0300-\u036f\u0591-\u05bd\u064b-\u065f\u0900-\u0963\u0966-\u0eff]|[.'’&](?=\w))*"
SUFFIX = r"(?:\+\+|(?<=\b[A-Ga-g])#)?"
# A hashtag's sign, a word and any hyphen that joins it to the next; or else a run of other characters.
PIECES = re.compile(rf"(#?)({WORD}{SUFFIX})(?:-(?=\w))?|(?:[^\w#]|_)+|#")
SHORTEST_NUMBER = 3
HASHTAG_PARTS = re.compile(r"A+(?!a)|A?a+|0+")


class Kind(IntEnum):
    BREAK = 0
    STOP = 1
    NUMBER = 2
    CONTENT = 3


def stable_hash(text: str) -> int:
    return int.from_bytes(blake2b(text.encode(errors="replace"), digest_size=8).digest())


def phrase_key(word_keys: Iterable[int]) -> int:
    key = 0
    for word_key in word_keys:
        key = (key * KEY_MULTIPLIER + word_key) % 2**64
    return key


def is_long_number(word: str) -> bool:
    return len(word) >= SHORTEST_NUMBER and word.isdecimal()


def _shape(character: str) -> str:
    return "A" if character.isupper() else "0" if character.isdigit() else "_" if character in "_." else "a"


ASCII_SHAPES = {code: _shape(chr(code)) for code in range(128)}


def split_hashtag(tag: str) -> list[str]:
    """The words of a tag, by its capitals, digits and underscores."""
    shape = tag.translate(ASCII_SHAPES) if tag.isascii() else "".join(map(_shape, tag))
    return [tag[part.start() : part.end()] for part in HASHTAG_PARTS.finditer(shape)]


class Language:
    """spaCy's tokenizer and stop words, and Snowball's stemmer where there is one.

    Plain words need only spaCy's word lists. With those kept in `cache`, most queries never import spaCy.
    """

    def __init__(self, code: str, cache: Path | None = None) -> None:
        if not re.fullmatch("[a-z]{2,3}", code):
            raise MusterError(f"“{code}” is not a language code such as en, es or de.", field="language")
        self.code = code
        self._tokenize = lru_cache(maxsize=2**17)(self._tokenize_afresh)
        name = f"words-{code}-{version('spacy')}"
        lists = arrays.cached(cache / name, self._word_lists) if cache else self._word_lists()
        self._stop_words = frozenset(lists["stop_words"])
        self._exceptions = frozenset(lists["exceptions"])
        self._spaced = lists["spaced"]

    def split(self, chunk: str) -> Sequence[str]:
        """The words in a run of text without spaces, with BREAK wherever a phrase cannot continue."""
        if chunk.startswith(("https://", "http://", "@")):
            return (BREAK,)
        opened = chunk.lstrip(OPENERS)
        word = opened.rstrip(CLOSERS)
        if word.isalpha() and self._spaced and word not in self._exceptions and len(word) <= LONGEST_WORD:
            return (BREAK,) * (opened != chunk) + (word,) + (BREAK,) * (word != opened)
        if self._spaced and len(chunk) > LONGEST_CHUNK:
            return (BREAK,)
        if "@" in chunk or "." in word or "/" in word:
            chunk = NOT_WORDS.sub("|", chunk)
        words: list[str] = []
        for sign, word in PIECES.findall(unicodedata.normalize("NFC", html.unescape(chunk))):
            if self._spaced and len(word) > LONGEST_WORD:
                words.append(BREAK)
            elif sign and len(parts := split_hashtag(word)) > 1:
                # The whole tag is a word as well, or #YouTube would be lost to "youtube".
                words += [*parts, BREAK, word, BREAK]
            elif word == BREAK or (word.isalnum() and self._spaced and word not in self._exceptions):
                words.append(word)
            else:
                words += self._tokenize(word)
        return words

    def words(self, text: str) -> list[str]:
        return [word for chunk in text.split() for word in self.split(chunk)]

    def keys(self, words: Sequence[str]) -> Array:
        """A key for each word, shared by its inflections and letter cases."""
        return np.fromiter(map(stable_hash, stems.forms(self.code, words)), np.uint64, len(words))

    def relatives(self, word: str) -> list[int]:
        """The keys of other words that could be made from the same stem."""
        if self.kind(word) != Kind.CONTENT:
            return []
        return list(map(stable_hash, stems.relatives(self.code, word)))

    def key_of(self, words: Sequence[str], word_keys: Sequence[int]) -> int:
        """A phrase's key. Standing alone, "Go" and "GO" each have their own, apart from "going"."""
        if len(words) == 1 and self.may_be_name(words[0]):
            return phrase_key([*word_keys, stable_hash("capitals" if words[0].isupper() else "capital")])
        return phrase_key(word_keys)

    def may_be_name(self, word: str) -> bool:
        """Whether this is a stop word written like a name or an acronym."""
        return len(word) > 1 and word[0].isupper() and word.isalpha() and word.lower() in self._stop_words

    def key(self, phrase: str) -> int:
        words = [word for word in self.words(phrase) if word]
        return self.key_of(words, self.keys(words).tolist())

    def kind(self, word: str) -> Kind:
        if word == BREAK:
            return Kind.BREAK
        if word.lower() in self._stop_words:
            return Kind.STOP
        return Kind.CONTENT if word.isalpha() or any(map(str.isalpha, word)) else Kind.NUMBER

    def _tokenize_afresh(self, word: str) -> tuple[str, ...]:
        if word.endswith("#"):
            return (word,)
        return tuple(
            token.text if re.search(r"\w", token.text) else BREAK for token in self._spacy.tokenizer(word)
        )

    @cached_property
    def _spacy(self) -> Any:
        import spacy

        try:
            nlp: Any = spacy.blank(self.code)
        except ImportError as error:
            message = f"spaCy has no tokenizer installed for the language “{self.code}”."
            raise MusterError(message, field="language") from error
        # Only the tokens' text is read, and working out their other attributes is most of spaCy's time.
        nlp.vocab.lex_attr_getters = {}
        return nlp

    def _word_lists(self) -> dict[str, Any]:
        rules = getattr(self._spacy.tokenizer, "rules", None)
        return {
            "stop_words": sorted(self._spacy.Defaults.stop_words),
            "exceptions": [rule for rule, tokens in (rules or {}).items() if len(tokens) > 1],
            "spaced": rules is not None,
        }
