"""Real processes on free loopback ports, for benchmarks and tests. Leaving a `with` kills its process."""

import os
import re
import shutil
import signal
import socket
import subprocess
import tempfile
import time
import uuid
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, Self, TypeVar

from redis import Redis, RedisError

ROOT = Path(__file__).parent.parent
# Seconds to wait for anything that must happen. Only a hang should reach it, however busy the machine is.
PATIENCE = 180
NGINX = shutil.which("nginx") or shutil.which("/usr/sbin/nginx")

Result = TypeVar("Result")


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return int(listener.getsockname()[1])


def is_listening(port: int) -> bool:
    with suppress(OSError), socket.create_connection(("127.0.0.1", port)):
        return True
    return False


def wait_for(condition: Callable[[], Result], seconds: float = PATIENCE) -> Result:
    """Call the condition until its result is true, and return that result."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, f"Still not so after {seconds} seconds"
        time.sleep(0.05)
    return result


class Process:
    """A program in a process group of its own, with its output in a file."""

    def __init__(
        self, command: Iterable[object], log: Path, ready: Callable[[], bool] = lambda: True, **options: Any
    ) -> None:
        self.command, self.log, self.ready, self.options = list(map(str, command)), log, ready, options

    def start(self) -> Self:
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
    def output(self) -> str:
        return self.log.read_text(errors="replace")

    def send(self, number: int) -> None:
        """Signal this process alone, and not its children."""
        self.popen.send_signal(number)

    def stop(self, number: int = signal.SIGTERM) -> int:
        """Ask it to end, and return its exit status."""
        self.send(number)
        return self.popen.wait(PATIENCE)

    def family(self) -> set[int]:
        """Return the ids of the process and its children."""
        listed = subprocess.run(["pgrep", "-g", str(self.popen.pid)], capture_output=True, text=True)
        return set(map(int, listed.stdout.split()))

    def kill(self) -> None:
        """`kill -9` it and its children."""
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.popen.pid, signal.SIGKILL)
        self.popen.wait()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *exception: object) -> None:
        self.kill()


class RedisServer(Process):
    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        command = ["redis-server", "--bind", "127.0.0.1", "--port", port, "--save", "", "--dir", folder]
        super().__init__(command, folder / "log", self.answers)

    def client(self) -> Redis:
        return Redis.from_url(self.url, socket_timeout=PATIENCE)

    def answers(self) -> bool:
        with suppress(RedisError), self.client() as client:
            return bool(client.ping())
        return False


@contextmanager
def redis_server() -> Iterator[RedisServer]:
    """Run a Redis that keeps nothing on disk."""
    with tempfile.TemporaryDirectory() as folder, RedisServer(Path(folder)) as server:
        yield server


class PostgresServer(Process):
    def __init__(self, programs: Path, folder: Path, durable: bool) -> None:
        self.programs, self.data, port = programs, folder / "data", free_port()
        self.address = f"postgresql://muster@127.0.0.1:{port}"
        # PostgreSQL refuses to run as root.
        options: dict[str, Any] = {"cwd": folder, "user": "postgres" if os.geteuid() == 0 else None}
        if options["user"]:
            shutil.chown(folder, "postgres")
        create = [str(programs / "initdb"), "-D", "data", "-U", "muster", "-A", "trust", "-E", "UTF8"]
        subprocess.run([*create, "--no-sync", "--locale", "C"], check=True, capture_output=True, **options)
        command = [programs / "postgres", "-D", "data", "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(command if durable else [*command, "-F"], folder / "log", self.answers, **options)

    def succeeds(self, program: str, *arguments: str) -> bool:
        return subprocess.run([self.programs / program, *arguments], capture_output=True).returncode == 0

    def answers(self) -> bool:
        return self.succeeds("pg_isready", "-d", f"{self.address}/postgres")

    def url(self, copy_of: str = "template1") -> str:
        """Return the address of a new database, empty unless it is given another's address to copy."""
        name, template = f"site_{uuid.uuid4().hex}", copy_of.rpartition("/")[2]
        server = f"{self.address}/postgres"
        assert self.succeeds("createdb", "--maintenance-db", server, "--template", template, name)
        return f"{self.address}/{name}"

    def vacuum(self, url: str) -> None:
        """Do now what autovacuum does within minutes of an import, and would otherwise do during a timing."""
        assert self.succeeds("vacuumdb", "--analyze", url)

    def stop(self, number: int = signal.SIGINT) -> int:
        """End it at once, cutting its connections."""
        return super().stop(number)

    def __exit__(self, *exception: object) -> None:
        # Its children have groups of their own, and its shared memory needs freeing.
        self.stop(signal.SIGQUIT)


def postgres_programs() -> Path | None:
    """Return the folder of PostgreSQL's programs, which Debian keeps off the path."""
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), reverse=True)
    initdb = shutil.which("initdb") or next(iter(debian), None)
    return Path(initdb).resolve().parent if initdb else None


@contextmanager
def postgres_server(*, durable: bool = True) -> Iterator[PostgresServer]:
    """Run a throwaway PostgreSQL with its default settings. Unless `durable`, it never waits for the disk."""
    if not (programs := postgres_programs()):
        raise FileNotFoundError("PostgreSQL is not installed.")
    with tempfile.TemporaryDirectory() as folder, PostgresServer(programs, Path(folder), durable) as server:
        yield server


def nginx(folder: Path, port: int, pages_port: int, answers_port: int, certificate: Path | None) -> Process:
    """Set up nginx with deploy/nginx.conf on these ports. Without a certificate, it speaks plain HTTP."""
    if NGINX is None:
        raise FileNotFoundError("nginx is not installed.")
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
    command = [NGINX, "-e", "stderr", "-p", folder, "-c", folder / "nginx.conf"]
    return Process(command, folder / "log", lambda: is_listening(port))
