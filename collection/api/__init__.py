"""This app's part of the API. muster/api/__init__.py has the conventions."""

from ninja import Router

from collection.api import (
    attributes,
    campaigns,
    entities,
    holds,
    invitations,
    joining,
    known,
    listed,
    logos,
    own_answers,
    payments,
    progress,
    public,
    recruiting,
    references,
    reviews,
    tasks,
    workers,
)

REQUESTERS = (
    campaigns,
    attributes,
    logos,
    progress,
    known,
    references,
    workers,
    listed,
    recruiting,
    invitations,
    entities,
    reviews,
    payments,
)
WORKERS = joining, tasks, own_answers

router = Router()
for subject in (*REQUESTERS, holds, public, *WORKERS):
    router.add_router("", subject.router)
