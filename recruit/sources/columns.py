"""Which column of a table holds which field of a post, going by the headings and then by the cells."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import product

from muster.files.dates import looks_like_date
from muster.files.headers import WantedColumns, label_key, position_of
from recruit.sources.authors import is_display_name, is_nobody

REQUIRED = ("author", "text")
# What a heading calls the author, as in “User ID” or “author.username”.
AUTHOR_WORDS = (
    *("author", "authors", "authormeta", "user", "from", "sender", "creator", "poster", "commenter"),
    *("reviewer", "respondent", "participant", "member", "person"),
)
# These can also mean the page that a post is on.
ACCOUNT_WORDS = ("account", "owner", "profile")


def _keys(names: str, of: Sequence[str] = ("",)) -> list[str]:
    return [label_key(subject + name) for subject, name in product(of, names.split())]


_ANYBODY = ("", *AUTHOR_WORDS, *ACCOUNT_WORDS)
_ID_WORDS = "id_str id ids did uid channel_id"
AUTHOR_IDS = _keys(_ID_WORDS, AUTHOR_WORDS)
ACCOUNT_IDS = _keys(_ID_WORDS, ACCOUNT_WORDS) + _keys("did")
AUTHORS = [*AUTHOR_WORDS, *_keys("posted_by by account owner")]
HANDLES = _keys("screen_name handle", _ANYBODY) + _keys("username login acct unique_id", _ANYBODY)
EMAILS = _keys("email email_address mail", _ANYBODY) + _keys("recipient_email")
LINKS = _keys("profile_url profile_link channel_url", _ANYBODY) + _keys("url link", AUTHOR_WORDS)
NAMES = _keys("display_name full_name full_names name nickname", _ANYBODY)
DISPLAY_NAMES = set(NAMES) - set(HANDLES)  # “User name” is usually a handle.

# Each field's usual headings, best first.
COLUMNS = {
    "author": [*AUTHOR_IDS, *AUTHORS, *ACCOUNT_IDS, *HANDLES, *EMAILS, *LINKS, "responseid", *NAMES],
    "text": _keys(
        "full_text text tweet_text post_text text_original text_display body content raw_content message "
        "message_text comment_text comment_body comment tweet post selftext review_text review_body review "
        "answer caption abstract abstract_note comment_content video_description desc title"
    ),
    "id": _keys("id_str id post_id tweet_id status_id message_id comment_id"),
    "date": _keys(
        "created_at created_utc datetime timestamp date created creation_date posted_at published_at "
        "published post_date date_posted posted time"
    ),
    "title": _keys("title subject article_title document_title"),
    "long_text": _keys("note_tweet_text extended_tweet_full_text"),
    "handle": HANDLES,
    "name": NAMES + AUTHORS,
    "link": [*LINKS, "profile"],
    "email": EMAILS,
    "network": _keys("network platform"),
}
# An address or a handle that serves as the author's id is still the way to reach them.
SHARED_WITH_AUTHOR = ("handle", "link", "email")

# A path that ends in one of these holds the value of the key before it, as in “content.rendered”.
_VALUE_KEY = re.compile(r"(?:\.(?:value|rendered|parts|runs|\$\w+)){1,3}$")
# In “from_user_id” and “authorships.author.id”, the first word adds nothing.
_DOUBLED_AUTHOR = re.compile("^(?:authorships|authors?|creator|from(?:id)?)(?=author|user)")
_COMMENT = re.compile(r"comment[._ ]", re.IGNORECASE)
_OTHER_POST = re.compile("quot|retweet|repost|reblog|forward|repl[yi]|parent|mention|referenc|embed")
_OTHER_EVENT = re.compile(
    "birth|join|regist|since|updat|edit|modif|expir|last|delet|remov|"
    "collect|scrap|retriev|fetch|crawl|download|export|access|added|query"
)
_TIME_WORD = re.compile(
    "time|date|year|epoch|utc|unix|when|creat|posted|published|sent$|^(?:.*server)?ts$|^column"
)
_POSTS_OWN = re.compile("post|tweet|message|comment")

Sample = Sequence[Sequence[str]]


def wanted_columns(chosen: Mapping[str, str]) -> WantedColumns:
    return WantedColumns(
        COLUMNS, REQUIRED, {field: name for field, name in chosen.items() if field in COLUMNS}
    )


class Columns:
    """Finds the `positions` of the fields among a table's headings. `keys` are the headings, normalised."""

    def __init__(self, headings: Sequence[str], sample: Sample, chosen: Mapping[str, str]) -> None:
        self.headings, self._sample = headings, sample
        places = {field: position_of(name, headings) for field, name in chosen.items() if name}
        self.positions = {
            field: place for field, place in places.items() if place is not None and field in COLUMNS
        }
        if "text" not in chosen:
            self._choose("text", self._text_columns())
        text_heading = headings[self.positions["text"]] if "text" in self.positions else ""
        self.keys = [_relative_key(heading, text_heading) for heading in headings]
        if "author" not in chosen:
            self._choose("author", self._author_columns())
        for field in COLUMNS:
            if field not in chosen and field not in REQUIRED:
                candidates = self._date_columns() if field == "date" else self._columns_named(COLUMNS[field])
                self._choose(field, candidates)
        if "title" not in chosen and self._has_thread_titles():
            del self.positions["title"]

    @property
    def unused_author_column(self) -> int | None:
        """A column headed “Author” or the like, if a more stable one identifies the authors instead."""
        places = self._columns_named(AUTHORS)
        return next((place for place in places if place != self.positions.get("author")), None)

    @property
    def fallback_text_column(self) -> int | None:
        """The column that holds the text where the main one is empty, as in a table of two kinds of post."""
        places = self._columns_named(("selftext", "caption"))
        return next((place for place in places if place != self.positions.get("text")), None)

    def guest_ids(self, place: int) -> set[str]:
        """The numbers that a site gives to all who have no account, and so to people of several names."""
        names = self._columns_named((*HANDLES, *EMAILS, *NAMES))
        return {
            number
            for number in ("0", "-1")
            if any(len({row[name] for row in self._sample if row[place] == number}) > 1 for name in names)
        }

    def values(self, place: int) -> list[str]:
        """The column's cells in the sample, apart from empty ones."""
        return [row[place] for row in self._sample if row[place]]

    def key_of(self, field: str) -> str:
        return self.keys[self.positions[field]] if field in self.positions else ""

    @property
    def has_exact_ids(self) -> bool:
        """Whether letter case tells authors apart, as it does in YouTube's ids and not in a handle."""
        return self.key_of("author").endswith(("id", "ids", "idstr")) and self.key_of("author") not in HANDLES

    def _choose(self, field: str, candidates: Sequence[int]) -> None:
        taken = {
            place
            for other, place in self.positions.items()
            if other != "author" or field not in SHARED_WITH_AUTHOR
        }
        if (place := next((place for place in candidates if place not in taken), None)) is not None:
            self.positions[field] = place

    def _columns_named(self, names: Sequence[str]) -> list[int]:
        """Return the columns with these names, in the order of `names` but with empty columns last."""
        ranks = {name: rank for rank, name in reversed(list(enumerate(names)))}
        places = [place for place, key in enumerate(self.keys) if key in ranks]
        # Of two columns with one key, that with the longer heading shares more of its path with the text.
        return sorted(
            places,
            key=lambda p: (not self.values(p), ranks[self.keys[p]], -len(label_key(self.headings[p]))),
        )

    def _text_columns(self) -> list[int]:
        """Return the candidates for the text, best first. Nested keys, often other posts, rank lower."""
        ranked = []
        for place, heading in enumerate(self.headings):
            path = _VALUE_KEY.sub("", heading)
            parents, _, last = path.rpartition(".")
            for key, depth in ((label_key(path), 0), (label_key(last), path.count("."))):
                if key in COLUMNS["text"] and not _OTHER_POST.search(parents.lower()):
                    rank = COLUMNS["text"].index(key)
                    ranked.append((key == "title", not self.values(place), depth, rank, place))
        places = [place for *_, place in sorted(ranked)]
        if any(_COMMENT.match(self.headings[place]) and self.values(place) for place in places):
            # A table of comments repeats the post that each one answers.
            places.sort(key=lambda place: self.headings[place].lower().startswith("post"))
        keys = list(map(label_key, self.headings))
        if places and keys[places[0]] == "title" and "description" in keys:
            # Beside a title, as in a feed, a description is the text. Elsewhere it is the author's bio.
            places.insert(0, keys.index("description"))
        return places

    def _has_thread_titles(self) -> bool:
        """Whether most titles stand over different people's different texts, and so are not their words."""
        if not self.positions.keys() >= {"title", *REQUIRED}:
            return False
        title, author, text = (self.positions[field] for field in ("title", *REQUIRED))
        authors, texts = (
            Counter(each for each, _ in {(row[title], row[place]) for row in self._sample})
            for place in (author, text)
        )
        titles = self.values(title)
        return 2 * sum(authors[each] > 1 and texts[each] > 1 for each in titles) > len(titles)

    def _author_columns(self) -> list[int]:
        """Return the candidates for the author, best first. Display names rank low, as people share them."""
        people = {}
        for place in self._columns_named(COLUMNS["author"]):
            guests = self.guest_ids(place)
            people[place] = [each for each in self.values(place) if not (each in guests or is_nobody(each))]
        named_authors = max((len(set(people[p])) for p in people if self.keys[p] in AUTHORS), default=0)

        def drawbacks(place: int) -> tuple[bool, bool, bool]:
            key, values = self.keys[place], people[place]
            is_sparse = 2 * len(values) < len(self._sample)
            # A handle or an address that many authors have in common is a group's.
            is_shared = key not in AUTHOR_IDS and 2 * len(set(values)) < named_authors
            is_name = any(map(is_display_name, values)) if key in AUTHORS else key in DISPLAY_NAMES
            # Beside their full names, a list of authors has only initials.
            is_abbreviated = key == "authors" and "authorfullnames" in self.keys
            return is_sparse or is_shared, is_name, is_abbreviated

        return sorted(people, key=drawbacks)

    def _date_columns(self) -> list[int]:
        named = self._columns_named(COLUMNS["date"])
        readable = [place for place in named if self._holds_dates(place, numbers=True)]
        return readable or [*self._unnamed_date_columns(), *named]

    def _unnamed_date_columns(self) -> list[int]:
        places = []
        for place, key in enumerate(self.keys):
            is_about_author = key.startswith((*AUTHOR_WORDS, *ACCOUNT_WORDS))
            if is_about_author or _OTHER_POST.search(key) or _OTHER_EVENT.search(key):
                continue
            # Any id or count could be read as a Unix time or a year, so numbers need a heading's support.
            if self._holds_dates(place, numbers=bool(_TIME_WORD.search(key)) and not key.endswith("id")):
                places.append(place)
        # “Post Created” comes before “Page Created”.
        return sorted(places, key=lambda place: not _POSTS_OWN.match(label_key(self.headings[place])))

    def _holds_dates(self, place: int, numbers: bool) -> bool:
        values = self.values(place)[:20]
        return 2 * sum(looks_like_date(value, numbers=numbers) for value in values) > len(values)


def _relative_key(heading: str, text_heading: str) -> str:
    """A heading without the path that it shares with the text: “post.user.id” beside “post.text”."""
    path, home = _VALUE_KEY.sub("", heading).split("."), _VALUE_KEY.sub("", text_heading).split(".")
    if path[-1] == "_":  # Telethon's key for an object's type.
        path[-1] = "type"
    while len(path) > 1 and len(home) > 1 and path[0] == home[0]:
        del path[0], home[0]
    key = label_key(".".join(path))
    if _COMMENT.match(text_heading) and key != "commentid":
        key = key.removeprefix("comment") or key
    return _DOUBLED_AUTHOR.sub("", key)
