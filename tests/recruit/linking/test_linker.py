import subprocess
import sys
from collections import Counter

import pytest
import spacy
from hypothesis import given
from hypothesis import strategies as st

from muster.errors import MusterError
from recruit.graph import Concept, Graph
from recruit.language.words import Kind
from recruit.linking import Linker, find_spans

ALIASES = ["secretary of state", "state", "the who", "point of no return", "vitamin a"]


@pytest.fixture(scope="module")
def linker():
    return Linker("en", [Graph.build(Concept(alias, alias) for alias in ALIASES[at::2]) for at in (0, 1)])


def phrases(linker, text):
    links = linker.link([text])
    return sorted(links.spell(spelling) for spelling in links.spelling_of)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("The farm bill, today", ["bill", "farm", "farm bill", "today"]),
        ("#BigData", ["Big", "Big Data", "BigData", "Data"]),
        ("corn🌽harvest @farmer https://t.co/corn (www.corn.org) me@corn.org", ["corn", "harvest"]),
        ("Iowa’s farmers don't", ["Iowa", "farmers"]),
        ("COVID-19 in 2020", ["2020", "COVID", "COVID 19"]),
        ("Go home. We write Go, and IT", ["Go", "IT", "home", "write", "write Go"]),
        ("home\nGo there", ["home"]),
        ("CAN WE FIX IT", ["FIX"]),
        ("Bills For Farms", ["Bills", "Farms"]),
        ("C++, C# &amp; node.js", ["C#", "C++", "node.js"]),
        ("our Secretary of State", ["Secretary", "Secretary of State", "State"]),
        ("secretary, of state", ["secretary", "state"]),
        ("", []),
    ],
)
def test_phrases(linker, text, expected):
    assert phrases(linker, text) == expected


def slow_phrases(linker, text):
    language, words = linker.language, linker.language.words(text)
    aliases = {language.key(alias) for alias in ALIASES}
    for start in range(len(words)):
        for end in range(start + 1, len(words) + 1):
            kinds = [language.kind(word) for word in words[start:end]]
            key = language.key(" ".join(words[start:end]))
            plain = kinds[0] == Kind.CONTENT and len(kinds) <= 2 and kinds[-1] >= Kind.NUMBER
            if Kind.BREAK not in kinds and Kind.CONTENT in kinds and (plain or key in aliases):
                yield key, key in aliases


@given(
    st.lists(
        st.lists(st.sampled_from([*ALIASES, "of", "States", "no", ",", "7", "oak"]), max_size=6).map(
            " ".join
        ),
        max_size=4,
    )
)
def test_a_batch_links_like_each_text_alone(linker, texts):
    links = linker.link(texts)
    found = zip(
        links.text_of, links.keys[links.spelling_of].tolist(), links.in_graph[links.spelling_of], strict=True
    )
    assert Counter(found) == Counter(
        (number, *phrase) for number, text in enumerate(texts) for phrase in slow_phrases(linker, text)
    )


@given(st.text())
def test_any_text_links_and_marks(linker, text):
    spans = find_spans(linker, text, phrases(linker, text))
    edges = [0, *(edge for span in spans for edge in span), len(text)]
    assert edges == sorted(edges)


def test_spans_follow_inflections_and_hashtags(linker):
    text = "🌽 “Farm Bills” pass; #FarmBill. A farm, bill."
    marked = [text[start:end] for start, end in find_spans(linker, text, ["farm bill", "passing"])]
    assert marked == ["Farm Bills", "pass", "FarmBill"]


def test_accents_are_the_same_however_they_are_encoded():
    assert Linker("es").language.key("cancio\u0301n") == Linker("es").language.key("Canciones")


def test_a_language_without_spaces_is_segmented():
    assert "咖 啡" in phrases(Linker("zh"), "我喜欢咖啡")


def test_a_graph_in_another_language_is_left_out(linker):
    assert Linker("de", linker.graphs).graphs == ()


@pytest.mark.parametrize("settings", [{"language": "qq"}, {"language": "../en"}, {"pipeline": "os"}])
def test_unknown_settings_are_refused(settings):
    with pytest.raises(MusterError):
        Linker(**settings).link([])


def test_a_pipeline_adds_named_entities(monkeypatch):
    nlp = spacy.blank("en")
    nlp.add_pipe("entity_ruler").add_patterns([{"label": "ORG", "pattern": "the Bank of New Corn"}])
    monkeypatch.setattr(spacy.util, "get_installed_models", lambda: ["ruler"])
    monkeypatch.setattr(spacy, "load", {"ruler": nlp}.get)
    text = "Ask the Bank of New Corn."
    assert set(phrases(Linker(pipeline="ruler"), text)) - set(phrases(Linker(), text)) == {"Bank of New Corn"}


def test_plain_words_need_no_spacy_once_its_lists_are_cached(tmp_path):
    Linker(cache=tmp_path)
    script = """
import pathlib, sys
from recruit.linking import Linker
links = Linker(cache=pathlib.Path(sys.argv[1])).link(["the big-data #era"])
print(len(links.text_of), "spacy" in sys.modules)
"""
    assert subprocess.check_output([sys.executable, "-c", script, tmp_path], text=True) == "5 False\n"


@pytest.mark.parametrize(
    ("language", "alike", "other"),
    [
        ("es", "energía energia Energías", "solar"),
        ("es", "información informacion informaciones", "solar"),
        ("es", "año AÑO", "ano"),
        ("pt", "informação informacao informações informacoes", "solar"),
        ("fr", "énergie energie Énergies", "solaire"),
        ("sv", "får", "far"),
        ("en", "café cafes", "coffee"),
        ("en", "animation Animations", "animals"),
        ("en", "operate operated operating", "operators"),
    ],
)
def test_accents_and_inflections_match_but_other_words_do_not(language, alike, other):
    key = Linker(language).language.key
    assert len(set(map(key, alike.split()))) == 1
    assert key(other) != key(alike.split()[0])
