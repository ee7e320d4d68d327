"""Where Chromium is, and the flags that keep it from calling home."""

import os
import shutil

BROWSERS = (os.environ.get("MUSTER_BROWSER", ""), "chromium", "chromium-browser", "google-chrome")
BROWSER = next(filter(None, map(shutil.which, BROWSERS)), None)
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
