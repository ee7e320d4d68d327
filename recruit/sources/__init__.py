"""Posts from users' files and from live networks, as streams of three light records.

    for record in read_sources(paths, Options(columns={"text": "Comment"}), progress=print):
        ...

`read_sources` takes all the paths of one import, since some files belong together, and recognises
each format. It yields:

- `Post(source, author, id, text, created_at)`. A person is (source, author). `id` and `created_at` can
  be None, and a file may use one id for several posts.
- `Profile(source, author, name, handle, link, email, opted_out)`, where the source gives one. It can
  come before or after the person's posts, more than once, or for someone with no post kept. Empty
  fields are unknown. `opted_out` holds for all of that person's posts, earlier ones included.
- `Skipped(file, line, reason, detail)` for each item left out. `line` counts items in a JSON document.

Every string can be stored as it is: it has no NUL or lone surrogate, a text has at most
`MAX_POST_CHARACTERS`, and any other has at most `MAX_NAME_CHARACTERS`. Links are http or https.

A file that cannot be imported raises MusterError, possibly after some records have been yielded.
Its subclass `ColumnsNotFoundError` carries a preview for mapping the fields in `COLUMNS`, and
`AmbiguousDateError` asks for `Options.day_first`.

`recruit.sources.live` fetches the same records from Mastodon and Bluesky.
"""

from muster.files.dates import AmbiguousDateError
from muster.files.tables import ColumnsNotFoundError
from recruit.sources.fields import COLUMNS, REQUIRED
from recruit.sources.reading import read_sources
from recruit.sources.records import (
    MAX_NAME_CHARACTERS,
    MAX_POST_CHARACTERS,
    Options,
    Post,
    Profile,
    Reason,
    Record,
    Skipped,
)

__all__ = [
    "COLUMNS",
    "MAX_NAME_CHARACTERS",
    "MAX_POST_CHARACTERS",
    "REQUIRED",
    "AmbiguousDateError",
    "ColumnsNotFoundError",
    "Options",
    "Post",
    "Profile",
    "Reason",
    "Record",
    "Skipped",
    "read_sources",
]
