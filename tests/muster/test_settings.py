import os
import runpy
import shutil

import pytest
from django.core.cache import CacheHandler
from kombu import Connection
from kombu.exceptions import OperationalError
from redis import RedisError

from muster.workspaces import resets
from tests.processes import SITE_SETTINGS, Process, free_port, redis, succeeds


@pytest.fixture
def load(monkeypatch, tmp_path):
    """The settings that a process would have with these variables."""

    def load_with(**variables):
        others = {name: value for name, value in os.environ.items() if not name.startswith(SITE_SETTINGS)}
        with monkeypatch.context() as patch:
            patch.setattr("os.environ", others | {"MUSTER_HOME": str(tmp_path / "home")} | variables)
            return runpy.run_module("muster.settings", alter_sys=False)

    return load_with


pytestmark = pytest.mark.filterwarnings("ignore:'muster.settings' found in sys.modules")


def cache_of(settings):
    return CacheHandler(settings["CACHES"])["default"]


@pytest.mark.parametrize("secret", ["$ecret", "$$", "$PATH", r"a\$b"])
def test_secrets_are_taken_as_given(load, secret):
    settings = load(MUSTER_SECRET_KEY=secret, MUSTER_METRICS_TOKEN=secret)
    assert (settings["SECRET_KEY"], settings["MUSTER_METRICS_TOKEN"]) == (secret, secret)


def test_a_secret_key_starting_with_a_dollar_cannot_silently_replace_the_generated_one(load):
    load()
    with pytest.raises(SystemExit, match="Unset MUSTER_SECRET_KEY"):
        load(MUSTER_SECRET_KEY="$ecret")


def test_a_bad_number_names_its_variable(load):
    with pytest.raises(SystemExit, match="MUSTER_PROXIES must be a number"):
        load(MUSTER_PROXIES="one")


@pytest.mark.parametrize(
    ("url", "mode"),
    [
        ("smtps://mail.example:465", "SSL"),
        ("smtps://mail.example", "SSL"),
        ("smtps://mail.example:2465", "SSL"),
        ("smtp+tls://mail.example:465", "SSL"),
        ("smtp+ssl://mail.example:2465", "SSL"),
        ("smtps://mail.example:587", "TLS"),
        ("smtp+tls://mail.example:2525", "TLS"),
    ],
)
def test_mail_is_encrypted_in_the_way_that_the_port_expects(load, url, mode):
    settings = load(EMAIL_URL=url)
    assert [each for each in ("SSL", "TLS") if settings.get(f"EMAIL_USE_{each}")] == [mode]


def test_hsts_preload_is_off_unless_the_operator_sets_it(load):
    site = {"MUSTER_URL": "https://muster.example"}
    assert not load(**site)["SECURE_HSTS_PRELOAD"]
    assert load(**site, MUSTER_HSTS_PRELOAD="true")["SECURE_HSTS_PRELOAD"]


def test_processes_share_the_limit_on_resets_through_files(load, monkeypatch):
    for allowed in (True, False):
        monkeypatch.setattr(resets, "cache", cache_of(load()))
        assert resets.start_cooldown("ada@example.org") == allowed


@pytest.mark.processes
def test_machines_share_the_limit_through_redis_and_manage_without_it(load, monkeypatch, tmp_path):
    with redis() as server:
        for machine, allowed in (("one", True), ("two", False)):
            settings = load(REDIS_URL=server.url, MUSTER_HOME=str(tmp_path / machine))
            monkeypatch.setattr(resets, "cache", cache_of(settings))
            assert resets.start_cooldown("ada@example.org") == allowed
    assert resets.start_cooldown("ada@example.org")


@pytest.mark.processes
def test_rediss_checks_the_certificate_and_the_name_on_it(load, tmp_path):
    program = shutil.which("redis-server") or pytest.skip("redis-server is not installed")
    port, key, certificate = free_port(), tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=test"
    assert succeeds(
        *request.split(), "-addext", "subjectAltName=IP:127.0.0.1", "-keyout", key, "-out", certificate
    )
    command = [program, "--bind", "127.0.0.1", "--port", 0, "--save", "", "--tls-port", port]
    command += ["--tls-cert-file", certificate, "--tls-key-file", key, "--tls-auth-clients", "no"]
    log = tmp_path / "log"

    def broker_connects(settings):
        try:
            with Connection(settings["CELERY_BROKER_URL"]) as connection:
                return bool(connection.ensure_connection(max_retries=0))
        except OperationalError:
            return False

    def cache_connects(settings):
        try:
            return cache_of(settings).get("absent") is None
        except RedisError:
            return False

    with Process(command, log, lambda: "Ready to accept" in log.read_text()):
        for address, accepted in [
            (f"127.0.0.1:{port}/0", False),
            (f"127.0.0.1:{port}/0?ssl_ca_certs={certificate}", True),
            (f"localhost:{port}/0?ssl_ca_certs={certificate}", False),
            (f"127.0.0.1:{port}/0?ssl_cert_reqs=CERT_NONE", True),
        ]:
            settings = load(REDIS_URL=f"rediss://{address}")
            settings["CACHES"]["default"]["OPTIONS"] = {}  # A slow handshake must not count as a refusal.
            assert (broker_connects(settings), cache_connects(settings)) == (accepted, accepted), address
