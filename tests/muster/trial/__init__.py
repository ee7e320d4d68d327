"""An app for sites that tests start as real processes: short waits, places to stop at, and remote control."""

SETTINGS = {"DJANGO_SETTINGS_MODULE": "tests.muster.trial.settings"}
