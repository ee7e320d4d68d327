"""An app for sites that tests start as real processes: a job to interrupt, and a table of awkward types."""

SETTINGS = {"DJANGO_SETTINGS_MODULE": "tests.muster.trial.settings"}
