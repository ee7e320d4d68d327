"""The site for a server with several processes: `gunicorn muster.wsgi`."""

import os

from muster.serving.server import load_application

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "muster.settings")

application = load_application()

from muster.commands import prepare_to_fork  # noqa: E402 (it needs the apps loaded)

prepare_to_fork()
