"""This app's part of the API. muster/api/__init__.py has the conventions."""

from ninja import Router

from recruit.api import attributes, crowds, fetches, graphs, imports, look_ups, people, pools, seats, steering

router = Router()
for subject in (pools, imports, fetches, people, attributes, crowds, seats, steering, graphs, look_ups):
    router.add_router("", subject.router)
