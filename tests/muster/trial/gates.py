"""Places where a test can stop one of the site's processes, so that a fault strikes exactly there.

The test makes a file with the gate's name. The first process to arrive adds its id to that name, and waits
for as long as the file exists.
"""

import os
import time
from functools import wraps

from django.conf import settings
from django.db import transaction

from collection.services.paying import ledger
from recruit import arrays
from recruit.services.crowds import crowds
from recruit.services.pools.steps.segments import SegmentBuilder


def pass_gate(name):
    gate = settings.MUSTER_HOME.parent / f"{name}.gate"
    try:
        gate = gate.rename(f"{gate}.{os.getpid()}")
    except FileNotFoundError:
        return
    while gate.exists():
        time.sleep(0.05)


def after(owner, name, step):
    original = getattr(owner, name)

    @wraps(original)
    def followed(*args, **kwargs):
        result = original(*args, **kwargs)
        step()
        return result

    setattr(owner, name, followed)


def install():
    after(crowds, "open_index", lambda: pass_gate("searching"))  # Its files are checked and mapped.
    after(SegmentBuilder, "start", lambda: pass_gate("importing"))  # Only some of the posts are stored.
    after(arrays, "_write", lambda: pass_gate("indexing"))  # A segment is written, but not in its place.
    after(ledger, "add_entry", lambda: pass_gate("answering"))  # Credited, but not committed.
    after(
        ledger, "add_entry", lambda: transaction.on_commit(lambda: pass_gate("answered"))
    )  # Not acknowledged.
