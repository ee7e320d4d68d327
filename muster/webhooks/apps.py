from django.apps import AppConfig


class WebhooksConfig(AppConfig):
    name = "muster.webhooks"

    def ready(self) -> None:
        from muster.jobs.services import job_ended
        from muster.webhooks.services import announce_job

        job_ended.connect(announce_job)
