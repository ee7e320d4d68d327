"""The folder that holds a site's files."""

import secrets
from pathlib import Path

from filelock import FileLock


def prepare(home: Path) -> Path:
    """Create the folder, for its owner's eyes alone: it holds people's posts and the secret key."""
    home.mkdir(mode=0o700, parents=True, exist_ok=True)
    return home.resolve()


def secret_key(home: Path) -> str:
    """The site's key, generated once even when several processes start together."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(64))
        return path.read_text().strip()
