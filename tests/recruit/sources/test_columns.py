"""Tables as research tools write them: which column is which, and whose words a row holds."""

import gzip
from datetime import UTC, datetime

import pytest

from muster.errors import MusterError
from recruit.sources import ReadOptions, UnknownAudienceError, preview_tables
from tests.recruit.sources.helpers import lines, read

DAY = datetime(2023, 5, 17, tzinfo=UTC)


def authors(result):
    return [post.author for post in result.posts]


@pytest.mark.parametrize(
    ("heading", "cell"),
    [
        ("Written on", "17 May 2023"),
        ("Zeitstempel", '"Mittwoch, 17. Mai 2023 um 00:00:00"'),
        ("Fecha", '"mié., 17 de mayo de 2023"'),
        ("time_utc", "1684281600"),
        ("Quand", "17/05/23"),
    ],
)
def test_a_date_column_is_found_by_its_cells(tmp_path, heading, cell):
    header = f"user,text,user_joined,scraped_at,phone,time,{heading}"
    row = f"kit,A dunlin,2011-01-01,2025-01-01,1555123456,last week,{cell}"
    assert read(tmp_path, f"{header}\n{row}\n").posts[0].created_at == DAY


def test_numbers_and_other_events_are_not_the_posts_date(tmp_path):
    (post,) = read(
        tmp_path, "user,text,likes,post_no,updated\nkit,A dunlin,2023,1684281600,2023-05-17\n"
    ).posts
    assert post.created_at is None


@pytest.mark.parametrize(
    ("header", "first", "second", "expected"),
    [
        ("user_name,user_screen_name", "Sam,kit", "Sam,lou", ["kit", "lou"]),
        ("author,author_handle", "Sam,kit", "Sam,lou", ["kit", "lou"]),
        ("author,e-mail", "Sam Tern,k@x.test", "Sam Tern,l@x.test", ["k@x.test", "l@x.test"]),
        ("from,from_id", "Sam,u1", "Sam,u2", ["u1", "u2"]),
        ("author,authorChannelId.value", "Sam,UCa", "Sam,UCb", ["UCa", "UCb"]),
        ("author_id,username", "7,kit", "7,kit_new", ["7", "7"]),
        ("author_id,username", ",kit", ",lou", ["kit", "lou"]),
        ("account_id,author", "9,kit", "9,lou", ["kit", "lou"]),
    ],
)
def test_an_author_is_their_most_stable_id(tmp_path, header, first, second, expected):
    assert authors(read(tmp_path, f"{header},text\n{first},one\n{second},two\n")) == expected


def test_an_address_that_many_share_is_nobodys_id(tmp_path):
    names = ["Sam Tern", "Lou Knot", "Kit Ruff"]
    rows = "".join(f"{name},club@x.test,hello\n" for name in names)
    assert authors(read(tmp_path, f"author,email,text\n{rows}")) == names


def test_placeholder_authors_are_skipped(tmp_path):
    nobodies = ["None", "REDACTED", "[redacted]", "Anonymous", "nan", "<NA>", "-", "???", "unknown"]
    result = read(tmp_path, "author,text\n" + "".join(f"{name},x\n" for name in [*nobodies, "Na", "0"]))
    assert (authors(result), result.reasons) == (["Na", "0"], ["no author"] * len(nobodies))


def test_a_surveys_extra_header_rows_are_not_imported(tmp_path):
    content = (
        'ResponseId,EndDate,Q4\nResponse ID,End Date,What did you see?\n"{""ImportId"":""_recordId""}",,\n'
        "R_1,2023-05-17,A dunlin\n"
    )
    result = read(tmp_path, content, columns={"text": "Q4"})
    assert (authors(result), result.skipped, result.posts[0].created_at) == (["R_1"], [], DAY)


@pytest.mark.parametrize(
    ("heading", "cell", "expected"),
    [
        ("Author", "Tern, Sam; Knot, Lou", ["Tern, Sam", "Knot, Lou"]),
        ("Author", "Tern, Sam and Knot, Lou", ["Tern, Sam", "Knot, Lou"]),
        ("Author", "Sam Tern, Lou Knot and Kit Ruff", ["Sam Tern", "Lou Knot", "Kit Ruff"]),
        ("Authors", "Tern S., Knot L.", ["Tern S.", "Knot L."]),
        ("Authors", "Tern, S., Knot, L.-M.", ["Tern, S.", "Knot, L.-M."]),
        ("Authors", "Sam Tern|Lou Knot", ["Sam Tern", "Lou Knot"]),
        ("Authors", "['Sam Tern', 'Lou Knot']", ["Sam Tern", "Lou Knot"]),
        ("Authors", "kit, lou", ["kit", "lou"]),
        ("Authors", "Tern, Sam", ["Tern, Sam"]),
        ("Author", "van Tern, Mary Ann", ["van Tern, Mary Ann"]),
        ("Author", "Fish and Wildlife Service", ["Fish and Wildlife Service"]),
        ("Author", "Sam ;)", ["Sam ;)"]),
        ("user_id", "auth0|17", ["auth0|17"]),
        ("author_ids", "[17, 18]", ["17", "18"]),
        ("author_id", "[17 18]", ["17", "18"]),
        ("Author", "[ 'Sam Tern', None, 'Lou O\\'Knot' ]", ["Sam Tern", "Lou O'Knot"]),
        ("Author", "['Sam Tern' 'Lou Knot']", ["Sam Tern", "Lou Knot"]),
        ("Author", "['Sam Tern', 'Lou Kn", ["Sam Tern"]),
        ("Author", "['Sam Tern'", ["Sam Tern"]),
        ("Author", "['Sam Tern'; 'Lou Knot']", ["Sam Tern", "Lou Knot"]),
        ("Author", "['Sam Tern', 'Lou Knot'] et al.", ["Sam Tern", "Lou Knot"]),
        ("Author", "['Sam Tern', 'Lou Knot', ... 3 more]", ["Sam Tern", "Lou Knot"]),
        ("Author", "('Tern, Sam',)", ["Tern, Sam"]),
        ("Author", r'[""Jos\u00e9 Tern"", ""\ud842\udfb7 Lou""]', ["José Tern", "𠮷 Lou"]),
        ("Author", 'c(""Sam Tern"", ""Lou Knot"")', ["Sam Tern", "Lou Knot"]),
        ("Author", '{kit,""Lou Knot""}', ["kit", "Lou Knot"]),
        ("Authors", "[Sam Tern, Lou Knot]", ["Sam Tern", "Lou Knot"]),
        ("Author", "[kit]", ["[kit]"]),
        ("Authors", "Jos&eacute; Tern", ["Jos&eacute; Tern"]),
        ("Author", "Jos&#233; Tern; AT&T; Lou Knot", ["Jos&#233; Tern", "AT&T", "Lou Knot"]),
    ],
)
def test_a_cell_of_co_authors_gives_a_post_to_each(tmp_path, heading, cell, expected):
    assert authors(read(tmp_path, f'{heading},Title\n"{cell}",Waders\n')) == expected


@pytest.mark.parametrize(
    "content",
    [
        'Authors,Author(s) ID,Title\n"Tern S., Knot L.",11; 12;,Waders\n',
        [{"title": "Waders", "authors": [{"id": 11, "name": "Tern S."}, {"id": 12, "name": "Knot L."}]}],
    ],
)
def test_co_authors_get_their_own_ids_and_names(tmp_path, content):
    people = [(profile.author, profile.name) for profile in read(tmp_path, content).profiles]
    assert people == [("11", "Tern S."), ("12", "Knot L.")]


def test_a_placeholder_among_co_authors_takes_its_own_details_with_it(tmp_path):
    content = """author_ids,name,text,town
1;NULL,Sam Tern;Lou Knot,one,Hull;York
NULL;2;3,Lou Knot;Kit Ruff;N/A,two,York;Bath;Ely
4;5;et al.,Jo Smew;Al Teal,three,Rye;Deal
"""
    profiles = read(tmp_path, content, keep=["town"]).profiles
    assert [(each.author, each.name, [town for _, town in each.attributes]) for each in profiles] == [
        ("1", "Sam Tern", ["Hull"]),
        ("2", "Kit Ruff", ["Bath"]),
        ("3", "", ["Ely"]),
        ("4", "Jo Smew", ["Rye"]),
        ("5", "Al Teal", ["Deal"]),
    ]


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("Trade&regulation;R&amp;D", ["Trade&regulation", "R&D"]),
        (r'[""Z\u00fcrich"", null]', ["Zürich"]),
        ("['Hull', nan, None]", ["Hull"]),
        ("[18, 25]", ["[18, 25]"]),
        ("('Old') Hull", ["('Old') Hull"]),
        ("['Old'] Hull", ["['Old'] Hull"]),
        ("[]", []),
    ],
)
def test_the_values_in_a_kept_cell(tmp_path, cell, expected):
    [profile] = read(tmp_path, f'author,text,group\nkit,one,"{cell}"\n', keep=["group"]).profiles
    assert [value for _, value in profile.attributes] == expected


def test_a_public_column_without_a_yes_or_no_names_an_audience(tmp_path):
    assert read(tmp_path, "author,text,public\nkit,one,enfants\nlou,two,adultes\n").texts == ["one", "two"]


def test_ids_that_cannot_be_decoded_are_skipped_and_not_merged(tmp_path):
    result = read(tmp_path, b"author,text\nJos\xe9,one\nJos\xe8,two\nkit,three\n", encoding="utf-8")
    assert (authors(result), result.reasons) == (["kit"], ["bad row"] * 2)
    assert authors(read(tmp_path, b"author,text\nJos\xe9,one\n", encoding="cp1252")) == ["José"]


@pytest.mark.parametrize(
    ("heading", "kept", "marked", "reason"),
    [
        ("referenced_tweets.retweeted.id", "", "14", "repost"),
        ("retweet_status_id", "NA", "14", "repost"),
        ("isRetweet", "False", "True", "repost"),
        ("retweet", "0", "1", "repost"),
        ("Forwarded from", "", "Owl News", "repost"),
        ("tweet_type", "original", "Retweet", "repost"),
        ("referenced_tweets", "[{'type': 'quoted'}]", "[{'type': 'retweeted'}]", "repost"),
        ("removed_by_category", "", "moderator", "deleted"),
        ("status", "approved", "spam", "deleted"),
        ("deleted_at", "0000-00-00 00:00:00", "2024-02-01 12:00:00", "deleted"),
        ("is_private", "0", "-1", "bad row"),
        ("opted_out", "0", "-1", "bad row"),
        ("is_deleted", "0", "-1", "bad row"),
        ("Deleted", "0", "-1", "bad row"),
        ("isRetweet", "0", "-1", "bad row"),
        ("retweet_status_id", "-1", "14", "repost"),
        ("public", "public", "private", "private"),
        ("is_public", "ja", "nej", "bad row"),
        ("user_protected", "no", "yes", "private"),
        ("is_public", "true", "false", "private"),
        ("channel_type", "channel", "im", "private"),
        ("recipient_id", "", "12", "private"),
        ("author.is_bot", "false", "true", "bot"),
        ("user.type", "User", "Bot", "bot"),
        ("account.indexable", "", "false", "opted out"),
        ("description", "Waders", "Waders #noindex", "opted out"),
    ],
)
def test_rows_marked_as_repost_deleted_private_bot_or_opted_out_are_skipped(
    tmp_path, heading, kept, marked, reason
):
    result = read(tmp_path, f"author,text,{heading}\nkit,mine,{kept}\nlou,not mine,{marked}\n")
    assert (result.texts, result.reasons) == (["mine"], [reason])


def test_engagement_columns_do_not_make_a_post_skipped(tmp_path):
    header = "retweet_count,retweets,forwards,repost,retweeted,favorited,quoted_user_protected,room_type"
    assert read(tmp_path, f"author,text,{header}\nkit,mine,1,1,1,12,True,False,True,Private\n").texts == [
        "mine"
    ]


def test_a_count_of_removals_does_not_mark_a_post(tmp_path):
    assert read(tmp_path, "author,text,removed\nkit,one,1\nkit,two,14\n").texts == ["one", "two"]


def test_a_mark_counts_though_the_first_objects_lack_it(tmp_path):
    plain = {"user": {"id": 1}, "text": "mine"}
    marked = [plain | {"retweetedTweet": {"id": 5}}, {"user": {"id": 2, "protected": True}, "text": "x"}]
    assert read(tmp_path, lines(*[plain] * 150, *marked)).reasons == ["repost", "private"]


@pytest.mark.parametrize("field", ["private", "opted_out", "bio", "bot", "deleted"])
def test_no_option_lets_marked_rows_in(tmp_path, field):
    with pytest.raises(MusterError, match="never imported"):
        read(tmp_path, "author,text\nkit,mine\n", columns={field: ""})


def test_messages_to_somebody_stay_out_whatever_the_options(tmp_path):
    result = read(tmp_path, "from,to,body\nkit,lou,Between us\n", public=True, columns={"author": "to"})
    assert result.posts == []


@pytest.mark.parametrize(
    "content",
    [
        "date,sender,message\n2023-05-17,kit,hello\n",
        "AuthorID,Author,Date,Content,Attachments,Reactions\n1,kit,2023-05-17,hello,,\n",
        "address,name,body\n5551234,kit,hello\n",
        "author,from,to,review\nkit,Leeds,York,hello\n",
        {"messages": [{"user": "kit", "text": "hello"}]},
    ],
)
def test_a_chat_that_does_not_show_its_audience_is_asked_about(tmp_path, content):
    with pytest.raises(UnknownAudienceError):
        read(tmp_path, content)
    assert read(tmp_path, content, public=True).texts == ["hello"]


@pytest.mark.parametrize(
    "text",
    [
        "> Theirs\nMine",
        "On Monday, Lou wrote:\n\n>> Theirs\n>Theirs\nMine",
        "&gt; Theirs\nMine",
        "<blockquote>Theirs</blockquote><i>Mine</i>",
        "[QUOTE=lou]Theirs [quote]Theirs[/quote] Theirs[/QUOTE]Mine",
        "Mine RT @lou: Theirs",
        "Mine « @lou.test: Theirs — https://x.test/1 »",
        "Mine\n-----Original Message-----\nTheirs",
    ],
)
def test_quoted_words_are_dropped(tmp_path, text):
    assert read(tmp_path, [{"author": "kit", "text": text}]).texts == ["Mine"]


@pytest.mark.parametrize(
    "text",
    [
        ">50 dunlin today",
        "Please RT @lou and me",
        r"C:\new and \nabla",
        ">_< oh",
        "Walk today\n>> Sign up here",
        ">@lou leads it",
        "RT @ the pier at noon",
        "Try:\n```python\n>>> count(dunlin)\n```",
        ">:( rain",
        ">$50 each",
    ],
)
def test_own_words_that_look_quoted_are_kept(tmp_path, text):
    assert read(tmp_path, [{"author": "kit", "text": text}]).texts == [text]


def test_twarcs_escaped_line_breaks_and_long_texts(tmp_path):
    header = "author_id,text,note_tweet.text,referenced_tweets.retweeted.id"
    assert read(tmp_path, f"{header}\n1,Seen…,Seen:\\ndunlin,\n").texts == ["Seen:\ndunlin"]


@pytest.mark.parametrize(
    ("content", "columns"),
    [
        ([{"snippet": {"top": {"textOriginal": "A dunlin", "authorChannelId": {"value": "kit"}}}}], {}),
        ({"reply": {"found": {"docs": [{"by": "kit", "text": "A dunlin"}]}}}, {}),
        ([{"author": "kit", "text": ["A ", {"type": "bold", "text": "dunlin"}]}], {}),
        ([{"author": "kit", "content": {"parts": ["A dunlin"]}}], {}),
        ([{"author": "kit", "text": "A dunlin", "post": {"author_id": "lou", "text": "Theirs"}}], {}),
        ([{"a": {"b": {"c": "kit"}}, "d": [{"e": "A dunlin"}]}], {"author": "a.b.c", "text": "d.0.e"}),
    ],
)
def test_json_of_any_depth(tmp_path, content, columns):
    assert [post[1:4:2] for post in read(tmp_path, content, columns=columns).posts] == [("kit", "A dunlin")]


WHOLE = {"author": "kit", "text": "whole"}


@pytest.mark.parametrize(
    "content",
    [
        lines(WHOLE, WHOLE) + '{"author": {"id": 1}',
        'author,text\nkit,whole\nkit,whole\nlou,"half\nof it',
        "author,text,private\nkit,whole,no\nkit,whole,no\nlou,half of",
    ],
)
def test_a_stream_that_is_cut_keeps_its_whole_lines(tmp_path, content):
    result = read(tmp_path, content)
    assert (result.texts, result.reasons) == (["whole"] * 2, ["cut off"])


def test_a_compressed_stream_that_is_cut_keeps_its_whole_lines(tmp_path):
    packed = gzip.compress(("author,text\n" + "".join(f"kit,post {n} ends.\n" for n in range(500))).encode())
    result = read(tmp_path, packed[: len(packed) // 2])
    assert 100 < len(result.texts) < 500
    assert result.texts == [f"post {n} ends." for n in range(len(result.texts))]
    assert result.notes == ["upload is cut off. Its whole lines were imported."]


def test_a_preview_shows_rows_as_they_will_be_read_and_nothing_private(tmp_path):
    path = tmp_path / "posts.csv"
    path.write_text("user,text,Posted,likes,private\nkit,<b>Dunlin</b>,17.5.2023,3,no\nlou,secret,,0,yes\n")
    (layout,) = preview_tables([path], ReadOptions())
    assert (layout["columns"], layout["ignored"]) == (
        {"author": "user", "text": "text", "date": "Posted"},
        ["likes"],
    )
    first, second = layout["read_as"]
    assert (first["text"], first["date"], second) == ("Dunlin", "2023-05-17 00:00", {"left_out": "private"})
    assert "secret" not in str(layout)


def test_a_chosen_column_marks_reposts_when_it_is_filled(tmp_path):
    result = read(tmp_path, "author,text,via\nkit,one,\nlou,two,Owl News\n", columns={"repost": "via"})
    assert (result.texts, result.reasons) == (["one"], ["repost"])
