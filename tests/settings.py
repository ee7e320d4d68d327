import atexit
import os
import shutil
import tempfile

from tests.shared_cache import share_cache_with

os.environ["MUSTER_HOME"] = tempfile.mkdtemp(prefix="muster-tests-")
atexit.register(shutil.rmtree, os.environ["MUSTER_HOME"], ignore_errors=True)
# pytest's first process makes it, and xdist's workers inherit its name.
if "SHARED_TEST_CACHE" not in os.environ:
    os.environ["SHARED_TEST_CACHE"] = tempfile.mkdtemp(dir=os.environ["MUSTER_HOME"])
# Tests that want a broker start their own.
os.environ.pop("REDIS_URL", None)
# Playwright runs an event loop in the thread from which tests also use the database.
os.environ["DJANGO_ALLOW_ASYNC_UNSAFE"] = "1"

from muster.settings import *  # noqa: F403
from muster.settings import DATABASES, MUSTER_HOME

share_cache_with(MUSTER_HOME)
if DATABASES["default"]["ENGINE"].endswith("sqlite3"):
    # A file, as in production: threads that share a database in memory do not lock alike.
    DATABASES["default"]["TEST"] = {"NAME": str(MUSTER_HOME / "test.sqlite3")}
    # On a busy machine, fifty racing threads can keep one of them waiting for longer than production allows.
    DATABASES["default"]["OPTIONS"]["timeout"] = 180
DATABASES["default"]["CONN_MAX_AGE"] = 0
# The cache folder is shared by the whole run, and one test's limits must not bind another's.
CACHES = {"default": {"BACKEND": "django.core.cache.backends.locmem.LocMemCache"}}
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
# Otherwise every test client lists all the static files first.
WHITENOISE_AUTOREFRESH = True
