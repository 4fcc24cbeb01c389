"""Reading and writing files, with errors that say why. A write is whole or does not happen."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, nullcontext, suppress
from io import BufferedReader
from pathlib import Path
from typing import Literal

from informe.errors import InputError
from informe.messages import Message

Failure = Literal["cannot_read", "cannot_write", "cannot_create", "cannot_remove"]
_CAUSES = {
    errno.ENOENT: Message("os_no_such_file"),
    errno.ENOTDIR: Message("os_no_such_folder"),
    errno.EISDIR: Message("os_is_a_folder"),
    errno.EACCES: Message("os_access_denied"),
    errno.EPERM: Message("os_not_permitted"),
    errno.EROFS: Message("os_read_only"),
    errno.ENOSPC: Message("os_disk_full"),
    errno.ENAMETOOLONG: Message("os_name_too_long"),
}


def cause_of(error: OSError) -> Message:
    """Return the reason for an error of the operating system, with its remedy if one is known."""
    return _CAUSES.get(error.errno or 0, Message("os_other_cause", answer=error.strerror))


@contextmanager
def explained(code: Failure, path: Path) -> Iterator[None]:
    """Turn an OSError inside the block into a refusal that names the path and the cause."""
    try:
        yield
    except OSError as error:
        raise InputError(code, path=str(path), cause=cause_of(error)) from None


@contextmanager
def opened_file(path: Path) -> Iterator[BufferedReader]:
    """Open a file for reading bytes, and refuse it if opening or reading fails."""
    with explained("cannot_read", path), path.open("rb") as file:
        yield file


def read_bytes(path: Path) -> bytes:
    """Return the whole content of a file."""
    with opened_file(path) as file:
        return file.read()


def files_in(folder: Path) -> list[Path]:
    """List what a folder holds, sorted by name."""
    with explained("cannot_read", folder):
        return sorted(folder.iterdir())


@contextmanager
def refusing_changes(*paths: Path) -> Iterator[None]:
    """Refuse a file that is modified during the block. That refusal replaces any other error in it."""
    before = list(map(_version, paths))

    def check() -> None:
        for path, version in zip(paths, before, strict=True):
            if _version(path) != version:
                raise InputError("file_changed_while_read", name=path.name)

    try:
        yield
    except Exception:
        check()
        raise
    check()


def _version(path: Path) -> tuple[int, ...] | None:
    """Return a file's inode, size and time of change, or None for a pipe or a missing file."""
    try:
        status = path.stat()
    except OSError:
        return None
    return (status.st_ino, status.st_size, status.st_mtime_ns) if stat.S_ISREG(status.st_mode) else None


def check_writable(path: Path) -> None:
    """Refuse an output that is a folder or whose folder is missing, before any work is done."""
    if os.path.isdir(path):  # noqa: PTH112  (Path.is_dir raises on some bad names)
        raise InputError("output_is_a_folder", path=str(path))
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise InputError("output_folder_missing", path=str(path), folder=str(path.parent))


def write_all(contents: Mapping[Path, bytes]) -> None:
    """Write all the files or none: each under a temporary name, and then all under their own."""
    drafts: dict[Path, Path] = {}
    try:
        for path, content in contents.items():
            with explained("cannot_write", path):
                target = path.resolve()  # through a link, not over it
                drafts[path] = _hidden_beside(target)
                with drafts[path].open("xb") as draft:
                    draft.write(content)
                    draft.flush()
                    os.fsync(draft.fileno())
                if target.exists():
                    shutil.copymode(target, drafts[path])  # a private report stays private
        # One rename needs no undoing, and never leaves the name without a file.
        with _undone_on_failure(drafts) if len(drafts) > 1 else nullcontext():
            for path, written in drafts.items():
                with explained("cannot_write", path):
                    written.replace(path.resolve())
    finally:
        for written in drafts.values():
            if os.path.lexists(written):
                written.unlink()


@contextmanager
def _undone_on_failure(paths: Iterable[Path]) -> Iterator[None]:
    """Set the existing files aside while the block writes new ones, and put them back if anything fails.

    Windows will not rename a file that a viewer holds open, so it refuses before any new file appears.
    """
    earlier: dict[Path, Path] = {}
    new = []
    try:
        for path in paths:
            with explained("cannot_write", path):
                target = path.resolve()
                if not target.exists():
                    new.append(target)
                elif target.is_file():
                    earlier[target] = _hidden_beside(target)
                    target.replace(earlier[target])
        yield
    except BaseException as error:
        _restore(earlier, new)
        if isinstance(error, InputError):
            raise InputError("none_written", cause=error.cause) from None
        raise
    for kept in earlier.values():
        with suppress(OSError):  # the new files are all in place, so the save has not failed
            kept.unlink()


def _restore(earlier: Mapping[Path, Path], new: Iterable[Path]) -> None:
    """Delete the new files and put back the earlier ones. If any is refused, say what is left to do."""
    left = []
    for target in new:
        try:
            target.unlink(missing_ok=True)
        except OSError:
            left.append(Message("delete_by_hand", path=str(target)))
    for target, kept in earlier.items():
        try:
            if kept.exists():
                kept.replace(target)
        except OSError:
            left.append(Message("rename_by_hand", path=str(kept), name=target.name))
    if left:
        raise InputError("cannot_undo", steps=left)


def _hidden_beside(target: Path) -> Path:
    """Return an unused hidden name in the same folder, since a rename cannot cross disks."""
    return target.with_name(f".informe-{secrets.token_hex(8)}.tmp")


def make_folder(path: Path, with_parents: bool = False) -> None:
    """Create a folder, unless it exists."""
    with explained("cannot_create", path):
        path.mkdir(parents=with_parents, exist_ok=True)


def remove(path: Path) -> None:
    """Delete a file, if it exists."""
    with explained("cannot_remove", path):
        path.unlink(missing_ok=True)
