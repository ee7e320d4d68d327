"""What the first release stored, after the migrations of details and questions."""

from importlib import import_module

from django.apps import apps
from django.db import connection

from recruit.models import Person, Post, StatedDetails
from recruit.services.imports import imports
from tests.conftest import run_jobs
from tests.recruit.app.community import post
from tests.recruit.app.imports.test_imports import upload


def test_stored_details_come_back_when_a_later_import_is_undone(actor, ingest):
    ingest([post("ada", "A heron", name="Ada", email="ada@x.test"), post("ben", "An owl")])
    StatedDetails.objects.all().delete()
    with connection.cursor() as cursor:
        cursor.execute(import_module("recruit.migrations.0005_state_details").STATE_DETAILS)
    imports.undo(actor, ingest([post("ada", "A wren", email="other@x.test"), post("ben", "A jay", name="B")]))
    run_jobs()
    assert sorted(Person.objects.values_list("name", "email")) == [("", ""), ("Ada", "ada@x.test")]


def test_an_import_that_was_asking_about_columns_can_be_answered(actor, owner_client):
    origin, _ = upload(actor, "Wer;Was\nann;An owl\n")
    asked = {"file": "posts.csv", "header": ["Wer", "Was"], "rows": [["ann", "An owl"]], "found": {}}
    origin.question = {"about": "columns", "message": "Which?", **asked}
    origin.request["options"] = {"columns": {}, "day_first": None, "network": ""}
    del origin.request["preview"]
    origin.save()
    import_module("recruit.migrations.0004_confirm_tables_and_keep_details").lay_out_questions(apps, None)
    assert "An owl" in owner_client.get(origin.get_absolute_url()).text
    owner_client.post(origin.get_absolute_url(), {"table0-author": "Wer", "table0-text": "Was"})
    run_jobs()
    assert Post.objects.get().text == "An owl"
