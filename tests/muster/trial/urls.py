from django.http import JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from muster import urls
from muster.jobs.models import Job
from muster.jobs.services import enqueue
from muster.workspaces.services import operator_of


@csrf_exempt
def add_job(request):
    gate, queue = request.POST["gate"], request.POST["queue"]
    return JsonResponse(
        {"id": enqueue(operator_of("default"), "trial.wait", "Wait", {"gate": gate}, queue=queue).pk}
    )


def show_job(request, pk):
    return JsonResponse(Job.objects.values().get(pk=pk))


def fail(request, token):
    raise ValueError(request.path)


urlpatterns = [
    path("trial/jobs", add_job),
    path("trial/jobs/<int:pk>", show_job),
    path("trial/answer/<token>/", fail),
    *urls.urlpatterns,
]
