"""JSON and JSON Lines: hand every post to the network that it looks like, or else read it as a table."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from muster.errors import MusterError
from muster.files.streams import File, ProgressCallback
from recruit.sources.context import ReadContext
from recruit.sources.formats import (
    bluesky,
    discord,
    discourse,
    jetstream,
    mastodon,
    mastodon_archive,
    plain,
    reddit,
    slack,
    telegram,
    twitter,
)
from recruit.sources.formats.json_pages import PostFinder
from recruit.sources.items import Converted, Json, Skip, convert_items
from recruit.sources.json_values import document_values, line_values
from recruit.sources.records import Record

SAMPLE = 20

Convert = Callable[[Json], Iterable[Converted]]


def read(file: File, context: ReadContext, by_line: bool) -> Iterator[Record]:
    pages = PostFinder(file, context)

    def items(progress: ProgressCallback | None = None) -> Iterator[tuple[int, Json | Skip]]:
        if by_line:
            return pages.items(line_values(file, progress))
        return enumerate((item for _, item in pages.items(document_values(file, progress))), 1)

    sample = [item for _, item in islice(items(), SAMPLE) if isinstance(item, dict)]
    # A network is recognised even if columns were chosen, since those would let its private posts in.
    if convert := _network_converter(file, sample, context, items):
        return convert_items(file.name, items(context.progress_for(file)), convert)
    return plain.read_objects(file, context, items)


def _network_converter(
    file: File, sample: list[Json], context: ReadContext, items: plain.Objects
) -> Convert | None:
    if any(map(slack.recognises, sample)):
        raise MusterError(
            f"{file.name} is one day of a Slack conversation, which may be private. Use the whole zip."
        )
    if any(map(discourse.recognises, sample)):
        if not all(map(discourse.shows_audience, sample)):
            context.require_public(file)
        return lambda item: discourse.convert(item, context.options.site)
    if any(map(jetstream.recognises, sample)):
        return jetstream.converter(() if context.is_preview else (item for _, item in items(None)))
    for network in (discord, telegram, twitter, mastodon, mastodon_archive, bluesky, reddit):
        if any(map(network.recognises, sample)):
            convert: Convert = network.convert
            return convert
    return None
