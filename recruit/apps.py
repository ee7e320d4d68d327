from django.apps import AppConfig


class RecruitConfig(AppConfig):
    name = "recruit"

    def ready(self) -> None:
        from muster.backups.signals import site_replacing, site_restored
        from muster.jobs.services import job_ended
        from muster.lazy_signals import connect_lazily
        from muster.workspaces.signals import workspace_purging
        from recruit.services.imports import cleanup

        job_ended.connect(cleanup.job_ended)
        connect_lazily(site_replacing, "recruit.services.people.restoring.on_site_replacing")
        connect_lazily(site_restored, "recruit.services.people.restoring.on_site_restored")
        connect_lazily(workspace_purging, "recruit.services.maintenance.workspace_files.remove")
