"""Made-up posts, enough for several of the trial site's small segments."""

import json
import random

TOPICS = {
    "bird": ["owl", "heron", "sparrow", "robin", "duck", "hawk"],
    "bread": ["sourdough", "bagel", "baguette", "rye", "brioche", "muffin"],
    "jazz": ["saxophone", "trumpet", "piano", "bebop", "swing", "trombone"],
}
PLACES = ["market", "river", "station", "library", "harbour", "orchard", "school", "bridge", "festival"]
QUERIES = list(TOPICS)


def made_up(count):
    rng = random.Random(0)
    for number in range(count):
        author = rng.randrange(60)
        topic = QUERIES[author % 3 if rng.random() < 0.7 else rng.randrange(3)]
        kind, (here, there) = rng.choice(TOPICS[topic]), rng.sample(PLACES, 2)
        text = f"From the {here} to the {there}, {rng.randrange(99)} of us talked {topic}, mostly the {kind}."
        yield json.dumps({"author": f"person-{author}", "id": str(number), "text": text}) + "\n"


POSTS = list(made_up(800))
FIRST_POSTS, LATER_POSTS = POSTS[:100], POSTS[100:]


def essence(crowds):
    """Who is seated, in order, and why. Row ids differ from one import to another."""
    return [
        [(each["author"], round(each["score"], 6), each["matching_posts"]) for each in crowd["members"]]
        for crowd in crowds
    ]
