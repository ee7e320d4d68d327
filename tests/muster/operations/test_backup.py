import json
import re
import threading
from io import StringIO
from zipfile import ZipFile

import pytest
from django.conf import settings as site
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from muster.operations.backup import back_up
from muster.workspaces.models import AuditEvent, Workspace
from tests.muster.trial import SETTINGS
from tests.processes import ROOT, Site, postgres

pytestmark = pytest.mark.django_db(transaction=True)


def muster(*arguments):
    call_command(*map(str, arguments), stdout=StringIO())


def upload():
    return site.MUSTER_HOME / "uploads" / "posts.csv"


def state():
    return sorted(AuditEvent.objects.values_list("action", flat=True)), upload().read_text()


@pytest.fixture
def backup(actor, tmp_path, settings):
    """A backup of a site that has changed since."""
    settings.MUSTER_HOME = tmp_path / "home"
    upload().parent.mkdir(parents=True)
    upload().write_text("before")
    actor.audit("saved")
    muster("backup", tmp_path / "site.zip")
    upload().write_text("after")
    actor.audit("went on")
    return tmp_path / "site.zip"


def rewrite(path, name, change):
    with ZipFile(path) as archive:
        members = {each: archive.read(each) for each in archive.namelist()}
    members[name] = change(members[name])
    with ZipFile(path, "w") as archive:
        for each, content in members.items():
            if content is not None:
                archive.writestr(each, content)


def flip_a_bit(path):
    with ZipFile(path) as archive:
        member = archive.getinfo("tables/workspaces_auditevent.jsonl")
    content = bytearray(path.read_bytes())
    content[member.header_offset + len(member.FileHeader(zip64=True)) + member.compress_size // 2] ^= 1
    path.write_bytes(content)


def manifest_with(**changes):
    return lambda path: rewrite(path, "manifest.json", lambda text: json.dumps(json.loads(text) | changes))


def test_nothing_is_overwritten_unasked(backup):
    for command in ("backup", "restore"):
        with pytest.raises(CommandError, match="--overwrite"):
            muster(command, backup)
    assert state() == (["saved", "went on"], "after")
    muster("restore", backup, "--overwrite")
    assert state() == (["saved"], "before")
    assert backup.stat().st_mode & 0o077 == 0


def test_backups_know_of_every_folder_that_the_apps_keep():
    source = " ".join(
        path.read_text() for app in ("recruit", "collection") for path in (ROOT / app).rglob("*.py")
    )
    used = set(re.findall(r'MUSTER_HOME\)?(?:,| /) f?"([^"/]+)', source))
    assert used == {*site.MUSTER_KEPT_FOLDERS, *site.MUSTER_DERIVED_FOLDERS}


def test_a_place_that_cannot_be_written_is_named(workspace, tmp_path):
    with pytest.raises(CommandError, match=r"missing/site\.zip cannot be written"):
        muster("backup", tmp_path / "missing" / "site.zip")


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged"),
        (flip_a_bit, "damaged"),
        (lambda path: rewrite(path, "files/uploads/posts.csv", lambda content: None), "damaged"),
        (lambda path: rewrite(path, "tables/workspaces_auditevent.jsonl", lambda rows: b""), "damaged"),
        (
            lambda path: rewrite(path, "tables/workspaces_workspace.jsonl", lambda rows: b"[[9" + rows[2:]),
            "database refused",
        ),
        (manifest_with(format=2), "later release"),
        (manifest_with(migrations=[["jobs", "0099_future"]]), "later release"),
    ],
    ids=[
        "absent",
        "cut short",
        "flipped bit",
        "file lost",
        "rows lost",
        "broken link",
        "format",
        "migration",
    ],
)
def test_a_bad_file_leaves_the_site_as_it_was(backup, damage, message):
    damage(backup)
    with pytest.raises(CommandError, match=message):
        muster("restore", backup, "--overwrite")
    assert state() == (["saved", "went on"], "after")
    assert not list(site.MUSTER_HOME.glob(".restore*"))


def test_another_secret_key_in_the_environment_is_refused(backup, monkeypatch):
    monkeypatch.setenv("MUSTER_SECRET_KEY", "another")
    with pytest.raises(CommandError, match="MUSTER_SECRET_KEY"):
        muster("restore", backup, "--overwrite")


def test_writers_go_on_during_a_backup_and_are_left_out_of_it(workspace, tmp_path):
    def write():
        Workspace.objects.create(slug=f"w{Workspace.objects.count()}").audit_events.create(action="wrote")
        connection.close()

    def between_tables(fraction, activity):
        if fraction:
            writer = threading.Thread(target=write)
            writer.start()
            writer.join(10)
            assert not writer.is_alive()

    saved = back_up(tmp_path / "site.zip", between_tables)["tables"]
    assert (saved["workspaces_workspace"]["rows"], saved["workspaces_auditevent"]["rows"]) == (1, 0)
    assert AuditEvent.objects.count() == len(saved) - 1


def test_a_backup_from_an_earlier_release_is_upgraded(actor, tmp_path):
    actor.audit("saved")
    call_command("migrate", "webhooks", "zero", verbosity=0)
    muster("backup", tmp_path / "old.zip")
    assert not MigrationRecorder.Migration.objects.filter(app="webhooks").exists()
    muster("restore", tmp_path / "old.zip", "--overwrite")
    assert (AuditEvent.objects.get().action, actor.workspace.webhooks.count()) == ("saved", 0)


@pytest.mark.processes
def test_a_site_moves_to_postgresql_and_back_unchanged(tmp_path):
    start = "from django.core.management import call_command as run; from tests.muster.trial.samples import *"

    def save_and_describe(place, name, first=""):
        return place.python(f"{start}\n{first}\nrun('backup', '../{name}')\ndescribe()").splitlines()[1:]

    with postgres() as database:
        urls = {"first": "", "second": database.url(), "third": ""}
        first, *others = (Site(tmp_path / name, url, **SETTINGS) for name, url in urls.items())
        expected = save_and_describe(first, "0.zip", "fill()")
        assert expected[-2:] == ["SQL nulls: 0", "next id: 2503"]
        for number, place in enumerate(others):
            place.muster("restore", f"../{number}.zip")
            assert save_and_describe(place, f"{number + 1}.zip") == expected
