"""The form by which a word matches: the same in any letter case or inflection, with accents or without."""

import re
import unicodedata
from collections.abc import Sequence

import Stemmer

# In other languages, such as Swedish or Vietnamese, a mark makes another letter.
OPTIONAL_ACCENTS = {"ca", "de", "en", "es", "gl", "it", "nl", "pt", "ro"}
PLAIN_LETTERS = {
    code: unicodedata.normalize("NFD", chr(code))[0] for code in range(0xE0, 0x220) if chr(code) != "ñ"
}
# Snowball knows these endings only with their accents, and would part a singular from its plural.
ENDINGS = {
    "es": {"cion": "ción", "logia": "logía", "logias": "logías"},
    "pt": {"cao": "ção", "coes": "ções", "ao": "ão", "oes": "ões"},
}
# Snowball takes these off English words too, which makes one word of "animal" and "animation".
SUFFIXES = (
    *("abl", "al", "anc", "ant", "at", "enc", "ent", "er", "ful", "ibl"),
    *("ic", "ion", "ism", "it", "iv", "iz", "ly", "ness", "or", "ous"),
)
# Longer stems seldom join unrelated words, and parting their families costs precision.
LONGEST_VAGUE_STEM = 4
SUFFIX = re.compile(rf"({'|'.join(SUFFIXES)})(?:e|e?s|l?ed|l?ings?|y|ie[sd])?$")

# Words with one stem are told apart by their last suffix. Bit 0 is for none, and each group has another.
SUFFIX_GROUPS = (
    *("abl ibl", "al", "anc ant enc ent", "at", "er or", "ful", "ic", "ion"),
    *("ism", "it", "iv", "iz", "ly", "ness", "ous"),
)
SUFFIX_BITS = {suffix: bit for bit, group in enumerate(SUFFIX_GROUPS, 1) for suffix in group.split()}
LONGEST_ENDING = len("abilities")
ANY_SUFFIX = 2**16 - 1


def forms(language: str, words: Sequence[str]) -> list[str]:
    """Each word's Snowball stem and, if that is a short English one, the word's last suffix."""
    plain = [word.lower() if word.isascii() else _plain(language, word) for word in words]
    if endings := ENDINGS.get(language):
        pattern = re.compile(f"(?:{'|'.join(endings)})$")
        plain = [pattern.sub(lambda ending: endings[ending[0]], word) for word in plain]
    try:
        # A stemmer is not safe to share between threads, and costs nothing to make.
        stems: list[str] = Stemmer.Stemmer(language, 0).stemWords(plain)
    except KeyError:
        return plain
    if language == "fr":
        # French inflects with accents, so they go only once the stemmer has seen them.
        return [stem.translate(PLAIN_LETTERS) for stem in stems]
    return list(map(_with_suffix, plain, stems)) if language == "en" else stems


def suffix_bit(language: str, word: str) -> int:
    """Return a number from 0 to 15 that "interpreter" shares with "interpreters" but not "interpretable"."""
    ending = word[-LONGEST_ENDING:].lower().replace("bilities", "ble").replace("bility", "ble")
    suffix = SUFFIX.search(ending) if language == "en" else None
    return SUFFIX_BITS[suffix[1]] if suffix else 0


def relatives(language: str, word: str) -> list[str]:
    """The other forms that the word's stem can take."""
    [form] = forms(language, [word])
    stem = form.partition(" ")[0]
    if language != "en" or len(stem) > LONGEST_VAGUE_STEM:
        return []
    family = [stem, *(f"{stem} {suffix}" for suffix in SUFFIXES)]
    return [other for other in family if other != form]


def _plain(language: str, word: str) -> str:
    word = unicodedata.normalize("NFKC", word).lower()
    return word.translate(PLAIN_LETTERS) if language in OPTIONAL_ACCENTS else word


def _with_suffix(word: str, stem: str) -> str:
    if len(stem) > LONGEST_VAGUE_STEM or len(word) <= len(stem) + 1:
        return stem
    suffix = SUFFIX.search(word, len(stem) - (not word.startswith(stem)))
    return f"{stem} {suffix[1]}" if suffix else stem
