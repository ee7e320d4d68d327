"""Time Muster beside its peers, and print one table. docs/performance.md has the current figures."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import answering, commands, contention, formation, ingest, linking, pages, sources
from benchmarks.common import DATA, report
from benchmarks.fixtures import Stock

PARTS = {
    "reading": sources.figures,
    "linking": linking.figures,
    "congress": ingest.congress_figures,
    "importing": ingest.figures,
    "celery": ingest.celery_figures,
    "crowds": formation.figures,
    "greedy": formation.greedy_figures,
    "answering": answering.figures,
    "contention": contention.figures,
    "pool-pages": pages.pool_figures,
    "campaign-pages": pages.campaign_figures,
    "start-up": commands.start_up_figures,
    "commands": commands.figures,
    "replay": commands.replay_figures,
    "backup": commands.backup_figures,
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
        stock = Stock(Path(options.keep or scratch).absolute(), options.people)
        stock.folder.mkdir(parents=True, exist_ok=True)
        report(figure for name in options.parts or PARTS for figure in PARTS[name](stock))


if __name__ == "__main__":
    main()
