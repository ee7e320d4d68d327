"""JSON and JSON Lines: unwrap each value, and hand every post to the network that it looks like."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

from muster.errors import MusterError
from muster.files.streams import File, Meter
from recruit.sources.context import Context
from recruit.sources.fields import Keys, flattened
from recruit.sources.formats import (
    bluesky,
    discourse,
    mastodon,
    mastodon_archive,
    plain,
    reddit,
    slack,
    twitter,
)
from recruit.sources.items import Json, Outcome, Skip, convert_items
from recruit.sources.json_values import LIST_KEYS, document_values, line_values
from recruit.sources.records import Reason, Record

SAMPLE = 20
NOT_AN_OBJECT = Skip(Reason.BAD_ROW, "This is not a JSON object.")

Convert = Callable[[Json], Iterable[Outcome]]


def read(file: File, context: Context, by_line: bool) -> Iterator[Record]:
    keys = Keys(context.options.columns)

    def items(meter: Meter | None = None) -> Iterator[tuple[int, Any]]:
        if by_line:
            return _unwrapped(line_values(file, meter), keys)
        return enumerate((item for _, item in _unwrapped(document_values(file, meter), keys)), 1)

    def column(field: str) -> Iterator[str]:
        for _, item in items():
            with suppress(TypeError):
                yield keys.fields(item).get(field, "") if isinstance(item, dict) else ""

    stream = items(context.meter(file))
    first = list(islice(stream, SAMPLE))
    sample = [item for _, item in first if isinstance(item, dict)]
    stream = chain(first, stream)
    if convert := _network(file, sample, context):  # Even given a mapping, which would let private posts in.
        return convert_items(file.name, stream, convert)
    _check_keys(file, sample, keys)
    rows = plain.Rows(file, context, column)
    return convert_items(file.name, stream, lambda item: rows.convert(keys.fields(item)))


def _network(file: File, sample: list[Json], context: Context) -> Convert | None:
    if any(map(slack.recognises, sample)):
        raise MusterError(
            f"{file.name} is one day of a Slack conversation, which may be private. Use the whole zip."
        )
    if any(map(discourse.recognises, sample)):
        return lambda item: discourse.convert(item, context.options.network)
    for network in (twitter, mastodon, mastodon_archive, bluesky, reddit):
        if any(map(network.recognises, sample)):
            convert: Convert = network.convert
            return convert
    return None


def _check_keys(file: File, sample: list[Json], keys: Keys) -> None:
    flat = [flattened(item) for item in sample]
    header = list(dict.fromkeys(key for item in flat for key in item))
    if header and not keys.wanted.header([(0, header)]):
        rows = [[str(item.get(key, ""))[:200] for key in header] for item in flat]
        raise keys.wanted.missing(file.name, header, rows)


def _unwrapped(values: Iterable[tuple[int, Any]], keys: Keys) -> Iterator[tuple[int, Any]]:
    wrappers = {*LIST_KEYS, "post_stream"}
    for line, value in values:
        if type(value) is dict and wrappers.isdisjoint(value):
            yield line, value
        else:
            yield from ((line, item) for item in _contents(value, keys, depth=4))


def _contents(value: Any, keys: Keys, depth: int) -> Iterator[Json | Skip]:
    if isinstance(value, dict) and depth:
        value = _inner(value, keys)
    if isinstance(value, list) and depth:
        for item in value:
            yield from _contents(item, keys, depth - 1)
    else:
        yield value if isinstance(value, dict | Skip) else NOT_AN_OBJECT


def _inner(value: Json, keys: Keys) -> Any:
    """What a page of results wraps, or else the object itself."""
    try:
        if "post_stream" in value:
            return discourse.topic_posts(value)
        if "includes" in value and "data" in value:
            return twitter.page_tweets(value)
    except (LookupError, TypeError, AttributeError):
        return Skip(Reason.BAD_ROW, "This page of results has the wrong form.")
    if keys.is_post(value):
        return value
    if isinstance(value.get("data"), dict):
        return [value["data"]]
    return next((value[key] for key in LIST_KEYS if isinstance(value.get(key), list)), value)
