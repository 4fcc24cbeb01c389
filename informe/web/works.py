"""What the server remembers: one work for each file that is opened, with its options and its jobs.

A work's id is part of each of its addresses, and there are no cookies, so two tabs cannot mix.
"""

import secrets
import threading
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import CancelledError
from contextlib import suppress
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

from flask import current_app
from werkzeug.datastructures import FileStorage
from werkzeug.exceptions import Gone
from werkzeug.routing import BaseConverter

from informe.errors import InputError
from informe.options import OPTIONS, Option, Trait
from informe.web.jobs import Job, Workers
from informe.web.uploads import save_upload

PATIENCE = 2.0  # seconds that a request waits for a job before it shows the progress
_MOST_JOBS = 24  # whose outcomes a work keeps
T = TypeVar("T")


class UnfinishedError(Exception):
    """A job is still running, or has just been cancelled. The page shows that in place of the screen."""

    def __init__(self, work: "Work", job: Job) -> None:
        super().__init__()
        self.work, self.job = work, job


class Work:
    """The files and the options of one report, and whatever has been computed from them."""

    def __init__(self, folder: Path, workers: Workers, data: Sequence[Path]) -> None:
        self.id = folder.name
        self.folder = folder
        self.data = list(data)
        self.notes: dict[str, Any] = {}  # what the screens remember, besides the options
        self._options: dict[str, Any] = {}
        self._uploads: set[str] = set()
        self._workers = workers
        self._jobs: dict[str, Job] = {}
        self._lock = threading.Lock()

    @property
    def options(self) -> Mapping[str, Any]:
        """The keywords of `evaluate`. They are replaced whole, and may name no file but an uploaded one."""
        return MappingProxyType(self._options)

    @options.setter
    def options(self, options: Mapping[str, Any]) -> None:
        given = {key: str(v) if isinstance(v, Path) else v for key, v in options.items() if v is not None}
        for keyword, value in given.items():
            option = OPTIONS[keyword]
            if Trait.NOT_ON_PAGE in option.traits:
                raise InputError("option_not_on_the_page", key=option.key)
            if _may_name_a_file(option, value) and str(value) not in self._uploads:
                raise InputError("file_must_be_uploaded", key=option.key)
        if given != self._options:
            self.cancel()  # nobody is waiting for those jobs any longer
        self._options = given

    def save(self, upload: FileStorage) -> Path:
        """Keep an uploaded file, and return the path by which the data or an option may name it."""
        path = save_upload(upload, self.folder)
        self._uploads.add(str(path))
        return path

    def job(self, function: Callable[..., Any], *arguments: Any) -> Job:
        """Return the job of this call, which is started unless the same call has been made before."""
        # A file named on the command line may be corrected while the page is open.
        saved = [path.stat().st_mtime_ns for path in self.data if path.exists()]
        call = repr((function.__module__, function.__qualname__, arguments, saved))
        with self._lock:
            job = self._jobs.pop(call, None)
            if job is None or job.outcome.cancelled():
                job = self._workers.start(function, *arguments)
            self._jobs[call] = job
            if len(self._jobs) > _MOST_JOBS:
                self._jobs.pop(next(iter(self._jobs))).outcome.cancel()
        return job

    def compute(self, function: Callable[..., T], *arguments: Any) -> T:
        """Return what a function returns in a worker, or raise its error. Call it only in a GET request.

        If it takes long, the browser is shown its progress, and asks for the same address until it is done.
        """
        job = self.job(function, *arguments)
        with suppress(TimeoutError, CancelledError):
            result: T = job.outcome.result(PATIENCE)
            return result
        raise UnfinishedError(self, job)

    def cancel(self) -> None:
        """End the jobs that are running."""
        with self._lock:
            for job in self._jobs.values():
                job.outcome.cancel()


def _may_name_a_file(option: Option, value: object) -> bool:
    """Tell whether any reading of an option's value could take it for a path. A table is never one."""
    if isinstance(value, Mapping):
        return False
    return Trait.PATH in option.traits or (Trait.TOML_PATH in option.traits and ".toml" in str(value).lower())


class Workspace:
    """The works of one server, in its private folder, and the data named on its command line."""

    def __init__(self, folder: Path, workers: Workers, given: Sequence[Path] = ()) -> None:
        self.given = tuple(given)
        self._folder = folder
        self._workers = workers
        self._works: dict[str, Work] = {}

    def new_work(self, data: Sequence[Path] = ()) -> Work:
        """Start a work, with no data or with files that the server itself has chosen."""
        folder = self._folder / secrets.token_hex(6)
        folder.mkdir(mode=0o700)
        work = self._works[folder.name] = Work(folder, self._workers, data)
        return work

    def find(self, work_id: str) -> Work | None:
        return self._works.get(work_id)


def workspace() -> Workspace:
    """Return the workspace of the server that is answering."""
    found: Workspace = current_app.extensions["workspace"]
    return found


class WorkConverter(BaseConverter):
    """The part of an address that names a work, as in `/<work:work>/datos`."""

    regex = "[0-9a-f]{12}"

    def to_python(self, value: str) -> Work:
        if work := workspace().find(value):
            return work
        raise Gone

    def to_url(self, value: Work) -> str:
        return value.id
