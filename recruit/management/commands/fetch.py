import os
from argparse import ArgumentParser
from typing import Any

from muster.commands import WorkspaceCommand
from muster.errors import MusterError
from muster.jobs.models import Job
from muster.workspaces.access import Actor
from recruit.management.reporting import report_import
from recruit.models import Fetch, Import
from recruit.services.imports import fetching, imports
from recruit.services.pools import pools
from recruit.services.pools.schedule import IMPORT, finish_upkeep, run_to_completion

# Not a flag, since other users of a machine can read a command line.
SECRET_VARIABLE = "MUSTER_FETCH_SECRET"


class Command(WorkspaceCommand):
    help = "Fetch posts from Mastodon or Bluesky into a pool."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.epilog = f"Put a Mastodon access token or a Bluesky app password in {SECRET_VARIABLE}."
        parser.add_argument("network", choices=Fetch.Network.values)
        parser.add_argument("--pool", required=True, help="made if it does not exist")
        parser.add_argument(
            "--language", type=str.lower, default="", help="of a new pool, such as es (default: en)"
        )
        parser.add_argument("--server", default="", help="such as mastodon.social")
        parser.add_argument("--hashtag", action="append", default=[], help="Mastodon; can be repeated")
        parser.add_argument("--account", action="append", default=[], help="Bluesky; can be repeated")
        parser.add_argument("--search", default="", help="Bluesky; needs --login")
        parser.add_argument("--login", default="", help="the Bluesky handle to sign in as")
        parser.add_argument("--max-posts", type=int, default=fetching.DEFAULT_POSTS)
        parser.add_argument("--resume", action="store_true", help="go on with the fetch that last stopped")
        parser.add_argument("--json", action="store_true", help="print the counts as JSON")

    def handle(self, **options: Any) -> None:
        actor = self.actor(options)
        origin = self.resume(actor, options) if options["resume"] else self.start(actor, options)
        assert origin.job
        assert origin.pool
        job, pool, stopped = origin.job, origin.pool, ""
        with self.progress() as watcher:
            try:
                run_to_completion(job, watcher)
            except MusterError as error:
                stopped = str(error)
            except KeyboardInterrupt:
                stopped = "Interrupted."
            origin.refresh_from_db()
            if origin.job is None or origin.job.kind != IMPORT:
                finish_upkeep(pool)
                raise MusterError(stopped)
            counts = imports.wait(origin, watcher)
        report_import(self, origin, counts, options["json"])
        if stopped:
            raise MusterError(f"{stopped} What had been fetched is in the pool; --resume fetches the rest.")

    def start(self, actor: Actor, options: dict[str, Any]) -> Import:
        request = fetching.FetchRequest(
            network=options["network"],
            server=options["server"],
            hashtags=options["hashtag"],
            accounts=options["account"],
            query=options["search"],
            login=options["login"],
            max_posts=options["max_posts"],
        )
        secret = os.environ.get(SECRET_VARIABLE, "")
        return fetching.start(actor, options["pool"], request, secret, options["language"])

    def resume(self, actor: Actor, options: dict[str, Any]) -> Import:
        fetch = pools.find(actor, options["pool"]).fetches.filter(network=options["network"]).last()
        if fetch is None:
            raise MusterError("No fetch from that network into that pool has stopped early.")
        # A fetch whose process was killed has not ended, so this command takes its job over.
        if fetch.job.state in Job.UNFINISHED:
            return fetch.imports.latest("pk")
        return fetching.resume(actor, fetch)
