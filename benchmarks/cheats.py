"""Campaigns of 200 films with simulated cheats among ten honest simulated workers, through the live services.

Run with ``python -m benchmarks.cheats``. docs/checks.md describes the workers and has the figures.
"""

import argparse
import csv
import gzip
import os
import tempfile
from collections import defaultdict
from statistics import mean

import django

from benchmarks.common import DATA, print_header, print_row

LOGS = {"tweets": "movie_tweets.csv.gz", "redial": "movies_a.csv.gz"}


def repertoires(log: str) -> list[dict[str, str]]:
    """Return the films of each person in a log, with their eras, the longest lists first."""
    films: defaultdict[str, dict[str, str]] = defaultdict(dict)
    with gzip.open(DATA / "logs" / LOGS[log], "rt", encoding="utf-8") as lines:
        for row in csv.DictReader(lines):
            title = " ".join(row["entity"].split())
            films[row["worker"]][title] = row["value"] if row["value"] >= "1980s" else "Earlier"
    return sorted(films.values(), key=len, reverse=True)


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.cheats", description=__doc__)
    parser.add_argument("scenarios", nargs="*", metavar="SCENARIO", help="default: all")
    parser.add_argument("--log", choices=LOGS, default="redial")
    parser.add_argument("--famous", type=int, default=0, help="how many famous films everyone recognises")
    parser.add_argument("--first-name-only", action="store_true", help="checkers ignore the alternatives")
    parser.add_argument("--seeds", type=int, default=10)
    parser.add_argument("--first-seed", type=int, default=0)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(MUSTER_HOME=home, DJANGO_SETTINGS_MODULE="muster.settings")
        for name in ("DATABASE_URL", "REDIS_URL"):
            os.environ.pop(name, None)
        django.setup()
        report(options)


def report(options: argparse.Namespace) -> None:
    # These can be imported only after django.setup().
    from django.core.management import call_command

    from benchmarks import cheats_simulation

    call_command("migrate", verbosity=0)
    setting = cheats_simulation.HonestCrowd(
        repertoires(options.log), options.famous, not options.first_name_only
    )
    seeds = range(options.first_seed, options.first_seed + options.seeds)
    print_header("cheat", *cheats_simulation.CampaignResult._fields)
    for name in options.scenarios or cheats_simulation.SCENARIOS:
        runs = [cheats_simulation.run(name, setting, seed) for seed in seeds]
        print_row(name, *(f"{mean(column):.3f}" for column in zip(*runs, strict=True)))


if __name__ == "__main__":
    main()
