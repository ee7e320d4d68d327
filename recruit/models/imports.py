from pathlib import Path

from django.db import models
from django.urls import reverse
from django.utils import timezone

from muster.jobs.models import Job
from muster.workspaces.models import Workspace
from recruit.models.fetches import Fetch
from recruit.models.pools import Pool


class Import(models.Model):
    class State(models.TextChoices):
        WORKING = "running", "Under way"
        WAITING = "paused", "Needs an answer"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"
        UNDONE = "undone"

    class PostsHave(models.TextChoices):
        ID_AND_DATE = "id and date"
        ID = "id"
        DATE = "date"
        NEITHER = "neither"
        VARIOUS = "various"
        UNRECORDED = "unrecorded"

    workspace = models.ForeignKey(Workspace, models.CASCADE, related_name="imports")
    # A new pool goes when its first import fails, and the import stays to say why.
    pool = models.ForeignKey(Pool, models.SET_NULL, null=True, blank=True, related_name="imports")
    job = models.OneToOneField(Job, models.SET_NULL, null=True, blank=True, related_name="+")
    fetch = models.ForeignKey(Fetch, models.SET_NULL, null=True, blank=True, related_name="imports")
    title = models.TextField()
    state = models.CharField(max_length=10, choices=State, default=State.WORKING)
    settled = models.BooleanField(default=True, help_text="Whether posts and counts agree with the state.")

    request = models.JSONField(default=dict, blank=True, help_text="What to read, how, and into which pool.")
    question = models.JSONField(default=dict, blank=True, help_text="What the files leave unclear.")
    error = models.TextField(blank=True)
    added = models.PositiveIntegerField(default=0)
    skipped = models.PositiveIntegerField(default=0)
    report = models.JSONField(default=list, blank=True, help_text="Reasons and line numbers, never content.")
    tables = models.JSONField(default=list, blank=True, help_text="The columns that were used and ignored.")
    attribute_names = models.JSONField(default=list, blank=True, help_text="The columns that it kept.")
    posts_have = models.CharField(
        max_length=12,
        choices=PostsHave,
        default=PostsHave.UNRECORDED,
        help_text="Only imports that agree in this give the same post the same digest.",
    )
    notes = models.JSONField(default=list, blank=True)
    created_at = models.DateTimeField(default=timezone.now)

    def __str__(self) -> str:
        return self.title

    def get_absolute_url(self) -> str:
        return reverse("recruit:import", args=[self.workspace.slug, self.pk])

    def file_stamps(self) -> dict[Path, tuple[int, int]]:
        """Return the size and the modification time of each file that is to be read."""
        paths = map(Path, self.request.get("paths", []))
        files = (member for path in paths for member in (path, *path.rglob("*")) if member.is_file())
        return {file: (file.stat().st_size, file.stat().st_mtime_ns) for file in files}

    def file_bytes(self) -> int:
        """Return the size of the files that are to be read, as they are stored."""
        return sum(size for size, _ in self.file_stamps().values())

    @property
    def shown_state(self) -> State:
        """An import is not done, for those who wait for it, until the pool's counts include it."""
        is_counting = self.state == self.State.DONE and not self.settled
        return self.State.WORKING if is_counting else self.State(self.state)
