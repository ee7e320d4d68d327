from typing import Any

from django.apps import AppConfig
from django.utils.module_loading import import_string


class CollectionConfig(AppConfig):
    name = "collection"

    def ready(self) -> None:
        from muster.jobs.services import job_ended
        from recruit.signals import (
            erasure_previewed,
            person_erased,
            person_exported,
            person_opted_out,
            pool_deleting,
        )

        for signal, receiver in [
            (person_erased, "collection.services.workers.on_erasure"),
            (erasure_previewed, "collection.services.workers.on_erasure_preview"),
            (person_opted_out, "collection.services.workers.on_opt_out"),
            (person_exported, "collection.services.exports.on_person_export"),
            (pool_deleting, "collection.services.payouts.on_pool_deletion"),
            (job_ended, "collection.services.invitations.on_job_ended"),
        ]:
            # Imported when first needed, so that commands start without the services' libraries.
            def call(path: str = receiver, **arguments: Any) -> Any:
                return import_string(path)(**arguments)

            signal.connect(call, weak=False, dispatch_uid=receiver)
