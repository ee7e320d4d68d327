"""Ways of saying that there is no answer. A few are also real names, such as the film Nope."""

import re
from itertools import chain

from collection.matching.normalising import fold, name_key, words

_LISTS = {
    "en": "none, none left, none known, none of them, no, nope, no more, no others, no one, nobody, nothing, "
    "nothing else, nil, null, n/a, not applicable, not available, no answer, unknown, pass, skip, blank, "
    "idk, dk, dunno, I dunno, no idea, I have no idea, no clue, not sure, I'm not sure, unsure, I forgot, "
    "that's all, that's it, sorry, I don't know, I don't know any",
    "ar": "لا, لا أعرف, لا شيء, لا يوجد, لا أحد, غير معروف, لست متأكدا, لست متأكدة, نسيت, هذا كل شيء",
    "de": "keine, keiner, keine Ahnung, nichts, weiß nicht, ich weiß nicht, nein, niemand, unbekannt, "
    "keine Angabe, k. A., kein Plan, das war's, das ist alles",
    "es": "no, no sé, no lo sé, ni idea, ninguno, ninguna, nada, nadie, paso, desconocido, ns/nc, "
    "no aplica, eso es todo, no estoy seguro, no estoy segura",
    "fr": "non, je ne sais pas, aucun, aucune, aucune idée, rien, personne, inconnu, jsp, nsp, je passe, "
    "c'est tout, pas d'idée",
    "pt": "não, não sei, nenhum, nenhuma, nada, ninguém, passo, desconhecido, sei lá, sem ideia, é tudo",
    "others": "non so, non lo so, nessuno, nessuna, niente, geen, geen idee, weet niet, nie wiem, brak, "
    "bilmiyorum, yok, не знаю, нет, 不知道, 没有, 无, なし, わからない, 없음, 모름",
}
# These match keys, which have no spaces, accents or apostrophes.
_SENTENCES = {
    "en": r"(sorry)?i?(dont|donot|cant|cannot)(know|remember|recall|thinkof)(any|one|another)?"
    r"(more|others?|else)?|(none|nothing)(else)?(comes|springs)tomind",
    "ar": r"([أا]نا)?(لا|ما)([أا]عرف|[أا]علم|[أا]دري|[أا]تذكر|[أا]ذكر)"
    r"([أا]يا?|شيئا|المزيد|غيرها?)?(منها|شيء|اسم)?",
    "de": r"(leider)?(ich)?(weiss|kenne?|habe?|mirfallt)(ich)?(es|leider)*(nichts?|kein(e[nrs]?|s)?)"
    r"(ahnung|idee|weiteren?)?(mehr)?(ein)?|kein(e[nrs]?|s)(mehr)?|nichtsmehr",
    "es": r"(losiento|perdon)?(yo|ya)?no(lo)?(se|conozco|recuerdo|meacuerdo|semeocurren?|tengo(ni)?idea|hay)"
    r"(de)?(ningun[oa]?|nada|otr[oa]s?)?(mas)?|(ningun[oa]|nada)mas",
    "fr": r"(desolee?)?(je?)?(ne?)?(en)?(sais|connais|mesouviens|vois|ai)(pas|plus|aucune?|rien)+"
    r"(d?idee|dautres?)?|(rien|aucune?)(dautre|autre)",
    "pt": r"(desculp[ae])?(eu|ja)?nao(me)?(sei|conheco|lembro|recordo|ocorre|(faco|tenho)ideia|ha)"
    r"(de)?(mais)?(nenhuma?|nada|outr[oa]s?)?|mais(nada|nenhuma?)",
}
_PHRASES = {language: phrases.split(", ") for language, phrases in _LISTS.items()}
_KEYS = {language: frozenset(map(name_key, phrases)) for language, phrases in _PHRASES.items()}
_WORD_FOR_WORD = frozenset(tuple(words(fold(phrase))) for phrase in chain(*_PHRASES.values()))
# English campaigns also serve people whose own language is not offered, who may reply with one such word.
_COMMON_ABROAD = _KEYS["others"] | {
    *("ninguno", "ninguna", "nada", "nenhum", "nenhuma", "aucun", "aucune", "rien"),
    *("keine", "keiner", "nichts"),
}


def is_non_answer(text: str, language: str) -> bool:
    """Another language's phrase counts word for word, unless it is one word: "Nil" is also a river."""
    key, its_words = name_key(text), tuple(words(fold(text)))
    return (
        key in _KEYS.get(language, ())
        or (language in _SENTENCES and bool(re.fullmatch(_SENTENCES[language], key)))
        or (len(its_words) > 1 and its_words in _WORD_FOR_WORD)
        or (language == "en" and key in _COMMON_ABROAD)
    )
