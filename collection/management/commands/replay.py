from collections.abc import Mapping, Sequence
from itertools import product
from pathlib import Path
from typing import Any

from django.core.management.base import CommandParser
from rich.table import Table

from collection.estimation import DEFAULT_ESTIMATOR, ESTIMATORS
from collection.policies import DEFAULT_POLICY, DEFAULT_SELECTOR, POLICIES, make_policy
from collection.replay import (
    PAPER_STEP,
    Affinities,
    Log,
    Outcome,
    mean_counts,
    mean_figures,
    read_log,
    replay,
)
from collection.selection import SELECTORS
from collection.target import parse_target
from muster.commands import WorkspaceCommand
from muster.errors import MusterError

OBSTACLES_SHOWN = 10
PLOT_FORMATS = (".png", ".svg", ".pdf")


class Command(WorkspaceCommand):
    help = "Run policies against a recorded log, to see what they would collect and cost."

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("log", type=Path, help="a table of worker, entity, value and time")
        add("-k", type=int, required=True, metavar="N", help="how many entities to collect")
        add(
            "--policy", action="append", choices=[*POLICIES, "all"], help="repeat to compare (default: steer)"
        )
        add(
            "--attribute",
            action="append",
            metavar="COLUMN",
            help="balance on this column; repeat for several",
        )
        add("--crossed", action="store_true", help="give every combination of the attributes its own quota")
        add(
            "--target",
            action="append",
            help='shares or counts, such as "1950s=2,1960s=1", once an attribute (default: equal shares)',
        )
        add("--seed", type=int, default=0)
        add("--runs", type=int, default=1, help="average over this many seeds, starting at --seed")
        add("--estimator", choices=ESTIMATORS, default=DEFAULT_ESTIMATOR)
        add("--selector", choices=SELECTORS, default=DEFAULT_SELECTOR, help="for crowddec")
        add("--pool", help="take priors from the posts in this pool; the log's workers are its author ids")
        add("--time-order", action="store_true", help="follow the log's own times, as the CrowdDEC paper did")
        add(
            "--step",
            type=float,
            help="the length of a time point, in hours or the log's own unit (default: 5)",
        )
        add("--trace", type=Path, metavar="FILE", help="write one line of JSON per task")
        add("--plot", type=Path, metavar="FILE", help="draw the comparison, as .png, .svg or .pdf")
        add("--json", action="store_true", help="print one line of JSON per policy")

    def handle(self, *args: Any, **options: Any) -> None:
        chosen = options["policy"] or [DEFAULT_POLICY]
        settings = {key: options[key] for key in ("estimator", "selector")}
        policies = {name: make_policy(name, **settings) for name in (POLICIES if "all" in chosen else chosen)}
        _check(options, len(policies))
        targets = [parse_target(each) for each in options["target"] or ()]
        log = read_log(options["log"], options["attribute"] or ())
        step = PAPER_STEP if options["step"] is None and options["time_order"] else options["step"]
        affinities = None if options["pool"] is None else self._priors(log, options)

        runs = list(product(policies, range(options["seed"], options["seed"] + options["runs"])))
        outcomes: dict[str, list[Outcome]] = {name: [] for name in policies}
        with self.progress() as report:
            for done, (name, seed) in enumerate(runs):
                report(done / len(runs), name)
                outcomes[name].append(
                    replay(
                        log,
                        policies[name],
                        options["k"],
                        seed=seed,
                        targets=targets,
                        crossed=options["crossed"],
                        affinities=affinities,
                        time_step=step,
                    )
                )
        _save(outcomes, options["trace"], options["plot"])
        self._show(outcomes, options["k"], as_json=options["json"])

    def _priors(self, log: Log, options: dict[str, Any]) -> Affinities:
        # The recruiting half is slow to import, and most replays do without it.
        from recruit.formation.targets import Wanted
        from recruit.management.opening import open_pool
        from recruit.services.crowds import targets

        pool, workers = open_pool(self, self.actor(options), options["pool"]), log.repertoires
        names = dict.fromkeys(log.names.values())
        found = targets.affinities_of_authors(pool, [Wanted(name) for name in names], workers)
        if not found:
            raise MusterError(f"None of the log's workers is the author id of anybody with posts in {pool}.")
        if strangers := len(workers) - len(found):
            self.stderr.write(
                f"{strangers:,} of the log's {len(workers):,} workers get no prior from {pool}."
            )
        return {who: {value: each[name] for value, name in log.names.items()} for who, each in found.items()}

    def _name_obstacle(self, run: Outcome) -> None:
        if len(run.log.attributes) > 1 and not run.target.mix.keeps_surplus:
            missing = [" with ".join(run.log.names[value] for value in each) for each in run.target.obstacles]
            self.stderr.write(f"Nobody left knew another of: {'; '.join(missing[:OBSTACLES_SHOWN])}.")

    def _show(self, outcomes: Mapping[str, Sequence[Outcome]], size: int, *, as_json: bool) -> None:
        table = Table("Policy", "Collected", "KL", "Answers", "Passes", "People", box=None)
        for name, runs in outcomes.items():
            figures = mean_figures(runs)
            if as_json:
                self.write_json({"policy": name, **figures, "values": mean_counts(runs)})
            table.add_row(
                name, *(f"{n:.4f}" if key == "kl" else f"{round(n, 1):,}" for key, n in figures.items())
            )
            if short := sum(run.figures["collected"] < size for run in runs):
                self.stderr.write(
                    f"{name}: the log ran out before {size:,} entities in {short} of {len(runs)} runs."
                )
                self._name_obstacle(min(runs, key=lambda run: run.figures["collected"]))
        if not as_json:
            self.console.print(table)


def _check(options: Mapping[str, Any], policies: int) -> None:
    if options["runs"] < 1:
        raise MusterError("--runs must be at least 1.")
    if options["step"] is not None and not options["time_order"]:
        raise MusterError("--step applies only with --time-order.")
    if options["trace"] and policies * options["runs"] > 1:
        raise MusterError("A trace follows one run: give one --policy, and no --runs.")
    if options["plot"] and options["plot"].suffix.lower() not in PLOT_FORMATS:
        raise MusterError(f"The plot's name must end in one of {', '.join(PLOT_FORMATS)}.")
    for path in filter(None, (options["trace"], options["plot"])):
        if path.exists() and options["log"].exists() and path.samefile(options["log"]):
            raise MusterError(f"Writing to {path} would overwrite the log.")


def _save(outcomes: Mapping[str, Sequence[Outcome]], trace: Path | None, plot: Path | None) -> None:
    try:
        if trace:
            [[outcome]] = outcomes.values()
            trace.write_text("".join(outcome.trace()), encoding="utf-8")
        if plot:
            from collection.replay.plot import plot_comparison  # matplotlib is slow to import.

            plot_comparison(outcomes, plot)
    except OSError as error:
        raise MusterError(f"{error.filename} cannot be written: {error.strerror}.") from error
