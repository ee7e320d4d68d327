"""A made-up department whose people have a lab and a rank, and write some papers together."""

from recruit.services.imports import imports
from recruit.sources import ReadOptions
from tests.conftest import run_jobs
from tests.recruit.app.community import POSTS, post, write_posts

LABS = {"ada": "Oxford", "ben": "oxford", "cleo": "Leeds; York", "dev": "York", "eli": "Leeds"}
RANKS = {"ada": "senior", "ben": "junior", "cleo": "senior", "dev": "junior"}
ROWS = [
    *(each | {"lab": LABS.get(each["author"], ""), "rank": RANKS.get(each["author"], "")} for each in POSTS),
    post("ada; ben", "Counting every wading bird on the estuary at dawn"),
]
ABSTRACT = (
    "We report a survey of bird life across the county, in which volunteers counted the owl, the heron, the "
    "sparrow, the robin, the duck and the hawk through three seasons. Records from farmland, woodland and "
    "wetland sites were compared with older notes, and show steady declines near roads - but gains wherever "
    "hedges, ponds and meadows were restored. We discuss confidential implications for local planning."
)


def import_department(actor, folder):
    path = write_posts(folder / "department.jsonl", ROWS)
    origin = imports.import_files(actor, "Department", [path], ReadOptions(keep=["lab", "rank"]))
    run_jobs()
    origin.pool.refresh_from_db()
    return origin.pool
