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


def refuse_unnoticed_change(home: Path, key: str) -> None:
    """Release 0.1.0 ignored a key that starts with $, and sealed credentials with a generated one."""
    path = home / "secret-key"
    if key.startswith("$") and path.exists() and path.read_text().strip() != key:
        raise SystemExit(
            f"This site has been using the key in {path}, and not MUSTER_SECRET_KEY. "
            "Unset MUSTER_SECRET_KEY to keep that key, or move the file away to change keys."
        )


def note_address(home: Path, url: str) -> None:
    (home / "address").write_text(url)


def noted_address(home: Path) -> str | None:
    """Where the site was last served, for commands that were not given its MUSTER_URL."""
    path = home / "address"
    return path.read_text().strip() if path.exists() else None
