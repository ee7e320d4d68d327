"""A query's quotes, minus signs and ORs."""

import re
from typing import NamedTuple

import numpy as np

from muster.errors import MusterError
from recruit.arrays import Array
from recruit.formation.query import is_paragraph, read_query
from recruit.formation.scope import Scope
from recruit.formation.scoring import count_by
from recruit.formation.wise.forms import word_forms
from recruit.formation.wise.scorers import keys_of, suffixes_of

LONGEST_QUERY = 20_000
MOST_ALTERNATIVES = 20
QUOTED = r'["“„«]([^"“”«»]+)["”“»]'
# Editors and phones turn a hyphen into a dash. In a title written all in capitals, NOT is only a word.
MINUS = r"(?<![^\s,;(])(?:[-\u2013\u2212]|NOT\s+(?=\S*[a-z]))"
NEGATED = rf"""{MINUS}(?:["“„«]([^"“”«»]+)(?:["”“»]|$)|(#?\w[^\s,;)]*))"""
OR = r"""(?<![^\s,"”“»)])OR(?![^\s"“„«(])"""
# A quoted phrase is matched first, so that an OR or a minus inside it is plain text.
TOKENS = re.compile(rf"{NEGATED}|{QUOTED}|({OR})|(?<=\s)AND(?=\s)")


class Alternative(NamedTuple):
    text: str
    quoted: list[str]

    def narrow(self, scope: Scope) -> Scope:
        """Return a scope whose posts have every quoted phrase."""
        for phrase in self.quoted:
            if (posts := _posts_with(scope, phrase)) is not None:
                scope = scope.within(posts)
        return scope


class Query(NamedTuple):
    alternatives: list[Alternative]  # Any of them will do. There are none if example people are the topic.
    negated: list[str]

    def narrow(self, scope: Scope) -> Scope:
        """Return a scope whose posts have none of the phrases with a minus."""
        for phrase in self.negated:
            if (posts := _posts_with(scope, phrase)) is not None:
                scope = scope.without(posts)
        return scope

    @property
    def text(self) -> str:
        """What to look for, without the operators."""
        return ", ".join(alternative.text for alternative in self.alternatives)


def parse_query(scope: Scope, query: str) -> Query:
    """OR divides the whole query, and a minus holds for all of it. AND is left out, since it is implied."""
    if len(query) > LONGEST_QUERY:
        raise MusterError(f"A topic can be at most {LONGEST_QUERY:,} characters long.", field="query")
    texts, quoted, negated, end = [""], [list[str]()], list[str](), 0
    for token in TOKENS.finditer(query):
        negated_phrase, negated_word, phrase, either = token.groups()
        texts[-1] += query[end : token.start()]
        end = token.end()
        if negated_phrase or negated_word:
            negated.append(negated_phrase or negated_word)
        elif phrase:
            texts[-1] += token[0]
            quoted[-1].append(phrase)
        elif either:
            texts.append("")
            quoted.append([])
    texts[-1] += query[end:]
    if any(is_paragraph(scope.index.linker, text) for text in texts):
        return _paragraph(query)
    _refuse_grouping(query)
    found = {
        " ".join(text.split()): phrases for text, phrases in zip(texts, quoted, strict=True) if text.strip()
    }
    if not found and not scope.options.examples:
        hint = ", besides what to leave out" if negated else ""
        raise MusterError(f"Type a topic to look for{hint}.", field="query")
    if len(found) > MOST_ALTERNATIVES:
        raise MusterError(f"A topic can have at most {MOST_ALTERNATIVES} parts joined by OR.", field="query")
    return Query([Alternative(text, phrases) for text, phrases in found.items()], negated)


def _refuse_grouping(query: str) -> None:
    """Brackets group nothing, so a query that relies on them would find other people than were meant."""
    plain = re.sub(QUOTED, "phrase", re.sub(NEGATED, "", query)).strip()
    if re.search(rf"{MINUS}\(", plain):
        raise MusterError("Give each word its own minus, as in “birds -owls -herons”.", field="query")
    if any(re.search(OR, group) and group != plain for group in re.findall(r"\([^()]*\)", plain)):
        advice = "Write each part in full, as in “owl nests OR heron nests”."
        raise MusterError(f"OR divides the whole topic, whatever the brackets. {advice}", field="query")


def _paragraph(query: str) -> Query:
    """Pasted text has quotes and dashes of its own, so only minus signs at its very end count."""
    text, negated = query.rstrip(), []
    for token in reversed(list(re.finditer(NEGATED, text))):
        if token.end() == len(text):
            negated.append(token[1] or token[2])
            text = text[: token.start()].rstrip()
    return Query([Alternative(text, [])], negated)


def _posts_with(scope: Scope, phrase: str) -> Array | None:
    """Return the posts with each word and each adjacent pair, or None if no word can be searched for."""
    index = scope.index
    words = {key: word for part in read_query(scope, phrase) for key, word in part.words.items()}
    if not words:
        return None
    forms = word_forms(index, words)
    links = index.linker.link([phrase])
    longer = np.unique(links.keys[links.spelling_of[links.spelling_of >= len(links.words)]])
    found = [np.unique(scope.postings(keys_of(terms), suffixes_of(terms)).posts) for terms in forms]
    posts, counts = count_by(np.concatenate([*found, scope.postings(longer).posts]))
    complete: Array = posts[counts == len(words) + len(longer)]
    return complete
