"""The user's cache folder, which keeps between runs what is slow to make and holds nothing of the user's.

Each file starts with a digest of the rest, so one that is damaged or half written counts as missing. A cache
that cannot be used only costs time.
"""

from contextlib import suppress
from hashlib import sha256

from platformdirs import user_cache_path


def recall(name: str) -> bytes | None:
    """Return what was kept under a relative path, unless it is missing or damaged."""
    with suppress(OSError):
        digest, _, content = (user_cache_path("informe", False) / name).read_bytes().partition(b"\n")
        if digest == sha256(content).hexdigest().encode():
            return content
    return None


def keep(name: str, content: bytes) -> None:
    """Save some content under a relative path, if the folder can be written."""
    path = user_cache_path("informe", False) / name
    with suppress(OSError):
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.write_bytes(sha256(content).hexdigest().encode() + b"\n" + content)
