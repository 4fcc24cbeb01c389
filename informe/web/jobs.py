"""Long computations, each in a worker process.

A thread could not be cancelled, and matplotlib and WeasyPrint are not made for threads. A worker does one job
at a time and is then kept, so that the next job finds its imports and its templates ready.
"""

import logging
import multiprocessing
import os
import signal
import tempfile
import threading
import time
import traceback
from collections.abc import Callable, Iterator
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from pathlib import Path
from typing import Any

from informe.errors import InputError
from informe.messages import Message, speaking_to
from informe.progress import LOG
from informe.workers import exit_if_orphaned

_MOST_IDLE_WORKERS = 2


class Job:
    """One call of a function: its step while it runs, and then its outcome and its warnings."""

    def __init__(self) -> None:
        self.outcome: Future[Any] = Future()  # cancelling it ends the worker
        self.step = Message("step_preparing")
        self.warnings: list[str] = []
        self._start = time.monotonic()

    @property
    def seconds(self) -> int:
        """The time since it started."""
        return round(time.monotonic() - self._start)


class Workers:
    """The worker processes of one server. They keep their temporary files in its folder."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._lock = threading.Lock()
        self._idle = [_Worker(folder)]
        self._busy: set[_Worker] = set()

    def start(self, function: Callable[..., Any], *arguments: Any) -> Job:
        """Start a call in an idle worker, or in a new one. Its arguments and its result must pickle."""
        job = Job()
        with self._lock:
            worker = self._idle.pop() if self._idle else _Worker(self._folder)
            self._busy.add(worker)
        job.outcome.add_done_callback(lambda outcome: worker.kill() if outcome.cancelled() else None)
        threading.Thread(target=self._follow, args=(worker, job, function, arguments), daemon=True).start()
        return job

    def close(self) -> None:
        """End every worker, and wait until none can write to the folder."""
        with self._lock:
            workers, self._idle, self._busy = [*self._idle, *self._busy], [], set()
        for worker in workers:
            worker.kill()

    def _follow(self, worker: "_Worker", job: Job, function: Callable[..., Any], arguments: Any) -> None:
        """Wait for a job, settle its outcome, and leave a worker ready for the next."""
        try:
            result, error = worker.call(job, function, arguments)
        except (EOFError, OSError):  # it was cancelled, or the system ended it for lack of memory
            worker.kill()
            result, error = None, InputError("worker_ended")
        except Exception as fault:  # something did not pickle
            result, error = None, fault
        # The lock keeps the worker from the next job until this one can no longer be cancelled.
        with self._lock:
            with suppress(InvalidStateError):
                job.outcome.set_exception(error) if error else job.outcome.set_result(result)
            if worker not in self._busy:  # the server is closing
                return
            self._busy.remove(worker)
            if worker.is_alive and not job.outcome.cancelled() and len(self._idle) < _MOST_IDLE_WORKERS:
                self._idle.append(worker)
            else:
                worker.kill()
                self._idle = self._idle or [_Worker(self._folder)]


class _Worker:
    """A process that runs the calls that it is sent."""

    def __init__(self, folder: Path) -> None:
        os.environ["PYTHONSAFEPATH"] = "1"  # or it would import from the working folder
        context = multiprocessing.get_context("spawn")  # forking is unsafe beside the server's threads
        self._pipe, its_pipe = context.Pipe()
        self._process = context.Process(target=_work, args=(its_pipe, folder), daemon=True)
        self._process.start()
        its_pipe.close()

    @property
    def is_alive(self) -> bool:
        return self._process.is_alive()

    def call(self, job: Job, function: Callable[..., Any], arguments: Any) -> tuple[Any, Exception | None]:
        """Send a call and pass its steps and warnings to the job. Return its result and its error."""
        self._pipe.send((function, arguments))
        while True:
            match self._pipe.recv():
                case Message() as step:
                    job.step = step
                case str() as warning:
                    job.warnings.append(warning)
                case result, error:
                    return result, error

    def kill(self) -> None:
        self._process.kill()
        self._process.join()


class _Relay(logging.Handler):
    """A log handler that sends each step and warning to the server."""

    def __init__(self, pipe: Any) -> None:
        super().__init__()
        self._pipe = pipe

    def emit(self, record: logging.LogRecord) -> None:
        self._pipe.send(record.msg)


@speaking_to("page")
def _work(pipe: Any, folder: Path) -> None:
    """Run in a worker: import the product, and answer calls until the server ends."""
    for name in ("SIGINT", "SIGHUP", "SIGBREAK"):  # they reach the whole group, and the server ends it
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    tempfile.tempdir = str(folder)
    threading.Thread(target=exit_if_orphaned, args=(folder,)).start()
    LOG.setLevel(logging.INFO)
    LOG.addHandler(_Relay(pipe))
    warming = _warm_up()
    with suppress(EOFError, OSError):
        while True:
            while not pipe.poll() and next(warming, False):
                pass
            function, arguments = pipe.recv()
            try:
                pipe.send((function(*arguments), None))
            except InputError as refusal:
                pipe.send((None, refusal))
            except Exception:
                pipe.send((None, RuntimeError(traceback.format_exc())))


def _warm_up() -> Iterator[bool]:
    """Import what the jobs will need, in the order that they will, and pause so that one may go first."""
    import informe.pipeline

    yield True
    import informe.report.html  # noqa: F401

    yield True
    from informe.report.figures.drawings import warm_up

    warm_up()
    yield True
    from informe.report.pdf import why_no_pdf

    why_no_pdf()
