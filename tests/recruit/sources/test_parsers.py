"""The streaming parsers agree with whole-file ones, and hold their limits."""

import html
import json
from unittest.mock import patch

import pytest
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import MusterError
from muster.files import limits, streams
from muster.files.streams import open_file
from recruit.sources import json_values
from recruit.sources.markup import html_to_text
from tests.recruit.sources.helpers import lines, read, skeet, status

values = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=3), inner, max_size=3),
    max_leaves=8,
)
SAMPLES = [
    {"author": "a", "text": "x", "id": 1, "date": "2024-01-01", "email": "a@x.test"},
    {"id_str": "1", "text": "x", "user": {"id_str": "7", "screen_name": "a", "name": "A"}},
    {"subreddit": "r", "author": "a", "created_utc": 1706788800, "id": "a", "body": "x"},
    {"id": 1, "user_id": 1, "username": "a", "name": "A", "post_number": 1, "cooked": "x", "category_id": 1},
    status(1),
    skeet(1),
]


def streamed(folder, text, block):
    (folder / "a.json").write_text(text)
    with (
        patch.object(streams, "BLOCK", block),
        patch.object(json_values, "WHOLE_OBJECT", 0),
        open_file(folder / "a.json") as file,
    ):
        return [value for _, value in json_values.document_values(file)]


@given(items=st.lists(values, max_size=5), block=st.integers(1, 40), indent=st.sampled_from([None, 1]))
def test_an_array_streams_alike_wherever_blocks_end(tmp_path_factory, items, block, indent):
    assert streamed(tmp_path_factory.getbasetemp(), json.dumps(items, indent=indent), block) == items


@given(items=st.lists(values, max_size=5), before=values, block=st.integers(1, 20))
def test_a_large_wrapper_streams_its_list(tmp_path_factory, items, before, block):
    text = json.dumps({"@context": before, "orderedItems": items, "id": "outbox"})
    parts = streamed(tmp_path_factory.getbasetemp(), text, block)
    assert [item for part in parts for item in part["orderedItems"]] == items
    assert all(part["@context"] == before for part in parts)


@given(items=st.lists(values, min_size=1, max_size=4), data=st.data())
def test_json_cut_anywhere_is_said_to_be_cut_off(tmp_path_factory, items, data):
    text = json.dumps(items)
    with pytest.raises(MusterError, match="cut off"):
        streamed(tmp_path_factory.getbasetemp(), text[: data.draw(st.integers(1, len(text) - 1))], 16)


@pytest.mark.parametrize("sample", SAMPLES)
@given(value=values, data=st.data())
def test_a_bad_value_in_any_field_affects_only_its_own_item(tmp_path_factory, sample, value, data):
    odd = json.loads(json.dumps(sample))
    part = data.draw(st.sampled_from([odd, *(v for v in odd.values() if isinstance(v, dict))]))
    part[data.draw(st.sampled_from(sorted(part)))] = value
    result = read(tmp_path_factory.getbasetemp(), lines(sample, odd, sample), public=True)
    assert result.posts[0] == result.posts[-1]
    assert len(result.posts) + len(result.skipped) >= 3  # A list of authors gives a post to each.
    for record in result.posts + result.profiles:
        assert all(isinstance(field, str) for field in (*record[:2], record[2] or "", record[3]))


@given(st.lists(st.text("ab<>&\"'é😀", min_size=1), max_size=4))
def test_html_gives_back_its_paragraphs(paragraphs):
    assert html_to_text("".join(f"<p>{html.escape(text)}</p>" for text in paragraphs)) == "\n".join(
        paragraphs
    )


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("[" * 100_000, "nested too deeply"),
        ("<dblp>" + "<a>" * 200, "nested more than 100"),
        ('<dblp><article key="a"><title>x', "cut off"),
        ("<dblp>\n<a></b></dblp>", "not valid XML.*line 2"),
        ('[\n{"author": "a", "text": "x"},\n{"author" "b", "text": "a longer text"}]', "line 3 is not valid"),
        ('<!DOCTYPE dblp [<!ENTITY a "aa"><!ENTITY b "&a;&a;">]><dblp>&b;</dblp>', "declares the XML entity"),
    ],
    ids=range(6),
)
def test_malformed_documents_are_refused(tmp_path, content, message):
    with pytest.raises(MusterError, match=message):
        read(tmp_path, content)


def test_xml_cannot_pull_in_another_file(tmp_path):
    (tmp_path / "own.dtd").write_text('<!ENTITY x "secret">')
    body = '<dblp><article key="a"><author>A</author><title>T &x;</title></article></dblp>'
    assert read(tmp_path, f'<!DOCTYPE dblp SYSTEM "{tmp_path}/own.dtd">{body}').texts == ["T &x;"]
    with pytest.raises(MusterError, match="declares the XML entity"):
        read(tmp_path, f'<!DOCTYPE dblp [<!ENTITY x SYSTEM "{tmp_path}/own.dtd">]>{body}')


@pytest.mark.parametrize(
    "start", ['[{"text": "', lines(*SAMPLES[:1] * 2) + '{"text": "', '<posts><row Body="', "author,text\na,"]
)
def test_one_huge_record_is_refused(tmp_path, monkeypatch, start):
    monkeypatch.setattr(limits, "MAX_RECORD_BYTES", 100_000)
    with pytest.raises(MusterError, match="longer than the limit"):
        read(tmp_path, start + "x" * 2_000_000)


def test_quotation_marks_that_never_close_are_refused(tmp_path):
    with pytest.raises(MusterError, match="too many unclosed"):
        read(tmp_path, "author,text\n" + 'x","\n' * 5000)


@pytest.mark.parametrize(
    "markup", ["a</body></html><p>b", "<font>" * 400 + "a<br>b", "a<script>x</script><br>b"]
)
def test_untidy_html_loses_no_words(markup):
    assert html_to_text(markup) == "a\nb"
