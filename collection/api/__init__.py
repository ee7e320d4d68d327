"""This app's part of the API. muster/api/__init__.py has the conventions."""

from ninja import Router

from collection.api import (
    campaigns,
    entities,
    invitations,
    joining,
    known,
    payments,
    progress,
    reviews,
    tasks,
    workers,
)

router = Router()
for subject in (
    campaigns,
    progress,
    known,
    workers,
    invitations,
    entities,
    reviews,
    payments,
    joining,
    tasks,
):
    router.add_router("", subject.router)
