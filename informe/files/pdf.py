"""Opening a PDF that anyone may have made, and the seal: the digests that a PDF carries of its own pages.

The digests are of what a page draws, not of the file's bytes, which a signing program may write anew.
Archived PDFs depend on every detail of how they are taken: a change needs a new version of the seal, with
this one kept beside it.
"""

import hashlib
import io
import json
import logging
import re
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict
from typing import TYPE_CHECKING, Any

from informe.errors import InputError
from informe.records import Record

if TYPE_CHECKING:
    from pypdf import PdfReader

ATTACHMENT = "resultados.json"
APPLICATION = "informe"  # our entry among a PDF's private data (ISO 32000, 14.5)
STORAGE_KEYS = frozenset({"/Length", "/Filter", "/DecodeParms"})  # how a stream is kept, not what it holds
SEAL_VERSION = 1  # of the seal
SEAL = f"{APPLICATION}-seal"  # the seal's entry among the PDF's private data

_NAME = re.compile(rb"/[^\s/<>\[\](){}%]+")
_FONT_FILES = {"/FontFile2", "/FontFile3"}
_IMPLICIT = {"/DefaultGray", "/DefaultRGB", "/DefaultCMYK"}  # they apply without being named

# These libraries would otherwise print English tracebacks beside our own message.
for _library in ("pypdf", "pyhanko", "pyhanko_certvalidator"):
    logging.getLogger(_library).addHandler(logging.NullHandler())


@contextmanager
def opened_pdf(content: bytes, name: str) -> Iterator["PdfReader"]:
    """Open a PDF, and refuse it as damaged if anything inside the block fails."""
    from pypdf import PdfReader

    try:
        yield PdfReader(io.BytesIO(content))
    except Exception as error:  # a damaged file can fail anywhere in the parser
        raise InputError("pdf_unreadable", name=name) from error


def entry(dictionary: Any, key: str, default: Any = None) -> Any:
    """Return a value of a PDF dictionary. Unlike `get`, follow a reference to another object."""
    value = dictionary.get(key)
    return default if value is None else value.get_object()


def private_note(reader: "PdfReader", application: str) -> str:
    """Return the text that an application keeps in the PDF's private data, or an empty one."""
    notes = entry(reader.root_object, "/PieceInfo", {})
    return str(entry(entry(notes, f"/{application}", {}), "/Private", ""))


def is_signed(content: bytes) -> bool:
    """Tell whether a PDF has a signature. One names the bytes that it covers, so it is never compressed."""
    return b"/ByteRange" in content


class Digests(Record):
    """The SHA-256 digests of a PDF's pages, its fonts and its attached results."""

    pages: tuple[str, ...]
    fonts: str  # apart, since all pages share them
    results: str  # or a summary's mark


class Seal(Record):
    """The digests that a PDF had when it was printed, and what printed it."""

    digests: Digests
    typesetter: str  # the versions of the libraries that set the text

    def to_text(self) -> str:
        """Return the seal as the JSON that the PDF stores."""
        return json.dumps({"version": SEAL_VERSION, **asdict(self)})


def blank_seal(pages: int, typesetter: str) -> Seal:
    """Return a placeholder as long as the real seal, which can then replace it in the finished file."""
    blank = "0" * 64
    return Seal(Digests((blank,) * pages, blank, blank), typesetter)


def seal_in(pdf: bytes, name: str) -> Seal | None:
    """Return the seal that a PDF carries, or None if it has none that this release can read."""
    with opened_pdf(pdf, name) as reader:
        text = private_note(reader, SEAL)
    try:
        stored = json.loads(text)
        if stored["version"] != SEAL_VERSION:
            return None
        digests = stored["digests"]
        return Seal(
            Digests(tuple(digests["pages"]), digests["fonts"], digests["results"]), stored["typesetter"]
        )
    except (ValueError, TypeError, KeyError, RecursionError):
        return None


def digests_of(pdf: bytes, name: str) -> Digests:
    """Compute the digests of a PDF as it is now."""
    with opened_pdf(pdf, name) as reader:
        hasher = _Hasher()
        pages = tuple(hasher.page(page) for page in reader.pages)
        attached = [hashlib.sha256(each).hexdigest() for each in reader.attachments.get(ATTACHMENT, [])]
        return Digests(pages, _sha(sorted(hasher.fonts)), _sha([attached, private_note(reader, APPLICATION)]))


def _sha(description: object) -> str:
    return hashlib.sha256(json.dumps(description, sort_keys=True).encode()).hexdigest()


def _font_program(content: bytes) -> str:
    """Hash an embedded font, leaving out its time of saving and its checksum (OpenType, table `head`)."""
    from fontTools.ttLib.sfnt import SFNTReader

    if not content.startswith((b"OTTO", b"\0\1\0\0")):
        return hashlib.sha256(content).hexdigest()
    font = SFNTReader(io.BytesIO(content))
    tables = {str(tag): font[tag] for tag in font.tables}
    head = tables["head"]
    tables["head"] = head[:8] + head[12:28] + head[36:]
    return _sha({tag: hashlib.sha256(table).hexdigest() for tag, table in tables.items()})


class _Hasher:
    """A hasher of PDF objects that ignores their numbers, the order of their keys and their compression."""

    def __init__(self) -> None:
        self.fonts: set[tuple[str, str]] = set()
        self._known: dict[int, str] = {}

    def page(self, page: Any) -> str:
        """Hash what a page draws and its geometry, and add the fonts that it uses to `fonts`."""
        contents = page.get_contents()
        content = b"" if contents is None else contents.get_data()
        paper = entry(page, "/MediaBox")
        view = [paper, entry(page, "/CropBox", paper), entry(page, "/Rotate", 0), entry(page, "/UserUnit", 1)]
        return _sha([self._drawing(content, page), self._value(view), self._value(entry(page, "/Group"))])

    def _drawing(self, content: bytes, owner: Any) -> object:
        """Describe a content stream and the resources that it names. The others are not this page's."""
        names = {name.decode("latin-1") for name in set(_NAME.findall(content))} | _IMPLICIT
        resources, used = entry(owner, "/Resources", {}), {}
        for kind in set(resources) - {"/ProcSet"}:
            for name in names.intersection(resources[kind]):
                digest = self._value(resources[kind].get(name))
                if kind == "/Font":
                    self.fonts.add((name, digest))
                else:
                    used[kind + name] = digest
        return [hashlib.sha256(content).hexdigest(), used]

    def _value(self, value: Any) -> str:
        """Hash an object, following references. Each referenced object is hashed only once."""
        if not hasattr(value, "idnum"):
            return _sha(self._description(value))
        if value.idnum not in self._known:
            self._known[value.idnum] = "cycle"
            self._known[value.idnum] = self._value(value.get_object())
        return self._known[value.idnum]

    def _entry(self, dictionary: Any, key: str) -> str:
        if key in _FONT_FILES:
            return _font_program(dictionary[key].get_data())
        return self._value(dictionary.get(key))

    def _description(self, value: Any) -> object:
        """Describe a direct object as plain data that JSON can hold."""
        if isinstance(value, dict):
            keys = sorted(set(value) - STORAGE_KEYS - {"/Resources"})
            entries = {key: self._entry(value, key) for key in keys}
            if not hasattr(value, "get_data"):
                return entries
            stream: Any = value
            if "/Resources" in stream:
                return [entries, self._drawing(stream.get_data(), stream)]
            return [entries, hashlib.sha256(stream.get_data()).hexdigest()]
        if isinstance(value, list):
            return [self._value(item) for item in value]
        if isinstance(value, int | float):
            return f"{float(value):.5g}"  # some programs round a page's size when they write it again
        if hasattr(value, "original_bytes"):
            return value.original_bytes.hex()
        if isinstance(value, str):
            return str(value)
        return getattr(value, "value", None)  # a boolean, or null
