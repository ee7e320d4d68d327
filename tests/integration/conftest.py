"""Real peers on loopback, with certificates from an authority that exists only for these tests."""

from types import SimpleNamespace

import pytest
import trustme


@pytest.fixture(scope="session")
def tls(tmp_path_factory):
    folder, authority = tmp_path_factory.mktemp("tls"), trustme.CA()
    authority.cert_pem.write_to_path(folder / "authority.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(folder / "server.pem")
    return SimpleNamespace(
        authority=authority, trusted=str(folder / "authority.pem"), server_file=folder / "server.pem"
    )


@pytest.fixture(params=["unknown authority", "another host"])
def bad_certificate(request, tls):
    if request.param == "another host":
        return tls.authority.issue_cert("other.example")
    return trustme.CA().issue_cert("127.0.0.1")


@pytest.fixture(autouse=True)
def trust(tls, monkeypatch):
    monkeypatch.setenv("SSL_CERT_FILE", tls.trusted)
