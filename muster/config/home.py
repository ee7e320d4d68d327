"""The folder that holds a site's files."""

import secrets
import stat
from contextlib import suppress
from pathlib import Path

from filelock import FileLock


def prepare(home: Path) -> Path:
    """Create the folder, readable only by its owner, because it holds people's posts and the secret key."""
    try:
        home.mkdir(mode=0o700, parents=True, exist_ok=True)
        unused = not any(home.iterdir())
    except OSError as error:
        raise SystemExit(f"MUSTER_HOME must be a folder of Muster's own. {home}: {error.strerror}.") from None
    if unused:  # A folder made by hand is open to every user. Its group's access may be deliberate.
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


def refuse_unintended_key_change(home: Path, key: str) -> None:
    """Stop if the key starts with $ and the site has data under the key that 0.1.0 generated in its place."""
    path = home / "secret-key"
    if key.startswith("$") and path.exists() and path.read_text().strip() != key:
        raise SystemExit(
            f"This site has been using the key in {path}, and not MUSTER_SECRET_KEY. "
            "Unset MUSTER_SECRET_KEY to keep that key, or move the file away to change keys."
        )


def save_url(home: Path, url: str) -> None:
    (home / "address").write_text(url)


def last_served_url(home: Path) -> str | None:
    """Return the URL at which the site was last served, for commands that are run without MUSTER_URL."""
    path = home / "address"
    return path.read_text().strip() if path.exists() else None
