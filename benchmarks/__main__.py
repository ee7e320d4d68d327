"""Time Muster beside its peers, and print one table. docs/performance.md has the current figures."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    answering,
    campaign_shapes,
    commands,
    contention,
    entity_table,
    formation,
    ingest,
    linking,
    pages,
    pool_changes,
    postgresql,
    references,
    sources,
)
from benchmarks.common import DATA, report
from benchmarks.fixtures import Fixtures

PARTS = {
    "reading": sources.timings,
    "workbook": sources.workbook_timings,
    "linking": linking.timings,
    "congress": ingest.congress_timings,
    "importing": ingest.timings,
    "serial": ingest.serial_timings,
    "celery": ingest.celery_timings,
    "crowds": formation.timings,
    "greedy": formation.greedy_timings,
    "answering": answering.timings,
    "answering-postgresql": answering.postgresql_timings,
    "values": campaign_shapes.value_timings,
    "recruits": campaign_shapes.recruit_timings,
    "attributes": campaign_shapes.attribute_timings,
    "reference-list": references.timings,
    "contention": contention.timings,
    "pool-pages": pages.pool_timings,
    "people-pages": pages.people_timings,
    "campaign-pages": pages.campaign_timings,
    "entity-table": entity_table.timings,
    "start-up": commands.start_up_timings,
    "commands": commands.timings,
    "replay": commands.replay_timings,
    "backup": commands.backup_timings,
    "erasure": commands.erasure_timings,
    "pool-changes": pool_changes.timings,
    "filters": pool_changes.filter_timings,
    "graphs": pool_changes.graph_timings,
    "postgresql": postgresql.timings,
    "postgresql-pages": postgresql.page_timings,
}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"any of {', '.join(PARTS)} (default: all)")
    parser.add_argument("--people", type=int, default=1_000_000, help="the large size (default: a million)")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="keep the pools there for the next run")
    options = parser.parse_args()
    if unknown := [name for name in options.parts if name not in PARTS]:
        parser.error(f"there is no part {unknown[0]}; choose from {', '.join(PARTS)}")
    if not DATA.is_dir():
        parser.error(f"the public data is not in {DATA}; name its folder in MUSTER_DATA")
    with tempfile.TemporaryDirectory() as scratch:
        fixtures = Fixtures(Path(options.keep or scratch).absolute(), options.people)
        fixtures.folder.mkdir(parents=True, exist_ok=True)
        report(timing for name in options.parts or PARTS for timing in PARTS[name](fixtures))


if __name__ == "__main__":
    main()
