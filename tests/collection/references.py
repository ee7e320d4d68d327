"""A small reference list of films, and a campaign that uses it."""

from django.core.files.base import ContentFile

from collection.services.campaigns import references
from collection.services.campaigns.terms import AttributeTerms
from collection.services.working import answering
from tests.collection.campaigning import TEN_CENTS, fresh, start, task_of
from tests.conftest import run_jobs

FILMS = """id,title,aliases,year,genres,director,price
f1,Vertigo,Sueurs froides|From Among the Dead,1958,Thriller,Alfred Hitchcock,11
f2,The Fly,,1958,Horror,Kurt Neumann,12
f3,The Fly,,1986,Horror,David Cronenberg,13
f4,Aliens,Alien 2,1986,Horror|Thriller,James Cameron,14
f5,Marty,,1955,,,15
f6,Jaws,,1975,Thriller,Steven Spielberg,16
f7,Shane,,1953,Western,George Stevens,17
"""


def film_campaign(actor, **terms):
    attributes = [
        AttributeTerms("decade", {"1950s": 1, "1980s": 1}, "number", "Year"),
        AttributeTerms("genre", {"Horror": 1, "Thriller": 1}),
    ]
    usual = {"size": 40, "reward": TEN_CENTS, "extra_fields": [{"name": "Director", "required": True}]}
    return start(actor, attributes=attributes, **usual | terms)


def attach(actor, campaign, table=FILMS, other_names="review", **chosen):
    file = ContentFile(table.encode(), "films.csv")
    reference = references.attach_table(actor, fresh(campaign), file, other_names, chosen)
    run_jobs()
    campaign.refresh_from_db()
    return fresh(reference)


def send(worker, name, namesake=None, director=None, **values):
    details = {} if director is None else {"Director": director}
    return answering.answer(worker, task_of(worker).pk, name, values, details, namesake)
