"""The clues by which an import's author is recognised as somebody who has opted out or been erased.

A person goes by several aliases: their author id, name, handle and e-mail address. An alias alone may be a
stranger's too, so it counts only with a clue: the site or pool where it was used, an address beside it, or
the sentences that were posted under it.
"""

import html
import json
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import NamedTuple
from unicodedata import normalize

from recruit.models import Person, Pool
from recruit.sources.formats.plain import DEFAULT_NETWORK
from recruit.sources.ids import fold_id

Identity = tuple[str, str]  # A source, and an author id there.

ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
SERIAL = re.compile(r"(?:[a-z]{0,2}|user|author|person|member|participant|respondent)[-_ #]?[\d.-]+")
# A table does not count its own authors into the millions, so such a number was given out by a site.
LONG_NUMBER = re.compile(r"\D*[1-9]\d{6,}")
# Strangers can both write "Thanks!" or "I agree", but hardly this many bytes of the same letters.
DISTINCTIVE_LENGTH = 20
ANYWHERE = "anywhere"
THEIRS_ANYWHERE = f"any site, {ANYWHERE}"

_SENTENCE_END = re.compile(
    r"[\n。]|[.!?…](?=\s|<)|</?(?:p|br|div|li|pre|blockquote|t[rdh]|h[r1-6])\b[^<>]*>|\[/?quote\b[^\[\]]*\]",
    re.IGNORECASE,
)
_NOT_A_WORD = re.compile(r"</?[a-z][^<>]*>|https?://\S+|[\W_]")


class Author(NamedTuple):
    source: str
    author_id: str
    name: str = ""
    handle: str = ""
    email: str = ""
    texts: Sequence[str] = ()
    is_listed: bool = False  # Whether the pool already shows somebody under this identity.
    other_name: str = ""  # What else their rows give as the author, which another file may have as the id.

    @classmethod
    def of(cls, person: Person) -> "Author":
        return cls(person.source, person.author_id, person.name, person.handle, person.email)

    @property
    def identity(self) -> Identity:
        return self.source, self.author_id

    @property
    def aliases(self) -> set[str]:
        return set(map(fold_id, self.names))

    @property
    def respellings(self) -> set[str]:
        """Forms that two spellings of an alias may share. They count only together with the same posts."""
        aliases = self.aliases
        # A table that was made from JSON may keep its escapes, such as \u00e9 for é.
        escaped = {fold_id(json.dumps(name)[1:-1]) for name in self.names if not name.isascii()}
        return {form for alias in aliases | escaped for form in _plain_forms(alias) if form} - aliases

    @property
    def names(self) -> list[str]:
        return list(filter(None, (self.author_id, self.name, self.handle, self.email, self.other_name)))


def _plain_forms(alias: str) -> Iterator[str]:
    """Yield a form that is shared by "Lee, Ann" and "Ann Lee <ann@x.org>", "u/ann" and "ann", 007 and 7."""
    for part in re.split("[<>]", alias):
        if not ADDRESS.fullmatch(part):
            part = "".join(sorted(re.findall(r"[^\W_]+", part.rstrip("/").rpartition("/")[2]))).lstrip("0")
        yield part


def earlier_details(person: Person) -> list[Author]:
    """The person as each import or editor described them. Any of these may have been a mistake."""
    stated = person.stated_details.values_list("name", "handle", "email").distinct() if person.pk else []
    return [
        Author(person.source, person.author_id, name or "", handle or "", email or "")
        for name, handle, email in stated
    ]


def is_siteless_table(source: str) -> bool:
    """Whether the source is a table that names no site, and whose author ids are thus its own."""
    return source.partition(":")[0] == DEFAULT_NETWORK


def has_separate_ids(source: str) -> bool:
    """Whether the user answered that this table's numbers do not mean the pool's people."""
    return source.startswith(f"{DEFAULT_NETWORK}:")


def is_distinctive(alias: str, source: str) -> bool:
    """Whether the alias could mean the same person in another file, which a row's number does not."""
    if not SERIAL.fullmatch(alias):
        return True
    return bool(LONG_NUMBER.fullmatch(alias)) and not has_separate_ids(source)


def identity_across_pools(person: Person) -> tuple[str, str, str | int | None]:
    """Return a key that one author's rows in several pools share. A row number needs an address too."""
    is_local = is_siteless_table(person.source) and not is_distinctive(person.folded_id, person.source)
    return person.source, person.author_id, (person.email.lower() or person.pool_id) if is_local else None


def clues_to_keep(pool: Pool, author: Author, alias: str, *, everywhere: bool) -> set[str]:
    """Return the clues to store when somebody leaves. With `everywhere`, they hold in all pools."""
    clues = exact_clues(pool, author, alias)
    is_id = alias == fold_id(author.author_id)
    if ADDRESS.fullmatch(alias):
        if is_id or everywhere:
            clues.add(THEIRS_ANYWHERE)
    elif is_distinctive(alias, author.source):
        # A table's id could be from any site, and any site's alias could become a table's id.
        site = "any site" if is_id and is_siteless_table(author.source) else "a table's id"
        clues |= {f"{site}, {place}" for place in _places(pool, author, alias, everywhere=everywhere)}
    return clues


def clues_to_check(pool: Pool, author: Author, alias: str) -> set[str]:
    """Return the clues of an author being imported. Any that was stored shows them to be excluded."""
    clues = exact_clues(pool, author, alias)
    if is_distinctive(alias, author.source):
        sites = ["any site"]
        if alias == fold_id(author.author_id) and is_siteless_table(author.source):
            sites.append("a table's id")
        places = _places(pool, author, alias, everywhere=True)
        clues |= {f"{site}, {place}" for site in sites for place in places}
    return clues


def exact_clues(pool: Pool, author: Author, alias: str) -> set[str]:
    """Return the clues that no stranger shares: the same account, or the same address as well."""
    clues = set()
    if alias == fold_id(author.author_id):
        places = _pool_identifiers(pool) if is_siteless_table(author.source) else [ANYWHERE]
        clues |= {f"an id on {author.source}, {place}" for place in places}
    if author.email and alias != fold_id(author.email):
        clues.add(f"beside the address {fold_id(author.email)}")
    return clues


def _places(pool: Pool, author: Author, alias: str, *, everywhere: bool) -> list[str]:
    is_display_name = alias not in map(fold_id, (author.author_id, author.handle, author.email))
    return _pool_identifiers(pool) + ([ANYWHERE] if everywhere and not is_display_name else [])


def _pool_identifiers(pool: Pool) -> list[str]:
    """Identify the pool in two ways: its time survives renaming, and its name survives remaking it."""
    return [f"pool made at {pool.created_at.timestamp()}", f"pool named {pool.name.lower()}"]


def sentences(text: str) -> list[str]:
    """Each sentence's letters and digits, which stay the same however a file marks the text up."""
    parts = _SENTENCE_END.split(html.unescape(text))
    letters = (_NOT_A_WORD.sub("", normalize("NFKC", part).casefold()) for part in parts)
    return list(filter(None, letters)) or [text]


def texts_of(person: Person) -> list[str]:
    return list(person.posts.values_list("text", flat=True)) if person.pk else []


def sentences_of(person: Person) -> set[str]:
    return {sentence for text in texts_of(person) for sentence in sentences(text)}


def repeated_length(texts: Iterable[str], is_theirs: Callable[[str], bool]) -> tuple[int, int]:
    """The length of the distinct posts that are mostly somebody's sentences, and that of all of them."""
    repeated = total = 0
    for post in {tuple(sentences(text)) for text in texts}:
        length = len("".join(post).encode())
        total += length
        if 2 * len("".join(filter(is_theirs, post)).encode()) >= length:
            repeated += length
    return repeated, total


def repeat_known_posts(texts: Iterable[str], is_theirs: Callable[[str], bool]) -> bool:
    """Whether posts under somebody's alias repeat enough of their sentences, or hold nothing else."""
    repeated, total = repeated_length(texts, is_theirs)
    return repeated >= DISTINCTIVE_LENGTH or 0 < repeated == total
