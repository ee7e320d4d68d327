"""Made-up posts about tools that WordNet does not know, and made-up graphs that do."""

from recruit.services.crowds import crowds
from recruit.services.pools.linkers import graph_folder
from tests.recruit.app.community import post
from tests.recruit.graph_providers.helpers import item

TABLE = """name,aliases,types,description
Kubernetes,k8s,container orchestration platform,runs containers on a cluster
Nomad,,container orchestration platform,a scheduler
Postgres,psql,database,
"""
ITEMS = [
    item(1, "Kubernetes", aliases=["k8s"], types=[2], gloss="runs containers on a cluster"),
    item(2, "software"),
    item(3, "Zorblat", gloss="a word that three people use"),
]
POSTS = [
    *(post(name, f"We moved to Kubernetes, or k8s, says {name}.") for name in ("ann", "bob", "cy")),
    *(post(name, f"The Zorblat is late again for {name}.") for name in ("dee", "eve", "flo")),
    *(post("gil", f"My secret is Quuxwort, on day {day}.") for day in range(9)),
    post("hal", "Choosing a container orchestration platform is a chore."),
]


def sense(actor, pool, query):
    """The name of the likeliest concept that the pool's graphs offer for the query's first phrase."""
    pool.refresh_from_db()
    senses = crowds.search(actor, pool, query)["phrases"][0]["senses"]
    return senses[0]["name"] if senses else None


def files(workspace):
    return sorted(path.name for path in graph_folder(str(workspace.pk)).glob("*"))
