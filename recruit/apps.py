from django.apps import AppConfig


class RecruitConfig(AppConfig):
    name = "recruit"

    def ready(self) -> None:
        from muster.jobs.services import job_ended
        from recruit.services import endings

        job_ended.connect(endings.job_ended)
