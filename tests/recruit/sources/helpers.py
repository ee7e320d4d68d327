"""Made-up items in each network's form, and ways to look at what was read."""

import json
import zipfile

from recruit.sources import AuthorDetails, PostRecord, ReadOptions, Skipped, read_sources

WHEN = "2024-02-01T12:00:00Z"


class Result:
    def __init__(self, records, notes=()):
        records, self.notes = list(records), notes
        self.posts, self.profiles, self.skipped = (
            [record for record in records if isinstance(record, kind)]
            for kind in (PostRecord, AuthorDetails, Skipped)
        )
        self.texts = [post.text for post in self.posts]
        self.reasons = [skipped.reason for skipped in self.skipped]
        self.opted_out = {profile.author for profile in self.profiles if profile.opted_out}


def encoded(content):
    if isinstance(content, bytes):
        return content
    return (content if isinstance(content, str) else json.dumps(content)).encode()


def read(folder, content, name="upload", **options):
    return read_files(folder, {name: content}, **options)


def read_files(folder, files, **options):
    for name, content in files.items():
        (folder / name).write_bytes(encoded(content))
    return read_paths([folder / name for name in files], options)


def read_paths(paths, options):
    notes = []
    return Result(read_sources(paths, ReadOptions(**options), notify=notes.append), notes)


def read_zip(folder, files):
    with zipfile.ZipFile(folder / "export.zip", "w") as archive:
        for name, content in files.items():
            archive.writestr(name, encoded(content))
    return read_paths([folder / "export.zip"], {})


def lines(*items):
    return "".join(json.dumps(item) + "\n" for item in items)


def status(key, user="ann", account=None, **changes):
    person = {"id": user, "acct": user, "url": f"https://birds.test/@{user}", "note": "", **(account or {})}
    post = {"id": str(key), "uri": f"https://birds.test/{key}", "content": f"<p>post {key}</p>"}
    return {**post, "created_at": WHEN, "visibility": "public", "account": person, **changes}


def skeet(key, user="ann", labels=()):
    author = {"did": f"did:plc:{user}", "handle": f"{user}.test", "labels": [{"val": v} for v in labels]}
    return {
        "uri": f"at://{user}/{key}",
        "author": author,
        "record": {"text": f"post {key}", "createdAt": WHEN},
    }
