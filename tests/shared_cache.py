"""One cache folder for a whole test run, because compiling WordNet takes each new site several seconds."""

import os
from pathlib import Path


def shared_cache():
    """tests/settings.py names it. Processes that race to fill it take turns, as a site's own do."""
    return Path(os.environ["SHARED_TEST_CACHE"])


def share_cache_with(home):
    if not (home / "cache").exists():
        home.mkdir(mode=0o700, exist_ok=True)
        (home / "cache").symlink_to(shared_cache())
