"""The folder that holds a site's files."""

import secrets
import stat
from contextlib import suppress
from pathlib import Path

from filelock import FileLock


def prepare(home: Path) -> Path:
    """Create the folder, for its owner's eyes alone: it holds people's posts and the secret key."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        unused = not any(home.iterdir())
    except OSError as error:
        raise SystemExit(f"MUSTER_HOME must be a folder of Muster's own. {home}: {error.strerror}.") from None
    if unused:  # Made by hand, it is open to every user of the machine. Its group may be meant.
        with suppress(PermissionError):
            home.chmod(home.stat().st_mode & ~stat.S_IRWXO)
    return home.resolve()


def secret_key(home: Path) -> str:
    """The site's key, generated once even when several processes start together."""
    path = home / "secret-key"
    with FileLock(home / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(64))
        return path.read_text().strip()
