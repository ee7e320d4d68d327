import errno
import json
import re
import sqlite3
import threading
from contextlib import closing
from functools import partial
from io import StringIO
from pathlib import Path
from zipfile import ZipFile

import psycopg
import pytest
from django.conf import settings as site
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import CommandError, call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.db.migrations.recorder import MigrationRecorder
from django.utils.crypto import salted_hmac

from collection.services.campaigns import logos
from muster.backups import databases, restore, tables
from muster.backups.backup import FORMAT, SQLITE_FILE, back_up, models_at
from muster.workspaces.models import AuditEvent, Workspace
from tests.collection.campaigning import start
from tests.collection.pictures import picture
from tests.muster.trial import SETTINGS
from tests.processes import PATIENCE, ROOT, Site, postgres
from tests.recruit.app.community import is_out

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
    members[name] = change(members.get(name))
    with ZipFile(path, "w") as archive:
        for each, content in members.items():
            if content is not None:
                archive.writestr(each, content)


def change_rows(path, table, change_lines, statement):
    """Change a table in whichever form the backup has it."""
    if connection.vendor == "postgresql":
        return rewrite(path, f"tables/{table}.jsonl", change_lines)

    def change_file(content):
        path.with_name("changed").write_bytes(content)
        with closing(sqlite3.connect(path.with_name("changed"))) as database:
            database.executescript(statement.format(table))
        return path.with_name("changed").read_bytes()

    return rewrite(path, SQLITE_FILE, change_file)


def lose_rows(path):
    change_rows(path, "workspaces_auditevent", lambda rows: b"", "DELETE FROM {}")


def break_a_link(path):
    change_rows(path, "workspaces_workspace", lambda rows: b"[[9" + rows[2:], "UPDATE {} SET id = id + 900")


def flip_a_bit(path):
    with ZipFile(path) as archive:
        member = archive.NameToInfo.get(SQLITE_FILE) or archive.getinfo("tables/workspaces_auditevent.jsonl")
    content = bytearray(path.read_bytes())
    content[member.header_offset + len(member.FileHeader(zip64=True)) + member.compress_size // 2] ^= 1
    path.write_bytes(content)


def manifest_with(**changes):
    return lambda path: rewrite(path, "manifest.json", lambda text: json.dumps(json.loads(text) | changes))


def test_a_backup_is_private_and_nothing_is_overwritten_unasked(backup):
    for command in ("backup", "restore"):
        with pytest.raises(CommandError, match="--overwrite"):
            muster(command, backup)
    assert state() == (["saved", "went on"], "after")
    assert backup.stat().st_mode & 0o077 == 0


def test_a_campaigns_logo_comes_back_from_a_backup(actor, client, tmp_path, settings):
    settings.MUSTER_HOME = tmp_path / "home"
    settings.MUSTER_HOME.mkdir()
    campaign = start(actor)
    logos.set_logo(actor, campaign, SimpleUploadedFile("logo.png", picture()))
    path, png = campaign.logo_path, bytes(campaign.logo.png)
    muster("backup", tmp_path / "site.zip")
    logos.remove_logo(actor, campaign)
    muster("restore", tmp_path / "site.zip", "--overwrite")
    assert client.get(path).content == png


def test_backups_know_of_every_folder_that_the_apps_keep():
    source = " ".join(
        path.read_text() for app in ("recruit", "collection") for path in (ROOT / app).rglob("*.py")
    )
    used = set(re.findall(r'MUSTER_HOME\)?(?:,| /) f?"([^"/]+)', source))
    assert used - {"secret-key"} == {*site.MUSTER_KEPT_FOLDERS, *site.MUSTER_DERIVED_FOLDERS}


def test_a_place_that_cannot_be_written_is_named(workspace, tmp_path):
    with pytest.raises(CommandError, match=r"missing/site\.zip cannot be written"):
        muster("backup", tmp_path / "missing" / "site.zip")
    with pytest.raises(CommandError, match="another folder"):
        muster("backup", upload().with_name("site.zip"))


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "No such file"),
        (lambda path: path.write_bytes(path.read_bytes()[:-100]), "damaged"),
        (flip_a_bit, "damaged"),
        (lambda path: rewrite(path, "files/uploads/posts.csv", lambda content: None), "damaged"),
        (lose_rows, "damaged"),
        (break_a_link, "database refused"),
        (manifest_with(format=FORMAT + 1), "later release"),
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
def test_a_bad_file_leaves_the_site_as_it_was(backup, damage, message, monkeypatch):
    # Making the tables takes seconds, and the next test shows that it is undone too.
    monkeypatch.setattr(restore, "drop_tables", lambda: None)
    monkeypatch.setattr(restore, "create_tables", partial(models_at, MigrationLoader(None)))
    damage(backup)
    with pytest.raises(CommandError, match=message):
        muster("restore", backup, "--overwrite")
    assert state() == (["saved", "went on"], "after")
    assert not list(site.MUSTER_HOME.glob(".restore*"))


def test_files_that_cannot_be_put_in_place_leave_the_site_as_it_was(backup, monkeypatch):
    rename = Path.rename

    def refuse_the_key(path, target):
        if target.name == "secret-key":
            raise OSError(errno.EBUSY, "Device or resource busy")
        return rename(path, target)

    monkeypatch.setattr(Path, "rename", refuse_the_key)
    with pytest.raises(CommandError, match="busy"):
        muster("restore", backup, "--overwrite")
    assert state() == (["saved", "went on"], "after")


def test_linked_folders_are_saved_and_unreadable_ones_stop_the_backup(backup, tmp_path, monkeypatch):
    (tmp_path / "disk").mkdir()
    (tmp_path / "disk" / "far.csv").write_text("far")
    upload().with_name("linked").symlink_to(tmp_path / "disk")
    muster("backup", backup, "--overwrite")
    with ZipFile(backup) as archive:
        assert archive.read("files/uploads/linked/far.csv") == b"far"

    def refuse(path):
        raise PermissionError(errno.EACCES, "Permission denied")

    monkeypatch.setattr(Path, "iterdir", refuse)
    with pytest.raises(CommandError, match="uploads cannot be read"):
        muster("backup", backup, "--overwrite")


def test_a_backup_from_the_wrong_home_is_refused(workspace, settings, tmp_path):
    pool = workspace.pools.create(name="Birds")
    pool.people.create().posts.create(origin=workspace.imports.create(pool=pool), digest=1)
    settings.MUSTER_HOME = tmp_path
    with pytest.raises(CommandError, match="Check MUSTER_HOME"):
        muster("backup", tmp_path / "site.zip")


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
            writer.join(PATIENCE)
            assert not writer.is_alive()

    saved = back_up(tmp_path / "site.zip", between_tables)["tables"]
    assert (saved["workspaces_workspace"]["rows"], saved["workspaces_auditevent"]["rows"]) == (1, 0)
    assert AuditEvent.objects.count() == len(saved) - 1


@pytest.mark.parametrize("damaged", ["an_index", "jobs_job"])
def test_a_damaged_sqlite_database_is_saved_only_if_its_rows_can_be_read(damaged, tmp_path, settings):
    settings.MUSTER_HOME, path = tmp_path, tmp_path / "muster.sqlite3"
    with databases.using(databases.sqlite_at(path)):
        call_command("migrate", "jobs", verbosity=0)
        tables.run("CREATE INDEX an_index ON jobs_job (title)")
        [page] = tables.run("SELECT rootpage FROM sqlite_master WHERE name = %s", damaged)
        [page_size] = tables.run("PRAGMA page_size")
    with path.open("r+b") as file:
        file.seek((page - 1) * page_size)
        file.write(b"\xff" * page_size)
    with databases.using(databases.sqlite_at(path)):
        if damaged == "jobs_job":
            with pytest.raises(CommandError, match="cannot be read"):
                muster("backup", tmp_path / "site.zip")
            return
        muster("backup", tmp_path / "site.zip")
    with ZipFile(tmp_path / "site.zip") as archive:
        assert SQLITE_FILE not in archive.namelist()
        assert "tables/jobs_job.jsonl" in archive.namelist()


def constraints():
    with connection.cursor() as cursor:
        found = connection.introspection.table_names()
        return {
            table: sorted(map(str, connection.introspection.get_constraints(cursor, table).values()))
            for table in found
        }


def test_a_backup_replaces_the_site_and_is_upgraded_if_from_an_earlier_release(backup, actor, settings):
    expected = constraints()
    pool = actor.workspace.pools.create(name="Birds")
    person = pool.people.create(author_id="@Ben")
    digest = salted_hmac("recruit.exclusions", f"{pool.workspace_id}\0forum\0ann", algorithm="sha256")
    actor.workspace.exclusions.create(digest=digest.hexdigest(), reason="erased")
    call_command("migrate", "recruit", "0002", verbosity=0)
    call_command("migrate", "webhooks", "zero", verbosity=0)
    muster("backup", backup, "--overwrite")
    assert not MigrationRecorder.Migration.objects.filter(app="webhooks").exists()
    rewrite(backup, "files/uploads/", lambda absent: b"")  # As when it is unpacked and zipped again.
    upload().write_text("later")
    actor.audit("was forgotten")
    settings.SECRET_KEY = "changed since the backup"
    muster("restore", backup, "--overwrite")
    assert (state(), actor.workspace.webhooks.count()) == ((["saved", "went on"], "after"), 0)
    assert constraints() == expected
    assert (pool.people.get(folded_id="ben"), is_out(pool, "forum", "Ann")) == (person, True)


@pytest.mark.processes
def test_a_site_moves_unchanged_from_this_kind_of_database_to_the_other(tmp_path):
    start = "from django.core.management import call_command as run; from tests.muster.trial.samples import *"
    with postgres() as database:
        urls = ["", database.url()] if connection.vendor == "sqlite" else [database.url(), ""]
        old, new = (Site(tmp_path / str(number), url, **SETTINGS) for number, url in enumerate(urls))
        expected = old.python(f"{start}\nfill()\nrun('backup', '../site.zip')\ndescribe()").splitlines()[1:]
        assert expected[-2:] == ["SQL nulls: 0", "next id: 2503"]
        new.muster("restore", "../site.zip")
        assert new.python(f"{start}\ndescribe()").splitlines() == expected

        new.env["DATABASE_URL"] = database.url() if urls[0] else ""
        die_before_emptying = "import os, muster.backups.databases as d; d.delete = lambda _: os._exit(0)"
        new.python(f"{start}\n{die_before_emptying}\nrun('move', '--from', {urls[1]!r})")
        assert holds_a_site(urls[1], new.home)
        new.muster("move", "--from", urls[1])
        assert not any(new.home.glob(".move*"))
        assert new.python(f"{start}\nSample.objects.get(pk=2400)") == ""
        assert not holds_a_site(urls[1], new.home)


def holds_a_site(database_url, home):
    if not database_url:
        return any(home.glob("muster.sqlite3*"))
    with psycopg.connect(database_url) as database:
        return database.execute("SELECT to_regclass('recruit_person')").fetchone()[0] is not None


def test_the_sqlite_file_of_a_moved_site_is_deleted_unless_it_has_more_than_the_backup(backup, monkeypatch):
    old = site.MUSTER_HOME / "muster.sqlite3"
    with closing(sqlite3.connect(old)) as database:
        database.executescript("CREATE TABLE recruit_pool (id); INSERT INTO recruit_pool VALUES (1)")
    monkeypatch.setattr("muster.management.commands.restore.site_has_data", lambda: False)
    with pytest.raises(CommandError, match="has data that the backup lacks"):
        muster("restore", backup)
    with closing(sqlite3.connect(old)) as database:
        database.executescript("DELETE FROM recruit_pool")
    monkeypatch.setattr(restore, "drop_tables", lambda: None)
    monkeypatch.setattr(restore, "create_tables", partial(models_at, MigrationLoader(None)))
    muster("restore", backup)
    assert not old.exists()
