import pytest

from muster.errors import MusterError
from recruit.models import Crowd
from recruit.services.crowds import comparing, crowds, evidence, steering
from recruit.services.crowds.choices import CrowdChoices
from recruit.services.people import addresses, people
from tests.recruit.app.community import BIRDERS, found, post


def authors(crowd):
    return [seat.person.author_id for seat in crowd.seats.all()]


def test_each_seat_has_the_persons_own_posts_with_the_match_marked(actor, pool):
    crowd = crowds.form(actor, pool, "birds", 4)
    assert set(authors(crowd)) == BIRDERS
    for member in evidence.explained(crowd, list(crowd.seats.all())):
        assert member.quotes
        for quote in member.quotes:
            assert quote.post.person_id == member.seat.person_id
            assert "".join(piece.text for piece in quote.pieces) == quote.post.text
            assert any("bird" in piece.text for piece in quote.pieces if piece.marked)


def test_a_long_post_is_quoted_around_its_match(actor, pool, ingest):
    ingest([post("long", "Filler words go here. " * 80 + "Then a kestrel. " + "And more of them. " * 80)])
    crowd = crowds.form(actor, pool, "kestrel", method="kwm")
    pieces = evidence.explained(crowd, list(crowd.seats.all()))[0].quotes[0].pieces
    assert [piece.text for piece in pieces if piece.marked] == ["kestrel"]
    assert len("".join(piece.text for piece in pieces)) < 450


def test_pinning_and_excluding(actor, pool):
    crowd, gus, ada = crowds.form(actor, pool, "bird", 4), people.find(pool, "gus"), people.find(pool, "ada")
    steering.change_people(actor, crowd, {"pin": [gus.pk]})
    steering.change_people(actor, crowd, {"exclude": [ada.pk]})
    assert authors(crowd)[0] == "gus"
    assert set(authors(crowd)[1:]) == BIRDERS - {"ada"}
    steering.change_people(actor, crowd, {"release": [gus.pk, ada.pk]})
    assert set(authors(crowd)) == BIRDERS


def test_senses_can_be_chosen_and_subtopics_dropped(actor, pool):
    crowd = crowds.form(actor, pool, "bird")
    other = crowd.explanation["phrases"][0]["senses"][-1]["key"]
    dropped = crowd.explanation["subtopics"][0]["key"]
    steering.drop_subtopic(actor, crowd, dropped)
    assert dropped not in [each["key"] for each in crowd.explanation["subtopics"]]
    crowds.revise(actor, crowd, dropped=[])
    steering.choose_sense(actor, crowd, "bird", other)
    assert Crowd.objects.get().explanation["phrases"][0]["sense"] == other
    with pytest.raises(MusterError):
        steering.choose_sense(actor, crowd, "bird", "no such sense")
    crowds.revise(actor, crowd, query="jazz")
    assert crowd.choices["senses"] == {}


def test_crowds_can_be_filtered_by_date_post_count_and_contact(actor, pool, ingest):
    ingest([post("late", "A bird", date="2025-06-30T23:00:00Z", handle="late")])
    addresses.set_address(actor, people.find(pool, "ben"), "ben@example.org")
    for choices, expected in [
        (CrowdChoices(since="2025-06-30", until="2025-06-30"), {"late"}),
        (CrowdChoices(until="2025-06-29"), BIRDERS),
        (CrowdChoices(min_posts=2), BIRDERS),
        (CrowdChoices(reach="email"), {"ben"}),
        (CrowdChoices(reach="somehow"), {"ben", "late"}),
    ]:
        assert set(found(actor, pool, "bird", method="kwm", choices=choices)) == expected


@pytest.mark.parametrize(
    ("arguments", "field"),
    [
        ({"query": "  "}, "query"),
        ({"size": 0}, "size"),
        ({"method": "magic"}, "method"),
        ({"choices": CrowdChoices(since="soon")}, "since"),
        ({"choices": CrowdChoices(until="9999-12-31")}, "until"),
    ],
)
def test_bad_requests_store_nothing(actor, pool, arguments, field):
    with pytest.raises(MusterError) as caught:
        crowds.form(actor, pool, **{"query": "bird", **arguments})
    assert caught.value.field == field
    assert not Crowd.objects.exists()


def test_a_comparison_of_methods_includes_the_crowds_own(actor, pool):
    crowd = crowds.form(actor, pool, "bird", 3, "pin")
    (own,) = [outcome for outcome in comparing.compare(actor, crowd) if outcome.current]
    assert ([person.author_id for person in own.people], own.overlap) == (authors(crowd), 1)
