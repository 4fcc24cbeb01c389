"""Reading and writing files, with errors that say why. A write is whole or does not happen."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from io import BufferedReader
from pathlib import Path

from informe.errors import InputError
from informe.messages import quoted

_CAUSES = {
    errno.ENOENT: "no existe. Revise el nombre y la carpeta",
    errno.ENOTDIR: "su carpeta no existe. Revise la ruta",
    errno.EISDIR: "es una carpeta. Indique un fichero",
    errno.EACCES: "falta permiso, o está abierto en otro programa. Ciérrelo o elija otro",
    errno.EPERM: "falta permiso. Elija otra carpeta",
    errno.EROFS: "el disco es de solo lectura. Elija otra carpeta",
    errno.ENOSPC: "el disco está lleno. Libere espacio o elija otra carpeta",
    errno.ENAMETOOLONG: "el nombre es demasiado largo. Elija otro",
}


def read_bytes(path: Path) -> bytes:
    with opened_file(path) as file:
        return file.read()


@contextmanager
def unchanged(*paths: Path) -> Iterator[None]:
    """Refuses a file that is written to meanwhile. That is then the cause of any other fault, too."""
    before = list(map(_version, paths))

    def check() -> None:
        for path, version in zip(paths, before, strict=True):
            if _version(path) != version:
                raise InputError(
                    f"{quoted(path.name)} ha cambiado mientras se leía. Repita la orden cuando termine de "
                    "escribirse."
                )

    try:
        yield
    except Exception:
        check()
        raise
    check()


def _version(path: Path) -> tuple[int, ...] | None:
    """None for a pipe, which is written as it is read, and for what is not there."""
    try:
        found = path.stat()
    except OSError:
        return None
    return (found.st_ino, found.st_size, found.st_mtime_ns) if stat.S_ISREG(found.st_mode) else None


@contextmanager
def opened_file(path: Path) -> Iterator[BufferedReader]:
    with explained("leer", path), path.open("rb") as file:
        yield file


def check_writable(path: Path) -> None:
    """Fail now, not after the work is done, on the faults that can be foreseen."""
    if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on some bad names)
        raise InputError(f"No se puede escribir {quoted(path)}: {_CAUSES[errno.EISDIR]} con -o.")
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError(
            f"No se puede escribir {quoted(path)}: la carpeta {quoted(path.parent)} no existe. "
            "Créela o elija otra con -o."
        )


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write every file under a temporary name, and rename them only when all are on disk."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            target = path.resolve()  # through a link, not over it
            drafts[path] = target.with_name(f".informe-{secrets.token_hex(8)}.tmp")
            with drafts[path].open("xb") as draft:
                draft.write(content)
                draft.flush()
                os.fsync(draft.fileno())
            if target.exists():
                shutil.copymode(target, drafts[path])  # a private report stays private
        for path, written in drafts.items():
            written.replace(path.resolve())
    except OSError as error:
        raise InputError(f"No se puede escribir {quoted(path)}: {cause_of(error)}.") from None
    finally:
        for written in drafts.values():
            if os.path.lexists(written):
                written.unlink()


def files_in(folder: Path) -> list[Path]:
    with explained("leer", folder):
        return sorted(folder.iterdir())


def make_folder(path: Path) -> None:
    with explained("crear", path):
        path.mkdir(exist_ok=True)


def remove(path: Path) -> None:
    with explained("borrar", path):
        path.unlink(missing_ok=True)


@contextmanager
def explained(verb: str, path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"No se puede {verb} {quoted(path)}: {cause_of(error)}.") from None


def cause_of(error: OSError) -> str:
    return _CAUSES.get(error.errno or 0, f"el sistema responde {quoted(error.strerror)}")
