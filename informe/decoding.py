"""Bytes to text."""

from bs4 import UnicodeDammit


def decoded(raw: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32 with a byte-order mark, or else Windows-1252."""
    return UnicodeDammit(raw, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
