"""What a job's page says about it. Each app's `job_details` module describes the kinds that it owns."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from django.utils.module_loading import autodiscover_modules

if TYPE_CHECKING:
    from muster.jobs.models import Job


@dataclass(frozen=True)
class Details:
    subject: str = ""  # What the job works on, such as "the pool Birders". Empty once that is deleted.
    subject_url: str = ""
    figures: Mapping[str, int] = field(default_factory=dict)  # Its result, under labels.
    note: str = ""  # What a job that is done has left undone.
    obstacle: str = ""  # Why running it again could not work, and what to do instead.


Describer = Callable[["Job"], Details]
describers: dict[str, Describer] = {}


def describes(*kinds: str) -> Callable[[Describer], Describer]:
    def register(function: Describer) -> Describer:
        describers.update(dict.fromkeys(kinds, function))
        return function

    return register


def details_of(job: "Job") -> Details:
    autodiscover_modules("job_details")
    return describers[job.kind](job) if job.kind in describers else Details()


def result_figures(job: "Job", **labels: str) -> dict[str, int]:
    """Return the numbers that the job's result has under these keys, each under its label."""
    return {label: job.result[key] for key, label in labels.items() if key in job.result}
