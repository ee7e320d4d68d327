"""A made-up village, and ways to look at a pool from outside."""

import json

from recruit.models import Person, Pool, Post
from recruit.services.crowds import crowds
from recruit.services.people.exclusions import Author, excluded_among
from recruit.services.pools import pools
from recruit.services.pools.indexes import open_index
from recruit.services.pools.linkers import wanted_linking

INTERESTS = {
    "ada": ("Ada Finch", "bird", ["owl", "heron"]),
    "ben": ("Ben Okafor", "bird", ["sparrow", "robin"]),
    "cleo": ("Cleo Marsh", "bird", ["duck", "heron"]),
    "dev": ("Dev Patel", "bird", ["hawk", "owl"]),
    "eli": ("Eli Brandt", "bread", ["sourdough", "bagel"]),
    "fay": ("Fay Lindqvist", "bread", ["baguette", "rye"]),
    "gus": ("Gus Moreau", "jazz", ["saxophone", "trumpet"]),
    "hana": ("Hana Sato", "jazz", ["piano", "bebop"]),
}
SENTENCES = [
    "The {kind} is the {topic} that {name} would cross the county for.",
    "Spent Sunday on {topic} notes, and {name} filled most pages with the {kind}.",
    "A newcomer asked {name} about {topic} books; start with the {kind}, always.",
]
POSTS = [
    {
        "author": author,
        "name": name,
        "id": f"{author}-{kind}-{month}",
        "text": sentence.format(kind=kind, topic=topic, name=name.split()[0]),
        "created_at": f"2024-{month:02}-15T12:00:00Z",
    }
    for author, (name, topic, kinds) in INTERESTS.items()
    for kind in kinds
    for month, sentence in enumerate(SENTENCES, 1)
]
BIRDERS = {"ada", "ben", "cleo", "dev"}


def empty_pool(actor, name):
    pool = pools.destination_pool(actor, name)
    pool.manifest = {"linking": wanted_linking(pool), "segments": []}
    pool.save()
    return pool


def post(author, text, **fields):
    return {"author": author, "text": text, **fields}


def write_posts(path, posts):
    path.write_text("".join(json.dumps(each) + "\n" for each in posts))
    return path


def found(actor, pool, query, **options):
    pool.refresh_from_db()
    return [member["author"] for member in crowds.search(actor, pool, query, **options)["members"]]


def snapshot():
    """Everything that a failed import must leave as it was."""
    pools = list(Pool.objects.all())
    return {
        "pools": list(Pool.objects.values()),
        "people": list(Person.objects.order_by("pk").values()),
        "posts": list(Post.objects.order_by("pk").values()),
        "files": sorted(path for pool in pools for path in pool.folder.rglob("*")),
    }


def assert_consistent(pool):
    """The rows, the counts, the index and the files all tell the same story."""
    pool.refresh_from_db()
    ids = sorted(Post.objects.filter(person__pool=pool).values_list("pk", flat=True))
    assert sorted(open_index(pool).column("post_ids").tolist()) == ids
    assert pool.post_count == len(ids)
    assert pool.person_count == pool.people.filter(posts__isnull=False).distinct().count()
    assert all(person.post_count == person.posts.count() for person in pool.people.all())
    assert {path.name for path in pool.folder.glob("*")} == {
        each["name"] for each in pool.manifest["segments"]
    }
    assert pool.departed == []


HERON = "A heron stood in the mill pond all morning"
NEW = "Something that was never imported before"


def stored(pool, source, author_id, *texts, **details):
    """A person with posts, without the cost of an import."""
    person = Person.objects.create(pool=pool, source=source, author_id=author_id, post_count=1, **details)
    origin = pool.imports.create(workspace=pool.workspace, state="done")
    for number, text in enumerate(texts):
        person.posts.create(origin=origin, digest=number, text=text)
    return person


def is_out(pool, *fields, texts=(NEW,), **details):
    return bool(excluded_among(pool, [Author(*fields, texts=texts, **details)]))
