import json
from datetime import UTC, datetime

import pytest

from muster.errors import MusterError
from muster.files.dates import AmbiguousDateError
from muster.files.layouts import ColumnsNotFoundError
from recruit.sources import AuthorDetails, PostRecord, read_sources
from recruit.sources.records import MAX_POST_CHARACTERS, Reason
from tests.recruit.sources.helpers import WHEN, Result, lines, read, read_zip

BIG = 1363962940592820226
ITEM = {"author": "ann", "id": BIG, "text": "Wrens &amp; tits", "created_at": WHEN}
POST = PostRecord("table", "ann", str(BIG), "Wrens & tits", datetime(2024, 2, 1, 12, tzinfo=UTC))


@pytest.mark.parametrize(
    "content",
    [
        lines(ITEM),
        lines(ITEM).encode("utf-16"),
        json.dumps(ITEM, indent=2),
        [ITEM],
        {"posts": [ITEM]},
        [{"User": {"id": "ann"}, "Post ID": BIG, "Body": "<p>Wrens &amp; tits</p>", "Date": 1706788800}],
        f'Username;Tweet ID;Tweet;Date\nann;{BIG};"Wrens &amp; tits";1 Feb 2024 12:00\n',
    ],
)
def test_every_layout_gives_the_same_post(tmp_path, content):
    assert read(tmp_path, content).posts == [POST]


def test_text_that_only_resembles_markup_is_kept(tmp_path):
    text = "if a<b && c>d use <title>; see x.test/?a=1&copy=2 &notathing;"
    assert read(tmp_path, [{"author": "a", "text": text}]).texts == [text]


@pytest.mark.parametrize("content", ["Who,Said\nann,hello\n", [{"Who": "ann", "Said": "hello"}]])
def test_unknown_names_offer_a_mapping(tmp_path, content):
    with pytest.raises(ColumnsNotFoundError) as caught:
        read(tmp_path, content)
    assert (caught.value.layout["header"], caught.value.layout["rows"]) == (
        ["Who", "Said"],
        [["ann", "hello"]],
    )
    result = read(tmp_path, content, columns={"author": "Who", "text": "Said"}, network="Forum")
    assert result.posts == [PostRecord("forum", "ann", None, "hello", None)]


def test_only_valid_email_addresses_and_profile_links_are_kept(tmp_path):
    result = read(
        tmp_path,
        "author,text,Full name,E-mail,Profile URL\n1,hi,Ann,ann@x.test,https://x.test/ann\n"
        "2,hi,Bob,none,javascript:go()\n",
    )
    assert result.profiles == [
        AuthorDetails("table", "1", "Ann", "", "https://x.test/ann", "ann@x.test"),
        AuthorDetails("table", "2", "Bob"),
    ]


def test_an_address_that_serves_as_the_author_is_kept_as_an_address(tmp_path):
    result = read(tmp_path, "name,email,text\nAnn,a@x.test,one\nAnn,b@x.test,two\n")
    assert result.profiles == [
        AuthorDetails("table", key, "Ann", email=key) for key in ("a@x.test", "b@x.test")
    ]


def test_a_nested_key_can_be_chosen(tmp_path):
    item = {"by": {"nick": "ann"}, "text": "hello"}
    assert read(tmp_path, [item], columns={"author": "by.nick"}).posts[0].author == "ann"


def test_a_post_with_a_list_of_comments_is_not_a_wrapper(tmp_path):
    assert read(tmp_path, [{"username": "a", "message": "mine", "comments": [ITEM]}]).texts == ["mine"]


def test_flags_are_honoured(tmp_path):
    result = read(
        tmp_path,
        "author,text,opt out,is_bot,visibility,bio\na,kept,no,0,public,\nb,x,YES,,,\nc,x,,true,,\n"
        "d,x,,,direct,\ne,RT @a: kept,,,,\n[deleted],x,,,,\nf,x,,,,Birds #NoBot\n",
    )
    assert result.texts == ["kept"]
    assert result.reasons == ["opted out", "bot", "private", "repost", "deleted", "opted out"]
    assert result.opted_out == {"b", "f"}


def test_an_unfamiliar_flag_value_is_never_read_as_false(tmp_path):
    result = read(
        tmp_path,
        "author;text;opt out;visibility\na;kept;FALSCH;unlisted\nb;x;WAHR;\nc;x;;Followers only\n"
        "d;x;2024-01-02;\ne;x;;circle\n",
    )
    assert (result.texts, result.opted_out) == (["kept"], {"b"})
    assert result.reasons == ["opted out", "private", "bad row", "bad row"]
    assert "“visibility” holds something that is neither yes nor no" in result.skipped[-1].detail


def test_gaps_in_the_author_column_do_not_become_a_person(tmp_path):
    result = read(tmp_path, "author,text\nNULL,x\n#N/A,x\nNA,x\nNan,kept\n")
    assert (result.texts, result.reasons) == (["kept"], ["no author"] * 3)


def test_ids_guarded_against_rounding_are_unwrapped(tmp_path):
    (post,) = read(tmp_path, f'author,id,text\n="{BIG}",="{BIG}",x\n').posts
    assert (post.author, post.id) == (str(BIG), str(BIG))


def test_a_chosen_column_that_is_absent_is_named(tmp_path):
    with pytest.raises(ColumnsNotFoundError, match="no column for text named “Coment”"):
        read(tmp_path, "author,text\na,x\n", columns={"text": "Coment"})


def test_bad_table_rows_are_reported_and_the_rest_kept(tmp_path):
    content = 'author,text,date\na,one,\n,two,\nc,,\nd,"open,\ne,x,soon\nf,x,,y\ng,"last, one",\n'
    result = read(tmp_path, content)
    assert result.texts == ["one", "x", "last, one"]
    assert [(s.line, s.reason) for s in result.skipped] == [
        (3, "no author"),
        (4, "no text"),
        *((line, "bad row") for line in (5, 7)),
    ]


def test_bad_lines_are_reported_and_the_rest_kept(tmp_path):
    odd = [5, {"author": "a", "text": []}, {"author": "a", "text": "x" * (MAX_POST_CHARACTERS + 1)}]
    result = read(
        tmp_path, '{"author": \n' + lines(ITEM, ITEM, ITEM) + "\n" + lines(*odd) + "[" * 5000 + "\n"
    )
    assert result.posts == [POST] * 3
    assert [(s.line, s.reason) for s in result.skipped] == [
        (1, "bad row"),
        (6, "bad row"),
        (7, "no text"),
        (8, "too long"),
        (9, "bad row"),
    ]


def test_what_a_database_cannot_store_is_removed(tmp_path):
    item = {"author": "a", "text": "x\0y\ud83d", "name": "A\0\ud83d", "id": float("nan")}
    result = read(tmp_path, lines(item, item))
    assert (result.posts[0], result.profiles[0].name) == (PostRecord("table", "a", None, "x y", None), "A")


def test_rounded_author_ids_never_merge_people(tmp_path):
    rows = 'author,text\n1.2E+18,one\n"1,2E+18",two\n'
    assert read(tmp_path, rows + "77,three\n").reasons == [Reason.ROUNDED_ID] * 2
    for content in (rows, [{"author": 1.2e18, "text": "one"}]):
        with pytest.raises(MusterError, match="Excel rounded the author id"):
            read(tmp_path, content)


def test_rounded_post_ids_never_merge_posts(tmp_path):
    (tmp_path / "a.csv").write_text("author,id,text\na,1.2E+18,one\na,1.2E+18,two\n")
    notes = []
    result = Result(read_sources([tmp_path / "a.csv"], notify=notes.append))
    assert [(post.id, post.text) for post in result.posts] == [(None, "one"), (None, "two")]
    assert ["Excel rounded the post ids" in note for note in notes] == [True]


def test_ids_padded_with_zeros_count_as_rounded(tmp_path):
    rows = "".join(f"13639629405928{n}0000,13639629405928{n}0000,post\n" for n in range(1, 5))
    with pytest.raises(MusterError, match="Excel rounded the author id"):
        read(tmp_path, "author,id,text\n" + rows)
    exact = read(tmp_path, f"author,id,text\n{rows}{BIG},{BIG},post\n")
    assert [post.id[-4:] for post in exact.posts] == ["0000"] * 4 + ["0226"]


@pytest.mark.parametrize("kind", ["table", "lines"])
def test_the_order_of_day_and_month_is_never_guessed(tmp_path, kind):
    def content(*dates):
        if kind == "table":
            return "author,text,date\n" + "".join(f"a,x,{date}\n" for date in dates)
        return lines(*({"author": "a", "text": "x", "date": date} for date in dates))

    assert read(tmp_path, content(*["01/02/2024"] * 200, "13/02/2024")).posts[0].created_at.month == 2
    assert read(tmp_path, content("01/02/2024"), day_first=False).posts[0].created_at.month == 1
    with pytest.raises(AmbiguousDateError, match=r"upload, line \d: “01/02/2024”"):
        read(tmp_path, content("01/02/2024"))


def test_the_sentiment140_layout(tmp_path):
    row = '"0","14678","Mon Apr 06 22:19:45 PDT 2009","NO_QUERY","ann","café &amp; cake"\n'
    result = read(tmp_path, (row + '"4","1"\n').encode("latin-1"))
    when = datetime(2009, 4, 7, 5, 19, 45, tzinfo=UTC)
    assert result.posts == [PostRecord("sentiment140", "ann", "14678", "café & cake", when)]
    assert result.reasons == ["bad row"]


def test_a_folder_is_read_without_what_is_hidden_in_it(tmp_path):
    files = {
        "2024/posts.csv": "author,text\nann,Wrens",
        ".ipynb_checkpoints/posts.csv": "author,text\nann,Stale",
        ".git/HEAD": "ref: refs/heads/main",
        ".DS_Store": "clutter",
    }
    for name, text in files.items():
        path = tmp_path / ".data" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
    assert Result(read_sources([tmp_path / ".data"])).texts == ["Wrens"]


def test_a_zip_of_tables_is_read_without_its_notes(tmp_path):
    files = {
        "a.csv": "author,text\na,one\n",
        "b/c.jsonl": lines(ITEM),
        "README.txt": "Hi",
        "x.png": b"\x89\0",
    }
    assert read_zip(tmp_path, files).texts == ["one", POST.text]


def test_progress_rises_to_one(tmp_path):
    paths, fractions = [tmp_path / "a.jsonl", tmp_path / "b.jsonl"], []
    for path in paths:
        path.write_text(lines(ITEM) * 6000)
    assert len(Result(read_sources(paths, progress=fractions.append)).posts) == 12_000
    assert fractions == sorted(fractions)
    assert (fractions[0] < 0.3, 0.5 in fractions, fractions[-1]) == (True, True, 1)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        ("author,text\n", "holds no posts"),
        ("[]", "holds no posts"),
        ('["a", "b"]', "not a JSON object"),
        ("author,text\nREDACTED,x\n", "Line 2: It has no author"),
        (lines(ITEM)[:-20], "cut off"),
        (json.dumps([ITEM, ITEM])[:-20], "cut off"),
        ("<!DOCTYPE html><html><body>Sign in</body></html>", "a web page"),
        ("<rss></rss>", "XML of another kind"),
        (b"\x89PNG\r\n\x1a\n" + bytes(range(256)) * 9, "not (text|a table)"),
    ],
    ids=range(10),
)
def test_a_file_that_cannot_be_imported_gets_its_cause(tmp_path, content, message):
    with pytest.raises(MusterError, match=message):
        read(tmp_path, content)
