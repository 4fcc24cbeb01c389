"""Database URLs as text: telling one from a file's name, and keeping its password out of sight."""

import re
from urllib.parse import unquote, unquote_plus

HIDDEN = "***"
_SCHEME = r"(?<![\w+])[A-Za-z][\w+]++:"  # of two letters or more, so that a Windows drive is none
# Up to the last @, since a password may hold any sign. A URL that was taken for a path has lost a slash.
_PASSWORD = re.compile(rf"({_SCHEME}[/\\]{{1,2}}[^:/\s]*):(.*)@")
_SECRET_PARAMETER = re.compile(r"(?i)(?<=[?&;])(\w*(?:pass|pwd|secret|token|odbc_connect)\w*)=([^&;]*)")


def is_url(source: object) -> bool:
    """Tell whether a source of data is a URL."""
    return isinstance(source, str) and re.match(f"{_SCHEME}//", source) is not None


def without_password(url: str) -> str:
    """Return a URL without its password, whether that follows the user or is a parameter."""
    bare = _PASSWORD.sub(r"\1@", _SECRET_PARAMETER.sub("", url))
    return re.sub(r"(?<=[?&;])[&;]+", "", bare).rstrip("?&;")


def passwords_in(url: str) -> set[str]:
    """Return the passwords in a URL, both as they are written and decoded."""
    written = [match[2] for pattern in (_PASSWORD, _SECRET_PARAMETER) for match in pattern.finditer(url)]
    return {form for text in written for form in (text, unquote(text), unquote_plus(text))}


def with_passwords_hidden(text: str) -> str:
    """Hide the password of a URL in a text. Any other text is returned as it is."""
    if not re.search(rf"{_SCHEME}[/\\]", text):
        return text
    return _PASSWORD.sub(rf"\1:{HIDDEN}@", _SECRET_PARAMETER.sub(rf"\1={HIDDEN}", text))
