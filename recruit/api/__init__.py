"""This app's part of the API. muster/api/__init__.py has the conventions."""

from ninja import Router

router = Router()
