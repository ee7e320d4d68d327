"""Post files and sites that several benchmarks use. They are slow to make, so a folder keeps them."""

import json
import os
import shutil
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from benchmarks import community, costs
from benchmarks.costs import Cost
from benchmarks.processes import PostgresServer, postgres_server
from benchmarks.sites import Site

POOL = "bench"
TENTH = "a tenth of the size"
BM25S_SCRIPT = Path(__file__).with_name("peers") / "bm25s_script.py"


@dataclass(frozen=True)
class Fixtures:
    folder: Path
    people: int  # The size of the large pool. The small one has a tenth as many.

    @property
    def sizes(self) -> tuple[int, int]:
        return self.people // 10, self.people

    def posts(self, people: int) -> Path:
        if not (path := self.folder / f"posts-{people}.jsonl").exists():
            community.write_community(path, people)
        return path

    def more_posts(self, people: int) -> Path:
        if not (path := self.folder / f"more-{people}.jsonl").exists():
            community.write_more(path, people)
        return path

    def new_site(self) -> tuple[Site, Cost]:
        """Return a site with its tables made and WordNet compiled, and what that cost."""
        ingest = "ingest", self.few_posts(), "--pool", "few"
        return self._cached("new", lambda site: costs.muster(site, *ingest))

    def few_posts(self) -> Path:
        path = self.folder / "few.jsonl"
        path.write_text(json.dumps({"author": "a", "text": "It's a warm-up (for spaCy's tokenizer)!"}) + "\n")
        return path

    def pool(self, people: int) -> tuple[Site, Cost]:
        def build(site: Site) -> Cost:
            shutil.copytree(self.new_site()[0].home, site.home)
            return costs.muster(site, "ingest", self.posts(people), "--pool", POOL)

        return self._cached(f"pool-{people}", build)

    def bm25s(self, people: int) -> tuple[Site, Cost]:
        """Return a site whose home folder is a bm25s index of the posts, and what building it cost."""
        return self._cached(
            f"bm25s-{people}", lambda site: costs.python(site, BM25S_SCRIPT, self.posts(people), site.home)
        )

    def campaign(self, entities: int, workers: int, shape: tuple[int, ...] = (8,)) -> Site:
        code = "import django; django.setup(); from benchmarks.campaigns import fill"

        def fill(site: Site) -> Cost:
            shutil.copytree(self.new_site()[0].home, site.home)
            return costs.python(site, "-c", f"{code}; fill({entities}, {workers}, {shape})")

        return self._cached("-".join(map(str, ["campaign", entities, workers, *shape])), fill)[0]

    @contextmanager
    def copy(self, original: Site, redis_url: str = "") -> Iterator[Site]:
        with (
            tempfile.TemporaryDirectory(dir=self.folder) as folder,
            Site(Path(folder), "", redis_url) as site,
        ):
            shutil.copytree(original.home, site.home)
            os.sync()  # Otherwise the site's first commit would wait for the whole copy to reach the disk.
            yield site

    @contextmanager
    def on_postgresql(self) -> Iterator[tuple[Site, PostgresServer]]:
        """Yield a site like `new_site` on a throwaway PostgreSQL, and that server."""
        with (
            postgres_server() as server,
            tempfile.TemporaryDirectory(dir=self.folder) as folder,
            Site(Path(folder), server.url()) as site,
        ):
            shutil.copytree(self.new_site()[0].home / "cache", site.home / "cache")
            site.muster("ingest", self.few_posts(), "--pool", "few")
            yield site, server

    @contextmanager
    def moved_to_postgresql(self, original: Site) -> Iterator[Site]:
        """Yield a copy of the site on a throwaway PostgreSQL."""
        with postgres_server() as server, tempfile.TemporaryDirectory(dir=self.folder) as folder:
            site = Site(Path(folder), server.url())
            shutil.copytree(original.home, site.home)
            site.muster("move")
            # Moving empties the cache, and the first crowd would then compile WordNet.
            shutil.copytree(original.home / "cache", site.home / "cache", dirs_exist_ok=True)
            server.vacuum(site.env["DATABASE_URL"])
            yield site

    def _cached(self, name: str, build: Callable[[Site], Cost]) -> tuple[Site, Cost]:
        """Build the site unless the folder has it. Return it, and what it cost when it was built."""
        site = Site(self.folder / name)
        if not (record := site.folder / "cost.json").exists():
            shutil.rmtree(site.home, ignore_errors=True)
            record.write_text(json.dumps(build(site)))
        return site, Cost(*json.loads(record.read_text()))


def pool_size(people: int) -> str:
    return f"{people:,} people"


def campaign_size(people: int) -> tuple[int, int]:
    """Return the numbers of entities and workers in the campaign that goes with a pool."""
    return people // 10, max(people // 1000, 20)
