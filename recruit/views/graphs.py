from django.http import HttpRequest, HttpResponseBase
from django.shortcuts import render

from muster.workspaces.access import Actor, member_view


@member_view()
def graphs(request: HttpRequest, actor: Actor) -> HttpResponseBase:
    return render(request, "recruit/graphs.html")
