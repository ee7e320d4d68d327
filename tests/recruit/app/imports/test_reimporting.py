"""A second import meets the people and posts of the first."""

from io import BytesIO

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from openpyxl import Workbook

from recruit.models import Import, Person, Post
from recruit.services.crowds import crowds
from recruit.services.imports import imports
from recruit.services.people import addresses
from recruit.services.pools.indexes import open_index
from recruit.sources import ReadOptions
from tests.conftest import run_jobs
from tests.recruit.app.community import assert_consistent, found

RUNS = """user,text,Logged
ben,Morning run done,2024-03-02
ben,Morning run done,2024-03-09
ada,A heron,2024-03-16
"""
CHAT = """{"type": "public_supergroup", "messages": [
{"id": 1, "date": "2024-03-14T08:00:00", "from": "Sam", "from_id": "user1", "text": "A heron in the reeds"},
{"id": 2, "date": "2024-03-14T09:00:00", "from": "Sam", "from_id": "user2", "text": "Rye bread again"}]}"""
CHAT_BY_NAME = """id,date,from,text
1,2024-03-14T08:00:00,Sam,A heron in the reeds
2,2024-03-14T09:00:00,Sam,Rye bread again
"""


@pytest.fixture
def load(actor):
    def run(*contents, **options):
        files = [SimpleUploadedFile(f"{n}.csv", content.encode()) for n, content in enumerate(contents)]
        origin = imports.import_uploads(actor, "Village", files, ReadOptions(**options))
        run_jobs()
        origin.refresh_from_db()
        if origin.state == Import.State.DONE:
            assert_consistent(origin.pool)
        return origin

    return run


def posts():
    return sorted(Post.objects.values_list("person__author_id", "text"))


def undo(actor, origin):
    imports.undo(actor, origin)
    run_jobs()


def test_reimporting_with_dates_adds_them_without_duplicating_posts(load):
    assert load(RUNS, columns={"date": ""}).added == 2
    origin = load(RUNS)
    assert (origin.added, origin.pool.post_count) == (1, 3)
    assert not Post.objects.filter(timestamp=None).exists()
    assert sorted(open_index(origin.pool).times) == sorted(Post.objects.values_list("timestamp", flat=True))
    assert (load(RUNS).added, load(RUNS, columns={"date": ""}).added) == (0, 0)


def test_an_unreadable_date_still_tells_posts_apart(load):
    content = "user,text,date\nben,Morning run done,last week\nben,Morning run done,yesterday\n"
    assert (load(content).added, load(content).added) == (2, 0)


def test_a_post_that_was_read_again_outlasts_the_first_import(actor, load):
    first = load(RUNS, columns={"date": ""})
    load(RUNS)
    undo(actor, first)
    assert len(posts()) == 3
    assert load(RUNS, columns={"date": ""}).added == 0


def test_what_the_first_release_stored_is_not_doubled(load):
    header = "user,id,date,text\n"
    load(header + "ada,1,2024-03-16,Ptarmigan moult. No idea\nada,2,2024-03-16,placeholder\n")
    # It kept quotations, and markup that it did not recognise.
    Post.objects.filter(source_id="2").update(text="A <b>heron</b>", digest=0)
    Import.objects.update(posts_have=Import.PostsHave.UNRECORDED)
    again = (
        "ada,1,2024-03-16,<blockquote>Ptarmigan moult.</blockquote>No idea\nada,2,2024-03-16,A <b>heron</b>\n"
    )
    assert load(header + again + "ada,1,2024-03-16,Another under that id\n").added == 1
    assert [text for _, text in posts()] == ["A heron", "Another under that id", "No idea"]


def test_people_who_were_stored_by_name_get_their_ids(actor, load):
    load(CHAT_BY_NAME)
    pseudonym = Person.objects.get().pseudonym
    origin = load(CHAT)
    assert posts() == [("user1", "A heron in the reeds"), ("user2", "Rye bread again")]
    assert Person.objects.get(source="telegram", author_id="user1").pseudonym == pseudonym
    assert found(actor, origin.pool, "rye bread", size=1) == ["user2"]
    assert load(CHAT).added == 0


def test_files_that_are_identified_by_different_columns_split_nobody(load):
    load("author,email,text\nada,ada@x.test,one\n")
    load("author,email,text\nada,ada@x.test,two\nBen Okafor,ben@x.test,three\n")
    load("author,email,text\nada,ada@x.test,four\n")
    assert sorted(Person.objects.values_list("email", "post_count")) == [("ada@x.test", 3), ("ben@x.test", 1)]


def test_a_namesake_with_other_posts_is_somebody_else(load):
    load("from,text\nSam,Something else entirely\n")
    assert load(CHAT).pool.person_count == 3


def test_spellings_of_a_handle_are_one_person(load, small_batches):
    load("handle,text\n@Ada_B,one\nada_b,two\nZoe\u0308,three\n")
    load("handle,text\nADA_B,four\nzoë,five\n")
    assert sorted(Person.objects.values_list("author_id", "post_count")) == [("@Ada_B", 3), ("Zoë", 2)]


def test_letter_case_tells_ids_apart_unless_they_are_addresses(load):
    load("user_id,text\nUCaB,one\nUCAb,two\nAda@x.test,three\nada@X.test,four\n")
    assert Person.objects.count() == 3


def test_spellings_that_the_first_release_stored_apart_stay_whole(load):
    content = "user_id,text\nAda,one\nada,two\n"
    load(content)
    assert load(content.replace("user_id", "handle")).added == 0


MEMBERS = "user_id,name,email,text\n5,Ada,ada@x.test,A heron\n6,Ben,ben@x.test,An owl\n"
STRANGERS = "user_id,name,email,text\n5,Cy,cy@x.test,Rye bread\n6,Di,di@x.test,Bagels\n"


@pytest.mark.parametrize(
    ("first", "second", "asks"),
    [
        (MEMBERS, STRANGERS, True),
        (MEMBERS, "user_id,name,text\n5,ada,A wren\n6,Ben,A jay\n", False),
        (MEMBERS, "respondent,answer\n5,Rye bread\n", True),
        (MEMBERS, "user_id,text\n5,A wren\n", False),
        ("user_id,text\n1,A heron\n2,An owl\n", "user_id,text\n1,Rye bread\n2,Bagels\n", True),
        ("user_id,text\n1,A heron\n", "user_id,text\n1,A heron\n", False),
        ("user_id,text\n48213377,A heron\n", "author,body\n48213377,A wren\n", False),
    ],
)
def test_an_import_asks_when_numeric_ids_may_belong_to_other_people(load, first, second, asks):
    load(first)
    assert load(second).question.get("about") == ("people" if asks else None)


@pytest.mark.parametrize(("same_people", "people"), [(True, 2), (False, 4)])
def test_the_same_people_answer_decides_whether_equal_ids_are_merged(actor, load, same_people, people):
    origin = load(MEMBERS, STRANGERS)
    assert (origin.state, origin.job.state, Post.objects.count()) == ("paused", "done", 0)
    imports.answer(actor, origin, same_people=same_people)
    run_jobs()
    assert Person.objects.count() == people
    assert load(STRANGERS, same_people=same_people).added == 0


def details():
    return sorted(Person.objects.values_list("name", "email"))


def test_undoing_brings_back_what_the_import_overwrote(actor, load):
    load(MEMBERS)
    wrong = load(STRANGERS, same_people=True)
    assert details() == [("Cy", "cy@x.test"), ("Di", "di@x.test")]
    addresses.set_address(actor, Person.objects.get(author_id="6"), "typed@x.test")
    undo(actor, wrong)
    assert details() == [("Ada", "ada@x.test"), ("Ben", "typed@x.test")]


def test_undoing_the_first_import_takes_its_details_away(actor, load):
    wrong = load(STRANGERS)
    load("user_id,name,text\n5,Ada,A heron\n", same_people=True)
    undo(actor, wrong)
    assert details() == [("Ada", "")]


def test_a_future_date_does_not_lower_other_peoples_recency_scores(actor, load):
    def scores(date):
        origin = load(f"user,text,date\nada,A heron,2024-03-16\njoker,Hello there,{date}\n")
        members = crowds.search(actor, origin.pool, "heron")["members"]
        undo(actor, origin)
        return [member["score"] for member in members]

    assert scores("2099-01-01") == scores("2024-03-16") != []


def test_an_import_is_not_done_until_it_is_counted(load):
    origin = load(RUNS)
    assert origin.shown_state == "done"
    origin.settled = False
    assert origin.shown_state == "running"


@pytest.mark.parametrize(
    ("stored", "again"),
    [
        (
            'author,text\nada,"Theirs\nA heron stood in the reeds"\n',
            "author,title,text\nada,Re: Theirs,A heron stood in the reeds\n",
        ),
        (
            "author,title,date\nada,Herons,2020\n",
            "author,title,abstract_note,date\nada,Herons,They wade,2020\n",
        ),
        (
            "author,title,date\nada,Herons,2020\n",
            "author_id,author,title,abstract_note,date\nu7,ada,Herons,They wade,2020\n",
        ),
    ],
)
def test_a_title_that_the_first_release_read_otherwise_doubles_nothing(load, stored, again):
    load(stored)
    Import.objects.update(posts_have=Import.PostsHave.UNRECORDED)
    assert load(again).pool.post_count == 1


def test_a_short_post_is_not_taken_for_part_of_another(load):
    load('author,text\nada,"A heron\nThanks"\n')
    Import.objects.update(posts_have=Import.PostsHave.UNRECORDED)
    assert load("author,text\nada,Thanks\n").added == 1


def test_a_file_that_comes_again_without_its_site_doubles_nobody(load):
    load(RUNS)
    load(RUNS, network="club")
    assert load(RUNS).added == 0
    assert list(Person.objects.values_list("source", flat=True)) == ["club"] * 2


@pytest.mark.parametrize(("second_post", "asks"), [("An owl", False), ("Bagels", True)])
def test_other_names_are_not_asked_about_if_every_post_is_stored(load, second_post, asks):
    load("user_id,name,text\n5,Ada,A heron stood in the reeds\n6,Ben,An owl\n")
    origin = load(f"user_id,name,text\n5,Cy,A heron stood in the reeds\n6,Di,{second_post}\n")
    assert bool(origin.question) == asks


def test_each_sheet_keeps_its_own_columns(actor, owner_client):
    book, content = Workbook(), BytesIO()
    for name, text, note in (("Spring", "text", "Seen"), ("Autumn", "body", "Heard")):
        sheet = book.create_sheet(name)
        sheet.append(["author", text, note])
        sheet.append(["ada", f"{name} text", f"{name} note"])
    book.save(content)
    upload = SimpleUploadedFile("birds.xlsx", content.getvalue())
    origin = imports.import_uploads(actor, "Village", [upload], preview=True)
    chosen = {
        "table0-author": "author",
        "table0-text": "Seen",
        "table1-author": "author",
        "table1-text": "body",
    }
    owner_client.post(origin.get_absolute_url(), chosen)
    run_jobs()
    assert posts() == [("ada", "Autumn text"), ("ada", "Spring note")]


def test_a_file_of_handles_doubles_nobody_who_has_since_got_an_id(load):
    by_handle = "handle,text\nAda,A heron stood in the reeds\n"
    load(by_handle)
    load("user_id,handle,text\nu7,Ada,A heron stood in the reeds\n")
    assert load(by_handle + "Ada,An owl\n").added == 1
    assert posts() == [("u7", "A heron stood in the reeds"), ("u7", "An owl")]


def test_a_bare_name_does_not_give_its_posts_to_a_namesake_with_an_id(load):
    load("user_id,name,text\nu7,Sam Tern,A heron stood in the reeds\n")
    assert load("author,text\nSam Tern,Rye bread again\n").pool.person_count == 2


def test_people_said_to_be_others_stay_apart_though_they_gave_one_answer(load):
    answer = "respondent,answer\n1,I strongly agree with all of this\n"
    load(answer + "2,No\n")
    assert load(answer + "2,Yes\n", same_people=False).pool.person_count == 4
