"""Telling an outage from a bug, and what the page that follows gives back."""

import errno

import pytest
from django.core.management import CommandError, call_command
from django.db import DatabaseError, OperationalError, connection, transaction

from muster.commands import MusterCommand
from muster.monitoring.outages import DATABASE, DISK, cause_of
from muster.web.outage_page import server_error
from tests.faults.people import form_on


def error_of(*statements):
    with connection.cursor() as cursor:
        try:
            with transaction.atomic():
                for statement in statements:
                    cursor.execute(statement)
        except DatabaseError as error:
            return error
    raise AssertionError("Nothing failed")


def page_for(request, error):
    try:
        raise error
    except type(error):
        return server_error(request)


def post(rf, body):
    return rf.post("/answer/t0ken/", body, content_type="application/x-www-form-urlencoded")


@pytest.mark.django_db(transaction=True)
def test_a_full_database_is_an_outage_and_a_wrong_query_is_not():
    assert cause_of(error_of("SELECT * FROM no_such_table")) is None
    filling = {
        "sqlite": ["PRAGMA max_page_count = 1", "CREATE TABLE filler AS SELECT zeroblob(50000000)"],
        "postgresql": ["DO $$ BEGIN RAISE disk_full; END $$"],
    }
    assert cause_of(error_of(*filling[connection.vendor])) == DISK
    connection.close()  # The limit goes with it.


def test_a_full_disk_is_an_outage_and_a_missing_file_is_not(rf):
    assert page_for(rf.get("/"), OSError(errno.ENOSPC, "")).status_code == 503
    assert page_for(rf.get("/"), OSError(errno.ENOENT, "")).status_code == 500


def test_the_outage_page_keeps_a_workers_answer_as_escaped_text(rf):
    page = page_for(post(rf, 'action=answer&name="><b>Am%C3%A9lie'), OperationalError())
    assert DATABASE in page.text
    assert form_on(page) == {"action": "answer", "name": '"><b>Amélie'}
    assert (page["Cache-Control"], page["Referrer-Policy"]) == ("no-store", "no-referrer")


def test_a_members_form_is_not_echoed(rf):
    page = page_for(post(rf, "csrfmiddlewaretoken=x&password=s3cret"), OperationalError())
    assert (page.status_code, "s3cret" in page.text) == (503, False)


def test_a_command_names_an_outage():
    class Filling(MusterCommand):
        def handle(self, **options):
            raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(CommandError, match=DISK):
        call_command(Filling())
