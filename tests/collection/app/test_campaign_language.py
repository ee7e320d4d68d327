"""A campaign speaks its language to workers, and English to requesters."""

import re
import shutil
from datetime import date
from decimal import Decimal

import pytest
from django.utils import translation

from collection.fields import TypedField
from collection.matching import is_non_answer
from collection.presentation import catalogues
from collection.presentation.questions import question_text
from collection.services.campaigns import campaigns
from collection.services.campaigns.terms import AttributeTerms
from collection.services.inviting import message_texts
from collection.services.working import consent
from muster.errors import MusterError
from tests.collection.campaigning import add_listed, edit, fresh, hire, say, start, task_of

LANGUAGES = catalogues.translated_languages()
BIRDS = {"noun": "un ave", "attribute": "hábitat", "target": {"Bosque": 1, "Costa": 1}, "language": "es"}
ENGLISH = re.compile(r"\b(the|you|your|and|of|is|name a)\b", re.IGNORECASE)


def words_of(html):
    return re.sub(r"<[^>]*>|https?://\S+", " ", html)


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_string_is_translated_and_compiled(language):
    assert list(catalogues.faults(language)) == [], "Run python -m collection.presentation.catalogues"


def test_a_fault_in_a_catalogue_is_found(monkeypatch, tmp_path):
    monkeypatch.setattr(catalogues, "FOLDER", shutil.copytree(catalogues.FOLDER, tmp_path / "locale"))
    path = catalogues.po_path("es")
    edited = (
        path.read_text("utf-8").replace('msgid "Send"', 'msgid "Submit"').replace('Nombra %(noun)s"', '"')
    )
    path.write_text(edited.replace("Invitación: %(title)s", "Invitación: %(título)s"), "utf-8")
    assert set(catalogues.faults("es")) == {
        "Not translated: Send",
        "Not translated: Name %(noun)s",
        "The placeholders or tags differ: Invitation: %(title)s",
        "No longer used: Submit",
        "The .mo file is out of date.",
    }
    catalogues.update("es")
    assert len(list(catalogues.faults("es"))) == 3


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_english_reaches_a_worker(actor, client, language):
    terms = {
        "reward": Decimal("0.5"),
        "check_share": 0.2,
        "closes_on": date(2999, 3, 1),
        "language": language,
    }
    campaign = start(actor, **BIRDS | terms)
    campaigns.set_open_link(actor, campaign, places=5)
    [invited], worker = add_listed(actor, campaign, "ana@club.example"), hire(campaign)

    def answer(name, value="Bosque"):
        sent = {"action": "answer", "task": task_of(worker).pk, "name": name, "value": value}
        return client.post(worker.path, sent)

    pages = [answer(name) for name in ("Kensington", "Kensington", "Kennington", "?", "Mirlo")]
    pages.append(answer("Garza", "Luna"))
    paths = [invited.path, invited.stop_path, fresh(campaign).open_link, worker.answers_path]
    for page in pages + [client.get(path) for path in paths]:
        assert f'<html lang="{language}" dir="{"rtl" if language == "ar" else "ltr"}">' in page.text
        assert not ENGLISH.search(words_of(page.text)), page.text
    for is_reminder in (False, True):
        letter = message_texts.letter_to(fresh(invited), message_texts.Wording(), reminder=is_reminder)
        assert not ENGLISH.search(words_of(f"{letter.subject} {letter.text}")), letter
    with translation.override(language):
        assert is_non_answer(translation.gettext("I don't know any"), language)


def test_money_dates_and_plurals_follow_the_language(actor, client):
    fields = [{"name": "Peso", "kind": "number"}, {"name": "Fecha", "kind": "date"}]
    money = {"reward": Decimal("0.5"), "currency": "EUR", "closes_on": date(2999, 3, 1)}
    campaign = start(actor, **BIRDS, **money, extra_fields=fields)
    worker = hire(campaign)
    say(worker, "Mirlo", "Bosque", Peso="80.5", Fecha="2024-05-02")
    page = client.get(worker.answers_path).text
    for text in ("1 añadido ·", "0,50 EUR", "1 de marzo de 2999", "80,5", "2 de mayo de 2024"):
        assert text in page
    edit(actor, campaign, language="ar")
    assert "10 دقائق" in consent.text_for(campaign)


def test_the_api_speaks_it_to_workers_and_the_next_request_is_english_again(actor, client):
    attributes = [AttributeTerms("peso", {"under 90": 1, "90+": 1}, "number", "Gramos")]
    spanish, english = (hire(start(actor, attributes=attributes, language=each)) for each in ("es", "en"))

    def refusal(worker):
        path = f"/api/answer/{worker.token}/tasks/{task_of(worker).pk}/answer"
        sent = {"name": "Mirlo", "value": "mucho"}
        reply = client.post(path, sent, "application/json", headers={"Accept-Language": "de"})
        return reply["Content-Language"], reply.json()["detail"]

    assert refusal(spanish) == ("es", "«mucho» no es un número.")
    assert translation.get_language() == "en"
    assert refusal(english) == ("en", "“mucho” is not a number.")
    assert '<html lang="en"' in client.get("/sign-in/", headers={"Accept-Language": "de"}).text


def test_a_cached_part_of_the_form_keeps_to_its_language(actor, client):
    target = dict.fromkeys(map(str, range(20)), 1)
    for language, prompt in [("es", "Elige…"), ("en", "Choose…")]:
        assert prompt in client.post(hire(start(actor, target=target, size=20, language=language)).path).text


def test_a_link_that_leads_to_no_campaign_is_answered_in_the_browsers_language(client, db):
    assert "Ce lien ne fonctionne pas" in client.get("/answer/x/", headers={"Accept-Language": "fr-CA"}).text


@pytest.mark.parametrize(
    ("language", "own", "asked", "sentence"),
    [
        ("es", "", None, "Nombra un ave"),
        ("es", "", ["Costa", "Islas"], "Nombra un ave (hábitat: Costa o bien Islas)"),
        ("es", "¿Qué viste?", ["Costa", "Islas", "Río"], "¿Qué viste? (hábitat: todo excepto Bosque)"),
        ("de", "", ["Costa"], "Gesucht: un ave (hábitat: Costa)"),
        ("en", "What did you see?", ["Costa"], "What did you see? (hábitat: Costa)"),
    ],
)
def test_the_values_wanted_follow_the_question_in_brackets(actor, language, own, asked, sentence):
    scheme = start(actor, **BIRDS | {"target": dict.fromkeys(["Bosque", "Costa", "Islas", "Río"], 1)}).scheme
    menu = asked and [value.id for value in scheme.values.values() if value.name in asked]
    with translation.override(language):
        assert question_text("un ave", scheme, menu, own) == sentence


def test_names_from_before_a_change_of_language_are_found_by_its_rules(actor):
    campaign = start(actor, size=40)
    first, second = hire(campaign, 2)
    say(first, "Los bueyes")
    edit(actor, campaign, language="es")
    assert [pair.other.name for pair in say(second, "un buey").lookalikes] == ["Los bueyes"]
    assert not say(second, "los bueyes").accepted
    edit(actor, campaign, language="en")
    stored = campaign.blocks.count()
    edit(actor, campaign, language="es")
    assert campaign.blocks.count() == stored


def test_only_a_language_that_is_shipped_can_be_chosen(actor):
    with pytest.raises(MusterError, match="language"):
        start(actor, language="xx")


@pytest.mark.parametrize(
    ("kind", "typed", "refusal"),
    [("date", "2024-02-31", "no es una fecha"), ("number", "1.500", "podría indicar miles")],
)
def test_a_field_is_read_and_refused_in_the_campaigns_language(actor, kind, typed, refusal):
    campaign = start(actor, **BIRDS, extra_fields=[{"name": "Dato", "kind": kind}])
    with translation.override("es"), pytest.raises(MusterError, match=refusal):
        say(hire(campaign), "Mirlo", "Bosque", Dato=typed)


@pytest.mark.parametrize(
    ("kind", "typed", "stored"),
    [
        ("number", "1.500,5", "1500.5"),
        ("number", "1.500.000", "1500000"),
        ("number", "1\u202f500", "1500"),
        ("number", "١٬٥٠٠", "1500"),
        ("date", "2024-03-31T23:30-05:00", "2024-03-31"),
    ],
)
def test_numbers_and_days_are_read_as_they_are_written_anywhere(kind, typed, stored):
    assert TypedField("Dato", kind=kind).read(typed) == stored


def test_two_numbers_are_not_read_as_one():
    with pytest.raises(MusterError, match="not a number"):
        TypedField("Dato", kind="number").read("5 10")
