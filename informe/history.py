"""The folder of `--historial`: the stored results of one chain of audits.

The reports' own histories give their order, so the folder needs no index and its file names mean nothing.
"""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from filelock import FileLock, Timeout

from informe.errors import InputError
from informe.files.disk import explained, files_in, make_folder, write_all
from informe.messages import Message
from informe.options import OPTIONS, Trait
from informe.progress import announce
from informe.results import Results
from informe.results.data import Data, months_in
from informe.results.storage import Stored, read_stored, to_json

LOCK = ".informe.lock"
MOST_MINUTES_WAITED = 60
_REPORTS = (".json", ".pdf")  # no other format carries results


@dataclass(frozen=True)
class Entry:
    """A report in the folder, without its figures, which would fill the memory in a long chain."""

    path: Path
    report_id: str
    place: int  # how many reports came before it
    data: Data

    def stored(self) -> Stored:
        """Read the whole report again."""
        return read_stored(self.path)


@dataclass(frozen=True)
class History:
    """The reports of a folder, from the first to the latest. Some early ones may have been taken away."""

    folder: Path
    entries: tuple[Entry, ...]

    @classmethod
    def read(cls, folder: Path) -> Self:
        """Read a folder, and refuse it unless every report is intact and the latest continues all the rest.

        Skipping a file instead could hide the very report that failed.
        """
        announce(Message("step_reading_history"))
        paths = (path for path in files_in(folder) if not path.name.startswith("."))
        entries = [_entry(path) for path in paths if path.suffix.lower() in _REPORTS]
        entries.sort(key=lambda entry: entry.place)
        if entries:
            latest = entries[-1]
            chain = {latest.report_id, *(past.report_id for past in latest.stored().results().history)}
            if stray := next((entry for entry in entries if entry.report_id not in chain), None):
                raise InputError(
                    "history_not_one_chain", folder=str(folder), file=stray.path.name, latest=latest.path.name
                )
        return cls(folder, tuple(entries))

    @property
    def latest(self) -> Entry | None:
        """The report that the next one is audited against."""
        return self.entries[-1] if self.entries else None

    def that_may_have_read(self, data: Data) -> list[Entry]:
        """List the reports that may have been made from these same data, the latest first."""
        return [entry for entry in reversed(self.entries) if _are_the_same(entry.data, data)]

    def refuse_older(self, data: Data) -> None:
        """Refuse data that end before those of the latest report that had dates."""
        last = next((entry for entry in reversed(self.entries) if entry.data.period), None)
        if not (last and last.data.period and data.period):
            return
        if months_in(data.period)[-1] < months_in(last.data.period)[-1]:
            raise InputError(
                "data_older_than_history", path=str(last.path), now=data.period, then=last.data.period
            )

    def add(self, results: Results) -> None:
        """Store a report as the latest. The file appears whole or not at all."""
        name = f"{len(results.history) + 1:04}-{results.report_id}.json"
        write_all({self.folder / name: to_json(results).encode()})


@contextmanager
def opened_history(folder: Path) -> Iterator[History]:
    """Create the folder if it is missing, and read it. No other run may open it until the block ends.

    The lock is the operating system's, so a killed run does not keep it.
    """
    if os.path.lexists(folder) and not folder.is_dir():
        raise InputError("history_is_a_file", path=str(folder))
    make_folder(folder, with_parents=True)
    lock = FileLock(folder / LOCK)
    announce(Message("step_waiting_for_history"))
    with explained("cannot_write", folder / LOCK):
        try:
            lock.acquire(timeout=60 * MOST_MINUTES_WAITED)
        except Timeout:
            raise InputError("history_busy", folder=str(folder), minutes=MOST_MINUTES_WAITED) from None
    try:
        yield History.read(folder)
    finally:
        lock.release()


def refuse_outputs_in(folder: Path, outputs: Iterable[Path]) -> None:
    """Refuse an output that would replace a report of the history, or be taken for one."""
    for path in outputs:
        if path.suffix.lower() in _REPORTS and path.resolve().parent == folder.resolve():
            raise InputError("output_in_history", path=str(path))


def is_repeated(stored: Results, again: Results, path: Path) -> bool:
    """Tell whether two results, audited against the same report, are of the same data.

    If so, other settings are refused: a second report would count the cases twice, and replacing the first
    would let a looser criterion erase a failure.
    """
    if not _are_the_same(stored.data, again.data):
        return False
    before, now = (each.settings.without(Trait.FILE_FORM).model_dump(mode="json") for each in (stored, again))
    changed = [key for key in OPTIONS if before[key] != now[key] and key not in _SOURCES]
    if changed:
        raise InputError("data_audited_with_other_settings", path=str(path), keywords=changed)
    return True


_SOURCES = ("previous_report", "truth_file", "query")  # they only say where the inputs were found


def _are_the_same(one: Data, other: Data) -> bool:
    """Tell whether two readings found the same cases, and lost as many: the fingerprint leaves those out."""
    return (one.fingerprint, one.dropped_cases) == (other.fingerprint, other.dropped_cases)


def _entry(path: Path) -> Entry:
    """Read a report of the folder, and refuse one that does not open or was edited."""
    try:
        stored = read_stored(path)
        results = stored.results()
    except InputError as error:
        facts = {"folder": str(path.parent), "file": path.name, "reason": error.cause}
        raise InputError("history_file_unreadable", (), **facts) from None
    if not stored.is_intact:
        raise InputError("history_file_edited", path=str(path))
    return Entry(path, results.report_id, len(results.history), results.data)
