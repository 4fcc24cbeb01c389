"""Uploaded files: a harmless name for each, and the command's limit on their size."""

import os
import re
import tempfile
from pathlib import Path

from werkzeug.datastructures import FileStorage

from informe.errors import InputError
from informe.files.disk import cause_of
from informe.reading.formats.content import refuse_huge

_LONGEST_NAME = 200  # bytes; file systems take 255
_FORBIDDEN = re.compile(r'[\x00-\x1f\x7f-\x9f<>:"|?*\u202a-\u202e\u2066-\u2069\ud800-\udfff]')
_WINDOWS_DEVICE = re.compile(r"(?i)(con|prn|aux|nul|conin\$|conout\$|com\d|lpt\d) *(\.|$)")


def save_upload(upload: FileStorage, folder: Path) -> Path:
    """Save a file under its own name, which the report cites, in a new folder inside this one."""
    if not upload.filename:
        raise InputError("no_file_chosen")
    name = harmless_name(upload.filename)
    refuse_huge(upload.stream.seek(0, os.SEEK_END), name)
    upload.stream.seek(0)
    try:
        path = Path(tempfile.mkdtemp(dir=folder), name)
        upload.save(path)
    except OSError as error:
        raise InputError("upload_not_saved", name=name, cause=cause_of(error)) from None
    return path


def harmless_name(name: str) -> str:
    """Return a file's name without its folders, changed only where some system would not take it as text."""
    name = _FORBIDDEN.sub("_", re.split(r"[/\\]", name)[-1]).rstrip(". ")
    if len(encoded := name.encode()) > _LONGEST_NAME:  # the end is kept, since it tells the format
        name = encoded[-_LONGEST_NAME:].decode(errors="ignore")
    return f"_{name}" if not name or _WINDOWS_DEVICE.match(name) else name
