"""The `muster` program, which `manage.py` also runs."""

import gc
import io
import os
import sys

import django
from django.core.management import execute_from_command_line, get_commands, load_command_class

OWN_PACKAGES = ("muster", "recruit", "collection")


def main() -> None:
    os.environ.setdefault("DJANGO_SETTINGS_MODULE", "muster.settings")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            # Posts hold any character, whereas a locale, or a pipe on Windows, may allow few.
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    if sys.argv[1:] in ([], ["-h"], ["--help"]):
        print(overview())
    else:
        execute_from_command_line(["muster", *sys.argv[1:]])
        gc.freeze()  # Python would spend a fifth of a second collecting what the exit frees anyway.


def overview() -> str:
    """Return the help text. It lists only Muster's commands, which are hard to find among Django's."""
    django.setup()
    lines = [
        f"  {name:<9} {load_command_class(app, name).help}"
        for name, app in sorted(get_commands().items())
        if app.startswith(OWN_PACKAGES)
    ]
    footer = "`muster COMMAND --help` explains one; `muster help` also lists Django's commands."
    return "\n".join(["usage: muster COMMAND ...", "", *lines, "", footer])
