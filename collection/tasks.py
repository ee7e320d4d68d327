from collection.models import Batch
from collection.services.campaigns import reference_loading, references, timetable
from collection.services.curating import known, reference_links
from collection.services.inviting import invitations
from collection.services.workers import priors
from collection.services.working import rejoining
from muster.jobs.execution import Run, handler


@handler("send")
def send(run: Run) -> None:
    if batch := Batch.objects.filter(pk=run.job.arguments["batch"]).first():
        invitations.deliver(run, batch)


@handler("known-names")
def load_known_names(run: Run) -> None:
    known.add_all(run, **run.job.arguments)
    reference_links.link_all(run, run.job.arguments["campaign"])


@handler(references.LOAD)
def load_reference_list(run: Run) -> None:
    reference_loading.load(run)


@handler(references.PURGE)
def purge_reference_lists(run: Run) -> None:
    reference_loading.purge(run)


@handler("mail-link")
def mail_link(run: Run) -> None:
    rejoining.mail_link(run.job.arguments["worker"])


@handler(timetable.KIND)
def keep_timetable(run: Run) -> None:
    timetable.run_job(run.actor, run.job.arguments["campaign"])


@handler("priors")
def read_posts(run: Run) -> None:
    priors.run_job(run.job.arguments["campaign"])
