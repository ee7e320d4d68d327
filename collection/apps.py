from django.apps import AppConfig
from django.utils.translation import gettext

from muster.errors import TranslatableError
from muster.lazy_signals import connect_lazily


class CollectionConfig(AppConfig):
    name = "collection"

    def ready(self) -> None:
        from muster.backups.signals import site_replacing, site_restored
        from muster.jobs.services import job_ended
        from muster.workspaces.signals import workspace_deleting, workspace_purging
        from recruit.signals import (
            erasure_previewed,
            person_erased,
            person_exported,
            person_opted_out,
            pool_deleting,
        )

        TranslatableError.translate = gettext
        for signal, receiver in [
            (person_erased, "collection.services.workers.workers.on_erasure"),
            (erasure_previewed, "collection.services.workers.workers.on_erasure_preview"),
            (person_opted_out, "collection.services.workers.workers.on_opt_out"),
            (person_exported, "collection.services.campaigns.exports.on_person_export"),
            (pool_deleting, "collection.services.paying.payouts.on_pool_deletion"),
            (pool_deleting, "collection.services.workers.stop_links.on_pool_deletion"),
            (site_replacing, "collection.services.campaigns.restoring.on_site_replacing"),
            (site_restored, "collection.services.campaigns.restoring.on_site_restored"),
            (workspace_deleting, "collection.services.campaigns.campaigns.on_workspace_deletion"),
            (workspace_purging, "collection.services.campaigns.references.on_workspace_purge"),
            (job_ended, "collection.services.inviting.invitations.on_job_ended"),
        ]:
            connect_lazily(signal, receiver)
