"""Where Chromium is, and the flags that keep it from calling home."""

import os
import shutil

# The headless shell comes first, because the full browser builds its own windows even when it shows none.
BROWSERS = ("chromium-headless-shell", "chromium", "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, (os.environ.get("MUSTER_BROWSER", ""), *BROWSERS))), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
