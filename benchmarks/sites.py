"""A Muster site that runs in processes of its own, for benchmarks and tests."""

import os
import subprocess
import sys
import uuid
from collections.abc import Callable, Iterable
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import Any

import requests

from benchmarks.processes import PATIENCE, ROOT, Process, free_port, is_listening, nginx

SITE_SETTINGS = ("MUSTER_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "PROMETHEUS_")


class Site(ExitStack):
    """One Muster site: its folder, its settings, and the processes started for it."""

    def __init__(self, folder: Path, database_url: str = "", redis_url: str = "", **settings: str) -> None:
        super().__init__()
        self.folder, self.home, self.port = folder, folder / "home", free_port()
        self.url = f"http://127.0.0.1:{self.port}"
        self.env = {name: value for name, value in os.environ.items() if not name.startswith(SITE_SETTINGS)}
        self.env |= {
            "DJANGO_SETTINGS_MODULE": "muster.settings",
            "MUSTER_HOME": str(self.home),
            "MUSTER_URL": self.url,
            "DATABASE_URL": database_url,
            "REDIS_URL": redis_url,
            "PYTHONPATH": str(ROOT),
            "PYTHONUNBUFFERED": "1",
            **settings,
        }
        folder.mkdir(exist_ok=True)

    def command(self, arguments: Iterable[object]) -> list[str]:
        return [sys.executable, *map(str, arguments)]

    def run(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        """Run Python with these arguments, and wait for it to exit."""
        command = self.command(arguments)
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def muster(self, *arguments: object, check: bool = True) -> subprocess.CompletedProcess[str]:
        return self.run(ROOT / "manage.py", *arguments, check=check)

    def python(self, code: str) -> str:
        """Run the code with the site's settings and tables, and return what it prints."""
        start = "import django; django.setup(); from muster.commands import prepare_database as p; p()"
        return self.run("-c", f"{start}\n{code}").stdout.strip()

    def start(self, name: str, *arguments: object, ready: Callable[[], bool] = lambda: True) -> Process:
        log = self.folder / f"{name}-{uuid.uuid4().hex[:6]}.log"
        process = Process(self.command(arguments), log, ready, env=self.env, cwd=self.folder)
        return self.enter_context(process)

    def serve(self) -> Process:
        return self.start("serve", ROOT / "manage.py", "serve", "--port", self.port, ready=self.answers)

    def gunicorn(self, *options: object) -> Process:
        command = ["-m", "gunicorn", "muster.wsgi", "--bind", f"127.0.0.1:{self.port}", "--no-control-socket"]
        return self.start("gunicorn", *command, "--workers", 2, "--threads", 4, *options, ready=self.answers)

    def behind_nginx(self, certificate: Path | None = None, processes: int = 2) -> tuple[Process, ...]:
        """Start the two gunicorns of docs/deploying.md, for pages and for workers, and then nginx."""
        ports, started = (free_port(), free_port()), []
        for port in ports:
            command = ["-m", "gunicorn", "muster.wsgi", "--preload", "--bind", f"127.0.0.1:{port}"]
            options = ["--workers", processes, "--threads", 4, "--no-control-socket"]
            started.append(self.start("gunicorn", *command, *options, ready=partial(is_listening, port)))
        return *started, self.enter_context(nginx(self.folder / "nginx", self.port, *ports, certificate))

    def worker(self, queue: str, *options: object) -> Process:
        command = ["-m", "celery", "-A", "muster", "worker", "-Q", queue, "--concurrency", 1]
        return self.start(f"worker-{queue}", *command, *options)

    def beat(self) -> Process:
        return self.start("beat", "-m", "celery", "-A", "muster", "beat")

    def request(self, method: str, path: str, **options: Any) -> requests.Response:
        with requests.Session() as session:
            session.trust_env = False  # A proxy cannot reach this machine's loopback.
            return session.request(method, self.url + path, **{"timeout": PATIENCE, **options})

    def get(self, path: str, **options: Any) -> requests.Response:
        return self.request("GET", path, **options)

    def answers(self) -> bool:
        with suppress(requests.RequestException):
            return self.get("/healthz").ok
        return False
