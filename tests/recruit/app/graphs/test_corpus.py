import gzip
import json

import pytest

from benchmarks.common import DATA
from recruit.services.crowds import crowds
from recruit.services.graphs import graphs
from tests.conftest import run_jobs
from tests.recruit.app.graphs.samples import sense


@pytest.mark.realdata
@pytest.mark.one_database
def test_wikidata_items_change_how_newsgroup_topics_are_read(actor, ingest):
    """Every fifth post is enough, and quicker."""
    lines = gzip.decompress((DATA / "crowds/newsgroups/posts.jsonl.gz").read_bytes()).splitlines()
    pool = ingest(map(json.loads, lines[::5])).pool

    def read():
        agency = sense(actor, pool, "space agency")
        expansions = crowds.search(actor, pool, "space agency")["expansions"]
        phrases = crowds.search(actor, pool, "Toronto Maple Leafs")["phrases"]
        return (
            agency,
            any(each["origin"] == "graph" and each["phrase"] == "NASA" for each in expansions),
            len(phrases) == 1,
        )

    assert read() == (None, False, False)
    graph = graphs.add_file(actor, DATA / "graphs/wikidata-fb15k.jsonl.gz")
    run_jobs()
    graphs.use(actor, pool, graph)
    run_jobs()
    assert read() == ("space agency", True, True)
