from muster.jobs.details import Details, describes
from muster.jobs.models import Job
from muster.webhooks.services import DELIVER


@describes(DELIVER)
def delivery_job(job: Job) -> Details:
    return Details(obstacle="An owner can resend it from the webhook’s page.")
