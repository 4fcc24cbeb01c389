"""The folder of `--historial`: the stored results of one chain of audits.

The reports' own histories give their order, so the folder needs no index and its file names mean nothing.
"""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Self

from informe.errors import InputError
from informe.files.disk import explained, files_in, make_folder, write_all
from informe.messages import Message
from informe.options import OPTIONS, Trait, keywords_with
from informe.progress import announce, warn
from informe.records import Record
from informe.results import Results
from informe.results.audit import Earlier
from informe.results.data import Data, months_in
from informe.results.storage import Stored, read_stored, to_json
from informe.settings.validation import Settings

LOCK = ".informe.lock"
MOST_MINUTES_WAITED = 60
_REPORTS = (".json", ".pdf")  # no other format carries results
_SOURCES = ("previous_report", "truth_file", "query", *keywords_with(Trait.FILE_FORM))
_SELECTORS = ("where", "partition")  # with others, the same file gives other data

Analyse = Callable[[Settings, Earlier | None], Results]


class Entry(Record):
    """A report in the folder, without its figures, which would fill the memory in a long chain."""

    path: Path
    report_id: str
    place: int  # how many reports came before it
    data: Data

    def stored(self) -> Stored:
        """Read the whole report again."""
        return read_stored(self.path)


class History(Record):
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

    def report_of(self, data: Data, settings: Settings, analyse: Analyse) -> Stored | None:
        """Return the report that was already made of these data, if there is one.

        How data are read depends on the report before them, so they are analysed again as each likely report
        analysed its own. Other settings are refused: a second report would count the cases twice, and
        replacing the first would let a looser criterion erase a failure.
        """
        for entry in filter(lambda each: self._may_have_read(each, data), reversed(self.entries)):
            stored = entry.stored()
            past = stored.results()
            again = _attempt(analyse, settings, past)
            changed = _changed_options(past.settings, again.settings if again else settings)
            if changed:
                source = {key: getattr(settings, key) for key in (*_SOURCES, *_SELECTORS)}
                as_then = past.settings.model_copy(update=source)
                if _have_same_cases(past, again) or _have_same_cases(past, _attempt(analyse, as_then, past)):
                    raise InputError(
                        "data_audited_with_other_settings", path=str(entry.path), keywords=changed
                    )
            elif _have_same_cases(past, again):
                is_latest = entry.place == self.entries[-1].place
                warn(Message("data_already_audited", path=str(entry.path), is_latest=is_latest))
                return stored
        return None

    def _may_have_read(self, entry: Entry, data: Data) -> bool:
        """Tell cheaply whether a report may be of these data.

        Options such as a new group change the fingerprint, so for the latest report a weaker sign is enough.
        """
        then = entry.data
        if then.maturity and data.maturity:
            return then.maturity.latest == data.maturity.latest
        is_alike = then.class_sizes == data.class_sizes or bool({*then.file_hashes} & {*data.file_hashes})
        return then.fingerprint == data.fingerprint or (is_alike and entry is self.latest)

    def refuse_older(self, data: Data) -> None:
        """Refuse data that end before those of the latest report that had dates."""
        last = next((entry for entry in reversed(self.entries) if entry.data.period), None)
        if not (last and last.data.period and data.period):
            return
        if last.data.maturity and data.maturity:
            now, then = str(data.maturity.latest), str(last.data.maturity.latest)
            is_older = now < then
        else:
            now, then = data.period, last.data.period
            is_older = months_in(now)[-1] < months_in(then)[-1]
        if is_older:
            raise InputError(
                "data_older_than_history", path=str(last.path), now=now, then=then, waits=bool(data.maturity)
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
    from filelock import FileLock, Timeout  # most runs keep no history

    if os.path.isfile(folder):  # noqa: PTH113  (Path.is_file raises on some bad names)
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
        if path.suffix.lower() in _REPORTS and Path(os.path.realpath(path)).parent == Path(
            os.path.realpath(folder)
        ):
            raise InputError("output_in_history", path=str(path))


def _attempt(analyse: Analyse, settings: Settings, past: Results) -> Results | None:
    """Analyse the data against the report before `past`, or return None if they cannot be read so."""
    try:
        return analyse(settings, past.previous)
    except InputError:
        return None


def _have_same_cases(past: Results, again: Results | None) -> bool:
    """Tell whether two results found the same cases, and lost as many: the fingerprint leaves those out."""
    if again is None:
        return False
    return (
        past.data.fingerprint == again.data.fingerprint
        and past.data.dropped_cases == again.data.dropped_cases
    )


def _changed_options(then: Settings, now: Settings) -> list[str]:
    """List the options that differ, other than those that say where the data are and how they were saved."""
    before, after = (each.as_stored().model_dump(mode="json") for each in (then, now))
    return [key for key in OPTIONS if key not in _SOURCES and before[key] != after[key]]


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
