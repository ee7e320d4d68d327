"""A Turkle site for benchmarks.answering: `python turkle_site.py PORT THREADS WORKERS TASKS DATABASE_URL`.

It runs in an environment of its own, since Turkle needs an older Django. It gets the server settings, the
WAL and the immediate transactions that Muster has, and prints each worker's session. With a DATABASE_URL
it runs on gunicorn, and otherwise on SQLite and waitress.
"""

import json
import sys
from typing import Any

import django
import environ
from django.conf import settings

urlpatterns: list[Any] = []


def begin_immediately(connection: Any) -> None:
    connection.cursor().execute("BEGIN IMMEDIATE")


def configure(database_url: str) -> None:
    contrib = ["admin", "auth", "contenttypes", "sessions", "messages", "staticfiles", "humanize"]
    processors = [
        "django.template.context_processors.request",
        "django.contrib.auth.context_processors.auth",
        "django.contrib.messages.context_processors.messages",
        "turkle.utils.turkle_vars",
    ]
    sqlite = {"ENGINE": "django.db.backends.sqlite3", "NAME": "turkle.sqlite3", "OPTIONS": {"timeout": 30}}
    database = environ.Env.db_url_config(database_url) if database_url else sqlite
    settings.configure(
        SECRET_KEY="for a benchmark",
        ALLOWED_HOSTS=["127.0.0.1"],
        ROOT_URLCONF=__name__,
        STATIC_URL="/static/",
        USE_TZ=True,
        TURKLE_AUTO_ACCEPT_DEFAULT=True,
        DATABASES={"default": database | {"CONN_MAX_AGE": 600}},
        INSTALLED_APPS=["turkle", "guardian", *(f"django.contrib.{name}" for name in contrib)],
        MIDDLEWARE=[
            "django.contrib.sessions.middleware.SessionMiddleware",
            "django.contrib.auth.middleware.AuthenticationMiddleware",
            "django.contrib.messages.middleware.MessageMiddleware",
        ],
        TEMPLATES=[
            {
                "BACKEND": "django.template.backends.django.DjangoTemplates",
                "APP_DIRS": True,
                "OPTIONS": {"context_processors": processors},
            }
        ],
    )
    from django.db.backends.sqlite3.base import DatabaseWrapper

    # Django 4.2 has no setting for this.
    DatabaseWrapper._start_transaction_under_autocommit = begin_immediately  # type: ignore[attr-defined]
    django.setup()


def main(port: int, threads: int, workers: int, tasks: int, database_url: str) -> None:
    configure(database_url)
    from django.contrib.auth.models import User
    from django.core.management import call_command
    from django.core.wsgi import get_wsgi_application
    from django.db import connection
    from django.test import Client
    from django.urls import include, path
    from turkle.models import Batch, Project, Task
    from waitress import serve

    urlpatterns.extend([path("", include("turkle.urls")), path("", include("django.contrib.auth.urls"))])
    if not database_url:
        connection.cursor().execute("PRAGMA journal_mode=WAL")
    call_command("migrate", verbosity=0)
    form = 'Name ${what}: <input name="name"> <input name="value">'
    batch = Batch.objects.create(
        name="Films", project=Project.objects.create(name="Films", html_template=form)
    )
    Task.objects.bulk_create(Task(batch=batch, input_csv_fields={"what": "a film"}) for _ in range(tasks))
    sessions = []
    for number in range(workers):
        client = Client()
        client.force_login(User.objects.create_user(f"simulated-{number}"))
        sessions.append(client.cookies["sessionid"].value)
    print(json.dumps(sessions), flush=True)
    if database_url:
        connection.close()
        serve_on_gunicorn(get_wsgi_application(), port)
    else:
        serve(get_wsgi_application(), host="127.0.0.1", port=port, threads=threads)


def serve_on_gunicorn(application: Any, port: int) -> None:
    from gunicorn.app.base import BaseApplication

    class Server(BaseApplication):  # type: ignore[misc]
        def load_config(self) -> None:
            for name, value in {
                "bind": f"127.0.0.1:{port}",
                "workers": 2,
                "threads": 4,
                "keepalive": 300,
            }.items():
                self.cfg.set(name, value)

        def load(self) -> Any:
            return application

    Server().run()


if __name__ == "__main__":
    port, threads, workers, tasks = map(int, sys.argv[1:5])
    main(port, threads, workers, tasks, sys.argv[5])
