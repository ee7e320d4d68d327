"""Small made-up pools."""

import random
import tempfile
from pathlib import Path

from recruit.graph import Concept, Graph
from recruit.index import Index, IndexedPost, write_segment
from recruit.linking import Linker

CONCEPTS = [
    Concept("t:sport", "sport", gloss="a game played for exercise"),
    Concept("t:hockey", "hockey", {"ice hockey": 1}, broader=["t:sport"]),
    Concept("t:tennis", "tennis", broader=["t:sport"]),
    Concept("t:rowing", "rowing", broader=["t:sport"]),
    Concept("t:curling", "curling", broader=["t:sport"]),
    Concept("t:puck", "puck", related=["t:hockey"]),
    Concept("t:java-coffee", "java", {"java": 0.7}, "a drink brewed from roasted beans"),
    Concept("t:espresso", "espresso", broader=["t:java-coffee"]),
    Concept("t:java-language", "Java", {"Java": 0.3}, "a programming language"),
    Concept("t:bytecode", "bytecode", related=["t:java-language"]),
    Concept("t:canine", "canine"),
    Concept("t:dog", "dog", broader=["t:canine"]),
    Concept("t:secretary", "secretary of state"),
]
THEMES = {
    "hockey": ["sport", "hockey", "puck", "goalie", "rink", "skates"],
    "tennis": ["sport", "tennis", "racket", "volley", "clay", "deuce"],
    "rowing": ["sport", "rowing", "oar", "regatta", "scull", "coxswain"],
    "coder": ["java", "bytecode", "compiler", "programming", "heap", "maven"],
    "cloud": ["kubernetes", "pods", "helm", "cluster", "ingress", "big data"],
}
FILLER = [
    a + b + c
    for a in "bdfgklmnprstvz"
    for b in ("al", "om", "ur", "ik")
    for c in ("ab", "on", "ut", "ix", "em")
]


def sentence(rng, words, glue=("the", "with a", "and", "of")):
    words = [*words, *rng.sample(FILLER, 5)]
    rng.shuffle(words)
    return " ".join(f"{rng.choice(glue)} {word}" for word in words)


def community(seed=0):
    """(author, text) rows. Authors are named after their theme, and hockey has the most and keenest."""
    rng = random.Random(seed)
    rows = [(f"idler{n % 40}", sentence(rng, [])) for n in range(500)]
    for theme, words in THEMES.items():
        for person in range(8 if theme == "hockey" else 4):
            for _ in range(7 if theme == "hockey" else 6):
                rows.append((f"{theme}{person}", sentence(rng, [words[0], *rng.sample(words[1:], 3)])))
    rows += [(f"barista{n % 2}", sentence(rng, ["java", "espresso", "roasted beans"])) for n in range(6)]
    return [*rows, ("walker", sentence(rng, ["dog"]))]


def posts_of(rows, first_id=1):
    people = {}

    def post(number, author, text, moment=None):
        person = people.setdefault(author, first_id + len(people))
        return IndexedPost(number, person, "made-up", author, text, moment and moment.timestamp())

    return [post(number, *row) for number, row in enumerate(rows, first_id)]


def english():
    return Linker("en", [Graph.build(CONCEPTS)])


def index_of(folder, posts, linker, segments=1):
    parent = Path(tempfile.mkdtemp(dir=folder))
    for number in range(segments):
        write_segment(parent / str(number), posts[number::segments], linker)
    return Index([parent / str(number) for number in range(segments)], linker)


def authors(crowd):
    return [member["author"] for member in crowd["members"]]


def themes(crowd):
    return [author.rstrip("0123456789") for author in authors(crowd)]
