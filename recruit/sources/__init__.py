"""Posts from users' files and from live networks, as streams of light records.

    for record in read_sources(paths, ReadOptions(columns={"text": "Comment"}), progress=print):
        ...

`read_sources` takes all the paths of one import, since some files belong together, and recognises
each format. It yields:

- `PostRecord(source, author, id, text, created_at)`. A person is (source, author). `id` and `created_at`
  can be None, and a file may use one id for several posts.
- `AuthorDetails(source, author, name, handle, link, email, opted_out)`, where the source has them. It can
  come before or after the person's posts, more than once, or for someone with no post kept. Empty
  fields are unknown. `opted_out` holds for all of that person's posts, earlier ones included. `attributes`
  has the values in the columns that `ReadOptions.keep` names.
- `Skipped(file, line, reason, detail)` for each item left out. `line` counts items in a JSON document.
- `TableStart(layout, has_exact_ids)` before the records of each table, saying how its columns are read.
  `preview_tables` gives the same layouts without reading further.

Every string can be stored as it is: it has no NUL or lone surrogate, a text has at most
`MAX_POST_CHARACTERS`, and any other has at most `MAX_NAME_CHARACTERS`. Links are http or https.

A file that cannot be imported raises MusterError, possibly after some records have been yielded.
Three subclasses ask for an option: `ColumnsNotFoundError` for `columns`, `AmbiguousDateError` for
`day_first`, and `UnknownAudienceError` for `public`.

`recruit.sources.live` fetches the same records from Mastodon and Bluesky.
"""

from recruit.sources.columns import COLUMNS, REQUIRED
from recruit.sources.context import UnknownAudienceError
from recruit.sources.reading import FIELDS, check_options, preview_tables, read_sources
from recruit.sources.records import AuthorDetails, PostRecord, ReadOptions, Record, Skipped, TableStart
