"""Rows that a careless copy would change, and a way to tell."""

import hashlib
import uuid
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal

from django.apps import apps
from django.conf import settings
from django.db.models import JSONField, Value

from muster.api import keys
from muster.workspaces.services import operator_of
from tests.muster.trial.models import Sample


def fill():
    awkward = Sample.objects.create(
        text='\\N\t"quoted"\r\n\\. \u2028 🐦 %s',
        amount=Decimal("9999999999.0001"),
        at=datetime(1969, 12, 31, 23, 59, 59, 999_999, UTC),
        day=date(1, 1, 1),
        span=timedelta(days=-2, microseconds=1),
        real=float("-inf"),
        whole=2**63 - 1,
        flag=False,
        blob=bytes(range(256)),
        key=uuid.UUID(int=5),
        document={"id": 2**70, "of": [0.1, "é"]},
    )
    awkward.others.add(
        Sample.objects.create(text="", real=0.1 + 0.2, blob=b"", document=Value(None, JSONField()))
    )
    Sample.objects.bulk_create(Sample(text=str(number), document="text") for number in range(2500))
    Sample.objects.filter(pk__gt=2400).delete()
    actor = operator_of("default")
    keys.create(actor, "Reports", "viewer")
    # An import's link to its pool is added by a later step of its migration than its table.
    actor.workspace.imports.create(pool=actor.workspace.pools.create(name="Birds"))
    (settings.MUSTER_HOME / "uploads/1").mkdir(parents=True)
    (settings.MUSTER_HOME / "uploads/1/posts é.csv").write_text("author,text")


def describe():
    """Print a digest of each table, and what else a restored site must share with the first."""
    for model in apps.get_models(include_auto_created=True):
        rows = repr(list(model._base_manager.order_by("pk").values_list()))
        print(model._meta.label, hashlib.sha256(rows.encode()).hexdigest())
    print(
        settings.SECRET_KEY, [(path.name, path.read_text()) for path in settings.MUSTER_HOME.rglob("*.csv")]
    )
    print("SQL nulls:", Sample.objects.filter(document__isnull=True).count())
    added = Sample.objects.create()
    print("next id:", added.pk)
    added.delete()
