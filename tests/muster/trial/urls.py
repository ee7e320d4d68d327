import json

from django.http import JsonResponse
from django.urls import path
from django.views.decorators.csrf import csrf_exempt

from muster import urls
from tests.muster.trial import controls


@csrf_exempt
def control(request, name):
    return JsonResponse(getattr(controls, name)(request, **json.loads(request.body)), safe=False)


def fail(request, token):
    raise ValueError(request.path)


handler500 = urls.handler500
urlpatterns = [path("trial/<name>", control), path("trial/answer/<token>/", fail), *urls.urlpatterns]
