"""Real processes for tests, on free loopback ports. Each is stopped by its own id, on leaving its `with`.

with postgres() as database, redis() as broker, Site(tmp_path, database.url(), broker.url) as site:
    site.gunicorn(), site.worker("short"), site.worker("long"), site.beat()
    site.python("from muster.jobs.models import Job; print(Job.objects.count())")
"""

import os
import re
import shutil
import signal
import socket
import subprocess
import sys
import tempfile
import time
import uuid
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path

import pytest
import requests

from tests.shared_cache import share_cache_with

ROOT = Path(__file__).parent.parent
# Seconds to wait for anything that must happen. Only a hang should reach it, however busy the machine is.
PATIENCE = 180
SITE_SETTINGS = ("MUSTER_", "DJANGO_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL", "PROMETHEUS_")


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]


def wait_for(condition, seconds=PATIENCE):
    """The condition's first true result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} seconds"
        time.sleep(0.05)
    return result


def is_alive(pid):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True
    ).stdout.strip()
    return bool(state) and not state.startswith("Z")


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(self, command, log, ready=lambda: True, **options):
        self.command, self.log, self.ready, self.options = list(map(str, command)), log, ready, options

    def start(self):
        """Start it, or start it again, and wait until it is ready."""
        with self.log.open("ab") as output:
            self.popen = subprocess.Popen(
                self.command, stdout=output, stderr=output, start_new_session=True, **self.options
            )
        try:
            wait_for(lambda: self.popen.poll() is not None or self.ready())
            assert self.popen.poll() is None, self.output
        except BaseException:
            self.kill()
            raise
        return self

    @property
    def output(self):
        return self.log.read_text(errors="replace")

    def send(self, number):
        """Signal this process alone, and not its children."""
        self.popen.send_signal(number)

    def stop(self, number=signal.SIGTERM):
        """Ask it to end, and give its exit status."""
        self.send(number)
        return self.popen.wait(PATIENCE)

    def family(self):
        """Its id and its children's."""
        listed = subprocess.run(["pgrep", "-g", str(self.popen.pid)], capture_output=True, text=True)
        return set(map(int, listed.stdout.split()))

    def kill(self):
        """`kill -9` it and its children."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()

    def __enter__(self):
        return self.start()

    def __exit__(self, *exception):
        self.kill()


def succeeds(*command):
    return subprocess.run(list(map(str, command)), capture_output=True).returncode == 0


class Redis(Process):
    def __init__(self, program, folder):
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = [program, "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
        super().__init__(command, folder / "log", self.answers)

    def client(self):
        from redis import Redis

        return Redis.from_url(self.url, socket_timeout=PATIENCE)

    def answers(self):
        from redis import RedisError

        with suppress(RedisError), self.client() as client:
            return client.ping()


@contextmanager
def redis():
    """A Redis that keeps nothing on disk."""
    program = shutil.which("redis-server") or pytest.skip("redis-server is not installed")
    with tempfile.TemporaryDirectory() as folder, Redis(program, Path(folder)) as server:
        yield server


class Postgres(Process):
    def __init__(self, programs, folder):
        self.programs, port = programs, free_port()
        self.address = f"postgresql://muster@127.0.0.1:{port}"
        # PostgreSQL refuses to run as root.
        options = {"cwd": folder, "user": "postgres" if os.geteuid() == 0 else None}
        if options["user"]:
            shutil.chown(folder, "postgres")
        create = [programs / "initdb", "-D", "data", "-U", "muster", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run([*create, "--locale", "C"], check=True, capture_output=True, **options)
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", "", "-F"]
        super().__init__(command, folder / "log", self.answers, **options)

    def answers(self):
        return succeeds(self.programs / "pg_isready", "-d", f"{self.address}/postgres")

    def url(self, copy_of="template1"):
        """The address of a new database, empty unless it is given another's address to copy."""
        name, template = f"site_{uuid.uuid4().hex}", copy_of.rpartition("/")[2]
        create = [self.programs / "createdb", "--maintenance-db", f"{self.address}/postgres"]
        assert succeeds(*create, "--template", template, name)
        return f"{self.address}/{name}"

    def stop(self, number=signal.SIGINT):
        """End it at once, cutting its connections."""
        return super().stop(number)

    def __exit__(self, *exception):
        # Its children have groups of their own, and its shared memory needs freeing.
        self.stop(signal.SIGQUIT)


@contextmanager
def postgres():
    installed = [
        shutil.which("initdb"),
        *sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True),
    ]
    initdb = next(filter(None, installed), None) or pytest.skip("PostgreSQL is not installed")
    with (
        tempfile.TemporaryDirectory() as folder,
        Postgres(Path(initdb).resolve().parent, Path(folder)) as server,
    ):
        yield server


def is_listening(port):
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True


def nginx(folder, port, pages_port, answers_port, certificate=None):
    """nginx with deploy/nginx.conf, on these ports. Without a certificate and key, it speaks plain HTTP."""
    program = (
        shutil.which("nginx") or shutil.which("/usr/sbin/nginx") or pytest.skip("nginx is not installed")
    )
    site = (ROOT / "deploy/nginx.conf").read_text()
    for documented, ours in {
        r"listen 80;": f"listen 127.0.0.1:{free_port()};",
        r"listen 443 ssl;": f"listen 127.0.0.1:{port}{' ssl' if certificate else ''};",
        r"(ssl_certificate\w*) .*": rf"\1 {certificate};" if certificate else "",
        r":8000;": f":{pages_port};",
        r":8001;": f":{answers_port};",
        r"/var/log/nginx/error.log": "stderr",
    }.items():
        site, count = re.subn(documented, ours, site)
        assert count, documented
    scratch = "".join(
        f"{use}_temp_path {use};" for use in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    folder.mkdir(exist_ok=True)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid pid; events {{}} http {{ {scratch}\n{site} }}"
    )
    command = [program, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
    return Process(command, folder / "log", lambda: is_listening(port))


class Site(ExitStack):
    """One Muster site: its folder, its settings, and the processes started for it."""

    def __init__(self, folder, database_url="", redis_url="", *, empty_cache=False, **settings):
        super().__init__()
        self.empty_cache = empty_cache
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

    def command(self, arguments):
        # Benchmarks start sites too, outside any test run.
        if "SHARED_TEST_CACHE" in os.environ and not self.empty_cache:
            share_cache_with(self.home)
        return [sys.executable, *map(str, arguments)]

    def run(self, *arguments, check=True):
        """Run Python to its end."""
        command = self.command(arguments)
        done = subprocess.run(
            command, env=self.env, cwd=self.folder, capture_output=True, text=True, timeout=PATIENCE
        )
        assert done.returncode == 0 or not check, done.stderr
        return done

    def muster(self, *arguments, check=True):
        return self.run(ROOT / "manage.py", *arguments, check=check)

    def python(self, code):
        """What this code prints, run with the site's settings and tables."""
        start = "import django; django.setup(); from muster.commands import prepare_database as p; p()"
        return self.run("-c", f"{start}\n{code}").stdout.strip()

    def start(self, name, *arguments, ready=lambda: True):
        log = self.folder / f"{name}-{uuid.uuid4().hex[:6]}.log"
        process = Process(self.command(arguments), log, ready, env=self.env, cwd=self.folder)
        return self.enter_context(process)

    def serve(self):
        return self.start("serve", ROOT / "manage.py", "serve", "--port", self.port, ready=self.answers)

    def gunicorn(self, *options):
        command = ["-m", "gunicorn", "muster.wsgi", "--bind", f"127.0.0.1:{self.port}", "--no-control-socket"]
        return self.start("gunicorn", *command, "--workers", 2, "--threads", 4, *options, ready=self.answers)

    def behind_nginx(self, certificate=None, processes=2):
        """The two gunicorns of docs/deploying.md, for pages and for workers, and nginx on the site's port."""
        ports, started = (free_port(), free_port()), []
        for port in ports:
            command = ["-m", "gunicorn", "muster.wsgi", "--preload", "--bind", f"127.0.0.1:{port}"]
            options = ["--workers", processes, "--threads", 4, "--no-control-socket"]
            started.append(self.start("gunicorn", *command, *options, ready=partial(is_listening, port)))
        return *started, self.enter_context(nginx(self.folder / "nginx", self.port, *ports, certificate))

    def worker(self, queue, *options):
        command = ["-m", "celery", "-A", "muster", "worker", "-Q", queue, "--concurrency", 1]
        return self.start(f"worker-{queue}", *command, *options)

    def beat(self):
        return self.start("beat", "-m", "celery", "-A", "muster", "beat")

    def request(self, method, path, **options):
        with requests.Session() as session:
            session.trust_env = False  # A proxy cannot reach this machine's loopback.
            return session.request(method, self.url + path, **{"timeout": PATIENCE, **options})

    def get(self, path, **options):
        return self.request("GET", path, **options)

    def answers(self):
        with suppress(requests.RequestException):
            return self.get("/healthz").ok
