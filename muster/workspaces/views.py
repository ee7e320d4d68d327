"""The pages that open one-time links, and that choose or create a workspace."""

from django.contrib import messages
from django.contrib.auth import login
from django.contrib.auth.decorators import login_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from muster.errors import MusterError
from muster.web.forms import bind, errors_into
from muster.workspaces import demo, links, services
from muster.workspaces.access import signed_in, workspaces_of
from muster.workspaces.forms import AccountForm, FirstAccountForm, WorkspaceForm
from muster.workspaces.models import AccessLink

BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_required
def home(request: HttpRequest) -> HttpResponse:
    first_two = workspaces_of(signed_in(request))[:2]
    return redirect(first_two[0] if len(first_two) == 1 else "workspaces")


@login_required
def workspaces(request: HttpRequest) -> HttpResponse:
    form = bind(WorkspaceForm, request)
    if form.is_valid():
        with errors_into(form):
            return redirect(services.create_workspace(signed_in(request), form.cleaned_data["name"]))
    context = {"form": form, "workspaces": workspaces_of(signed_in(request))}
    return render(request, "workspaces/list.html", context)


@never_cache
def access_link(request: HttpRequest, token: str) -> HttpResponse:
    try:
        link = links.find(token)
        if link.user is None:
            return join(request, link)
        # Only the terminal shows a sign-in link, so no preview can open it first.
        links.use_up(link)
        login(request, link.user, BACKEND)
        return redirect(link.workspace)
    except MusterError as error:
        if request.user.is_authenticated:
            messages.info(request, str(error))
            return redirect("home")
        return render(request, "400.html", {"exception": error}, status=410)


def join(request: HttpRequest, link: AccessLink) -> HttpResponse:
    """Make the link's holder a member, under their own account or a new one, whatever address was invited.

    Inviters see their links, so anyone may have made the account that bears the invited address.
    Tying the link to that account would let them take, or block, an invitation from another workspace.
    """
    invited = link.purpose == AccessLink.Purpose.JOIN
    # Whoever is signed in to the demo makes an account of their own.
    user = request.user
    account = user if invited and isinstance(user, User) and not demo.is_demo(user) else None
    form_class = AccountForm if invited else FirstAccountForm
    form = None if account else bind(form_class, request, initial={"username": link.email})
    if form and form.is_valid():
        account = form.save(commit=False)
    if account and request.method == "POST":
        links.accept(link, account, form.cleaned_data.get("team", "") if form else "")
        login(request, account, BACKEND)
        return redirect(link.workspace)
    return render(request, "workspaces/join.html", {"form": form, "link": link})
