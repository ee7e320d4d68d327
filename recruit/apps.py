from django.apps import AppConfig


class RecruitConfig(AppConfig):
    name = "recruit"

    def ready(self) -> None:
        from muster.jobs.services import job_ended
        from muster.operations.signals import site_replacing, site_restored
        from muster.receivers import connect_lazily
        from muster.workspaces.signals import workspace_purging
        from recruit.services import endings

        job_ended.connect(endings.job_ended)
        connect_lazily(site_replacing, "recruit.services.restoring.on_site_replacing")
        connect_lazily(site_restored, "recruit.services.restoring.on_site_restored")
        connect_lazily(workspace_purging, "recruit.services.workspace_files.remove")
