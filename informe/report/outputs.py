"""Where a report may be written: the paths of its documents, and the folder of its figures."""

import datetime
import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Self

from informe.errors import InputError
from informe.files.disk import check_writable, files_in, make_folder, read_bytes, remove, write_all
from informe.files.pdf import is_signed
from informe.records import Record

if TYPE_CHECKING:
    from informe.report.figures.gallery import Picture

INDEX = "indice.json"
_PICTURES = (".svg", ".png")
SUFFIXES = (".html", ".pdf", ".docx", ".json", ".xlsx")


def path_with_date(path: str | os.PathLike[str], date: datetime.date) -> Path:
    """Return a path with the date in place of `{fecha}`."""
    return Path(os.fspath(path).replace("{fecha}", date.isoformat()))


def check_outputs(paths: Iterable[Path], inputs: Sequence[Path], suffixes: Sequence[str] = SUFFIXES) -> None:
    """Refuse an output that cannot be written, is an input or a signed PDF, or has an unknown suffix."""
    for path in paths:
        check_writable(path)
        # Unlike `os.path`, the methods of Path raise on some bad names.
        if os.path.exists(path) and any(map(path.samefile, filter(os.path.exists, inputs))):  # noqa: PTH110
            raise InputError("output_is_input", path=str(path))
        if path.suffix.lower() == ".pdf" and os.path.isfile(path) and is_signed(read_bytes(path)):  # noqa: PTH113
            raise InputError("output_is_signed", path=str(path))
        if path.suffix.lower() not in suffixes:
            raise InputError("output_format_unknown", path=str(path), suffixes=list(suffixes))


class FigureFolder(Record):
    """The folder of `--figuras`. It holds the pictures of one report, and an index that identifies them."""

    path: Path
    earlier: tuple[Path, ...]  # pictures of an earlier run, just as it wrote them

    @classmethod
    def checked(cls, path: Path, inputs: Sequence[Path], outputs: Sequence[Path]) -> Self:
        """Check that a folder can take a report's pictures, and return it.

        A picture that its index does not list is refused: it can be neither deleted nor left to pass for one
        of the report's.
        """
        taken = {os.path.realpath(each).casefold() for each in (*inputs, *outputs)}
        present = [each for each in _visible_files(path) if each.suffix.lower() in _PICTURES]
        for each in (path, path / INDEX, *present):
            if os.path.realpath(each).casefold() in taken:
                raise InputError("figure_path_taken", path=str(each))
        digests = _read_index(path / INDEX)
        for each in present:
            if each.is_symlink() or not each.is_file() or digests.get(each.name) != _digest(read_bytes(each)):
                raise InputError("figure_folder_has_other_picture", folder=str(path), name=each.name)
        return cls(path, tuple(present))

    def write(self, pictures: Sequence["Picture"], report_id: str, along_with: Mapping[Path, bytes]) -> None:
        """Write the pictures and the other files, all or none. Then delete those of an earlier run."""
        contents, is_new = self._contents(pictures, report_id), not os.path.lexists(self.path)
        make_folder(self.path)
        try:
            write_all({**along_with, **contents})
        finally:
            if is_new and not files_in(self.path):
                self.path.rmdir()
        for path in self.earlier:
            if path not in contents:
                remove(path)

    def _contents(self, pictures: Sequence["Picture"], report_id: str) -> dict[Path, bytes]:
        """Draw each picture as SVG and PNG, and return those files and their index, by path."""
        contents: dict[Path, bytes] = {}
        entries = []
        for picture in pictures:
            files = {f"{picture.name}.svg": picture.svg(), f"{picture.name}.png": picture.png()}
            contents |= {self.path / name: content for name, content in files.items()}
            digests = {name: _digest(content) for name, content in files.items()}
            entries.append({"number": picture.number, "caption": picture.caption, "sha256": digests})
        index = json.dumps({"report_id": report_id, "figures": entries}, ensure_ascii=False, indent=2)
        return contents | {self.path / INDEX: f"{index}\n".encode()}


def _visible_files(folder: Path) -> list[Path]:
    """List a folder's files, but not the hidden ones. Refuse a folder that could not be created."""
    if os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on some bad names)
        return [each for each in files_in(folder) if not each.name.startswith(".")]
    if os.path.lexists(folder):
        raise InputError("figure_folder_is_file", folder=str(folder))
    if not os.path.isdir(folder.parent):  # noqa: PTH112
        raise InputError("figure_folder_has_no_parent", folder=str(folder), parent=str(folder.parent))
    return []


def _read_index(index: Path) -> dict[str, str]:
    """Return the SHA-256 of each file that an index lists, by its name."""
    if not os.path.lexists(index):
        return {}
    try:
        entries = json.loads(read_bytes(index))["figures"]
        return {name: digest for entry in entries for name, digest in entry["sha256"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError("figure_index_invalid", path=str(index)) from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
