from muster.jobs.execution import Run, handler
from muster.workspaces import deleting

MAIL_RESET = "workspaces.mail_reset"

handler(deleting.PURGE)(deleting.purge)


@handler(MAIL_RESET)
def mail_reset(run: Run) -> None:
    from muster.workspaces import resets  # Redis's client is slow to import, and every job loads this module.

    resets.mail_link(run)
