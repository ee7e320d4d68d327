import pytest

from collection.matching import Action, Candidate, blocking_keys, decide, is_non_answer, language_keys

INFLECTED = {
    "es": "El cóndor|Cóndor; garzas reales|La garza real; perdiz|las perdices; un ave|Aves; ñandúes|ñandú",
    "fr": "L'aigle royal|Aigles royaux; les hiboux|Hibou; cheval|des chevaux; Oie, L'|oies; corail|coraux",
    "de": "Der Kranich|Kraniche; Hühner|ein Huhn; Grüne Spechte|Grüner Specht; Möwe|die Moewen",
    "pt": "O pardal|pardais; gaviões reais|um gavião real; répteis|réptil; as nuvens|nuvem; cão|os cães",
    "ar": "الحمامة|حمامات; الصقر الحر|صقر حر; الإوزة|اوزة; مهندسون|المهندس",
}
DIFFERENT = [
    ("es", "La garza real", "La garza imperial"),
    ("es", "El Rocky 2", "Rocky 3"),
    ("fr", "Le merle", "Le pinson"),
    ("de", "Die Meise", "Die Maus"),
    ("pt", "O pato", "O galo"),
    ("ar", "الصقر", "النسر"),
]
NON_ANSWERS = {
    "es": "No sé; no se me ocurre ninguna más; No conozco ninguno; ya no recuerdo; I don't know",
    "fr": "Je n'en connais pas; j'sais pas; Je ne sais plus; rien d'autre; aucune idée",
    "de": "Weiß ich nicht; Mir fällt nichts mehr ein; Ich kenne keine; keins; habe keine Ahnung",
    "pt": "Não sei; não me lembro de mais nenhum; Não conheço nenhum; não faço ideia",
    "ar": "لا أعرف; لا اعرف; لا أدري; لا أعرف أيًا منها; لا يوجد",
    "en": "no idea; I can't think of any more; no sé; ninguno; 不知道",
}


def action(one, other, language):
    return decide(one, None, {}, [Candidate(1, other)], language).action


@pytest.mark.parametrize("language", INFLECTED)
def test_an_article_or_a_plural_is_found_and_asked_about(language):
    for one, other in (pair.split("|") for pair in INFLECTED[language].split("; ")):
        assert language_keys(one, language) == language_keys(other, language) != [], one
        assert action(one, other, language) == action(other, one, language) == Action.REVIEW, one


def test_rules_hold_only_in_their_own_language():
    assert action("las perdices", "perdiz", "en") == action("las perdices", "perdiz", "de") == Action.NEW


def test_a_typo_is_found_behind_an_article():
    assert action("los gorirones", "gorriones", "es") == Action.REVIEW


@pytest.mark.parametrize(("language", "one", "other"), DIFFERENT)
def test_other_names_stay_new(language, one, other):
    assert action(one, other, language) == Action.NEW


@pytest.mark.parametrize("language", INFLECTED)
def test_a_language_only_adds_to_the_keys_that_are_stored(language):
    assert set(blocking_keys("La garza real")) < set(blocking_keys("La garza real", language))


@pytest.mark.parametrize("language", NON_ANSWERS)
def test_ways_of_not_knowing_are_no_names(language):
    assert [text for text in NON_ANSWERS[language].split("; ") if not is_non_answer(text, language)] == []


@pytest.mark.parametrize(
    ("name", "language"), [("Nose", "en"), ("Nil", "fr"), ("Pass", "de"), ("Paso", "en")]
)
def test_a_name_is_not_refused_for_its_meaning_in_another_language(name, language):
    assert not is_non_answer(name, language)
