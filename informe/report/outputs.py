"""Which paths a report may be written to."""

import datetime
import hashlib
import json
import os
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self

from informe.errors import InputError
from informe.files.disk import check_writable, files_in, make_folder, read_bytes, remove, write_all
from informe.files.pdf import is_signed
from informe.messages import listed, quoted

SUFFIXES = (".html", ".pdf", ".docx", ".json", ".xlsx")


def dated(path: str | os.PathLike[str], date: datetime.date) -> Path:
    return Path(os.fspath(path).replace("{fecha}", date.isoformat()))


def check_outputs(paths: Iterable[Path], inputs: Sequence[Path], suffixes: Sequence[str] = SUFFIXES) -> None:
    for path in paths:
        check_writable(path)
        if any(_same_file(path, source) for source in inputs):
            raise InputError(
                f"{quoted(path)} es un fichero de entrada y no se sobrescribe. Elija otro con -o."
            )
        if _is_signed_pdf(path):
            raise InputError(f"{quoted(path)} está firmado y no se sobrescribe. Elija otro nombre con -o.")
        if path.suffix.lower() not in suffixes:
            raise InputError(
                f"No se sabe en qué formato escribir {quoted(path)}. En -o, el nombre debe terminar en "
                f"{listed(suffixes, 'o')}."
            )


def _is_signed_pdf(path: Path) -> bool:
    if path.suffix.lower() != ".pdf" or not os.path.isfile(path):  # noqa: PTH113
        return False
    return is_signed(read_bytes(path))


def _same_file(a: Path, b: Path) -> bool:
    return os.path.exists(a) and os.path.exists(b) and a.samefile(b)  # noqa: PTH110


# MERGED: The folder of `--figuras`. It holds the pictures of one report, and an index by which to know them.

if TYPE_CHECKING:
    from informe.report.figures.gallery import Picture

INDEX = "indice.json"
_PICTURES = (".svg", ".png")
_ANOTHER = "Elija otra carpeta para las figuras"


@dataclass(frozen=True)
class FigureFolder:
    path: Path
    earlier: tuple[Path, ...]  # pictures of an earlier run, just as it wrote them

    @classmethod
    def checked(cls, path: Path, inputs: Sequence[Path], outputs: Sequence[Path]) -> Self:
        """Any other picture is refused: it can be neither deleted nor left to pass for one of the report."""
        taken = {os.path.realpath(each).casefold() for each in (*inputs, *outputs)}
        present = [each for each in _present(path) if each.suffix.lower() in _PICTURES]
        for each in (path, path / INDEX, *present):
            if os.path.realpath(each).casefold() in taken:
                raise InputError(f"{quoted(each)} ya se usa como entrada o como salida. {_ANOTHER}.")
        digests = _digests(path / INDEX)
        for each in present:
            if each.is_symlink() or not each.is_file() or digests.get(each.name) != _digest(read_bytes(each)):
                raise InputError(
                    f"La carpeta {quoted(path)} contiene {quoted(each.name)}, que no es una figura de un "
                    f"informe anterior o se ha modificado. {_ANOTHER}, o saque de ella ese fichero."
                )
        return cls(path, tuple(present))

    def write(self, pictures: Sequence["Picture"], report_id: str, along_with: Mapping[Path, bytes]) -> None:
        """All the files or none. Only then are the pictures of an earlier run deleted."""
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
        contents: dict[Path, bytes] = {}
        entries = []
        for picture in pictures:
            files = {f"{picture.name}.svg": picture.svg(), f"{picture.name}.png": picture.png()}
            contents |= {self.path / name: content for name, content in files.items()}
            digests = {name: _digest(content) for name, content in files.items()}
            entries.append({"number": picture.number, "caption": picture.caption, "sha256": digests})
        index = json.dumps({"report_id": report_id, "figures": entries}, ensure_ascii=False, indent=2)
        return contents | {self.path / INDEX: f"{index}\n".encode()}


def _present(folder: Path) -> list[Path]:
    if os.path.isdir(folder):  # noqa: PTH112  (Path.is_dir raises on some bad names)
        return [each for each in files_in(folder) if not each.name.startswith(".")]
    if os.path.lexists(folder):
        raise InputError(f"{quoted(folder)} no es una carpeta. {_ANOTHER}.")
    if not os.path.isdir(folder.parent):  # noqa: PTH112
        raise InputError(
            f"No se puede crear {quoted(folder)}: {quoted(folder.parent)} no existe. {_ANOTHER}."
        )
    return []


def _digests(index: Path) -> dict[str, str]:
    """Of the files that it lists, by their names."""
    if not os.path.lexists(index):
        return {}
    try:
        entries = json.loads(read_bytes(index))["figures"]
        return {name: digest for entry in entries for name, digest in entry["sha256"].items()}
    except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise InputError(
            f"{quoted(index)} no es un índice de figuras y no se sobrescribe. {_ANOTHER}."
        ) from None


def _digest(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()
