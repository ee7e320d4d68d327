from dataclasses import replace

from django.urls import reverse

from muster.jobs.details import Details, describes, result_figures
from muster.jobs.models import Job
from recruit.models import Fetch, Import, LiveGraph, Pool, StoredGraph
from recruit.services.pools import schedule


@describes(schedule.UNDO, schedule.UPKEEP, schedule.RELINK)
def pool_job(job: Job) -> Details:
    if (pool := Pool.objects.filter(pk=job.arguments["pool"]).first()) is None:
        return Details(obstacle="Its pool no longer exists.")
    return Details(f"the pool {pool}", reverse("recruit:pool", args=[job.workspace.slug, pool.pk]))


def import_or_pool(job: Job) -> Details:
    origin = Import.objects.filter(job=job).first()
    return Details(f"the import of {origin}", origin.get_absolute_url()) if origin else pool_job(job)


@describes(schedule.IMPORT)
def import_job(job: Job) -> Details:
    figures = result_figures(
        job, added="Posts added", skipped="Skipped", posts="Posts in the pool", people="People"
    )
    obstacle = "Muster keeps no copy of what a stopped import was to read, so start a new one."
    asked = job.state == Job.State.DONE and not job.result
    note = "This job imported nothing: it stopped to ask a question about the files." if asked else ""
    return replace(import_or_pool(job), figures=figures, note=note, obstacle=obstacle)


@describes(schedule.FETCH)
def fetch_job(job: Job) -> Details:
    resumable = Fetch.objects.filter(job=job).exists()
    obstacle = "" if resumable else "Muster no longer has what this fetch needs to go on, so start a new one."
    return replace(import_or_pool(job), figures=result_figures(job, posts="Posts fetched"), obstacle=obstacle)


@describes(schedule.READ, schedule.SEGMENT)
def child_job(job: Job) -> Details:
    return Details(obstacle="It is a part of another job, and cannot run alone.")


@describes(schedule.BUILD_GRAPH)
def graph_job(job: Job) -> Details:
    if (graph := StoredGraph.objects.filter(pk=job.arguments["graph"]).first()) is None:
        return Details(obstacle="Its graph no longer exists.")
    figures = {"Concepts": graph.concept_count} if graph.ready else {}
    return Details(f"the graph {graph}", graph.get_absolute_url(), figures)


@describes(schedule.LOOK_UP)
def look_up_job(job: Job) -> Details:
    figures = result_figures(job, asked="Phrases asked about", found="Found")
    if (graph := LiveGraph.objects.filter(pk=job.arguments["graph"]).first()) is None:
        return replace(pool_job(job), figures=figures, obstacle="These look-ups have been turned off.")
    url = reverse("recruit:look-ups", args=[job.workspace.slug, graph.pool_id, graph.service])
    return Details(f"the look-ups in {graph}", url, figures)
