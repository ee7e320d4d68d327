"""Made-up entities, and stand-ins for the two services."""

from muster.files.streams import open_file
from recruit.graph.providers import GraphReading, read_concepts


def read(path, language="en", reading=None):
    with open_file(path) as file:
        return read_concepts(file, language, reading or GraphReading())


def outline(concepts):
    """By name: the other names, and the names of the types."""
    names = {concept.key: concept.name for concept in concepts}
    return {
        concept.name: (set(concept.aliases) - {concept.name}, {names[key] for key in concept.broader})
        for concept in concepts
    }


def claim(number, rank="normal"):
    return {"rank": rank, "mainsnak": {"snaktype": "value", "datavalue": {"value": {"id": f"Q{number}"}}}}


def item(number, label, *, aliases=(), types=(), sitelinks=0, language="en", gloss="", **parts):
    return {
        "type": "item",
        "id": f"Q{number}",
        "labels": {language: {"language": language, "value": label}},
        "aliases": {language: [{"language": language, "value": alias} for alias in aliases]},
        "descriptions": {language: {"value": gloss}} if gloss else [],
        "claims": {"P31": [claim(kind) for kind in types]},
        "sitelinks": {f"wiki{site}": {} for site in range(sitelinks)},
        **parts,
    }


def wikidata(items):
    """Answers as the API does: by prefix, with at most 50 ids a call, and in the languages asked for."""
    by_id = {each["id"]: each for each in items}

    def names(entity):
        return [
            name["value"] for row in [entity["labels"].values(), *entity["aliases"].values()] for name in row
        ]

    def entity(key, languages, parts):
        if key not in by_id:
            return {"id": key, "missing": ""}
        found = {part: by_id[key][part] for part in ("id", "type", *parts)}
        return found | {
            "labels": {code: label for code, label in found["labels"].items() if code in languages}
        }

    def respond(request):
        query = {name: values[0] for name, values in request.query.items()}
        if query["action"] == "wbsearchentities":
            hits = [
                {"id": each["id"], "match": {"text": name}}
                for each in items
                for name in names(each)
                if name.lower().startswith(query["search"].lower())
            ]
            return 200, {"search": hits, "success": 1}, {}
        ids = query["ids"].split("|")
        if len(ids) > 50:
            return 200, {"error": {"code": "toomanyvalues"}}, {}
        languages, parts = query["languages"].split("|"), query["props"].split("|")
        return 200, {"entities": {key: entity(key, languages, parts) for key in ids}}, {}

    return respond


def hit(name, score, *types, key=None):
    result = {
        "@id": f"kg:/m/{key or name}",
        "name": name,
        "@type": ["Thing", *types],
        "description": "Made up",
    }
    return {"result": result, "resultScore": score}
