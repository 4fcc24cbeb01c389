"""Where a page's figures are drawn: in this process or, for a command, in a worker on a second core.

The worker imports matplotlib while this process reads the data, and draws while this one words the page.
Whatever it fails to draw is drawn here, so a real fault is reported as it would be without a worker.
"""

import multiprocessing
import os
import signal
import sys
import tempfile
import threading
from collections.abc import Iterator
from concurrent.futures import BrokenExecutor, Executor, Future, ProcessPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from contextvars import ContextVar
from typing import TYPE_CHECKING

from informe.workers import exit_if_orphaned

if TYPE_CHECKING:
    from informe.report.figures.request import FigureRequest

# Forking starts at once and needs no helper process, but only Linux supports it well.
_START_METHOD = "fork" if sys.platform == "linux" else "spawn"
_WORKER: ContextVar[Executor | None] = ContextVar("worker", default=None)


@contextmanager
def on_a_second_core() -> Iterator[None]:
    """Draw the figures of the pages made inside the block in a worker process, which ends with the block.

    There is no worker on a single core, nor once NumPy is loaded: its threads would make forking unsafe.
    """
    with ExitStack() as cleanup:
        if (os.cpu_count() or 1) > 1 and "numpy" not in sys.modules:
            with suppress(OSError, NotImplementedError):  # no temporary folder, semaphore or process to spare
                folder = cleanup.enter_context(tempfile.TemporaryDirectory(prefix="informe-"))
                os.environ["PYTHONSAFEPATH"] = "1"  # or a spawned worker would import from the working folder
                context = multiprocessing.get_context(_START_METHOD)
                worker = ProcessPoolExecutor(1, context, _set_up_worker, (folder,))
                cleanup.callback(worker.shutdown, cancel_futures=True)
                worker.submit(_warm_up)
                cleanup.callback(_WORKER.reset, _WORKER.set(worker))
        yield


def start_drawing(request: "FigureRequest") -> Future[str] | None:
    """Send a figure to the worker, and return its future markup. Return None if no worker is running."""
    worker = _WORKER.get()
    try:
        return worker.submit(_draw, request) if worker else None
    except BrokenExecutor:
        return None


def finish_drawing(request: "FigureRequest", started: Future[str] | None) -> str:
    """Return a figure's markup: the worker's if it succeeded, or else drawn in this process."""
    return started.result() if started and not started.exception() else _draw(request)


def _draw(request: "FigureRequest") -> str:
    from informe.report.figures.drawings import page_markup

    return page_markup(request)


def _warm_up() -> None:
    from informe.report.figures.drawings import warm_up

    warm_up()


def _set_up_worker(folder: str) -> None:
    """Silence the worker, and leave it to the parent to stop it and to delete its temporary files."""
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGBREAK"):  # they may be sent to the whole process group
        if hasattr(signal, name):
            signal.signal(getattr(signal, name), signal.SIG_IGN)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    tempfile.tempdir = folder  # matplotlib makes a folder there when it cannot write to its own
    threading.Thread(target=exit_if_orphaned, args=(folder,), daemon=True).start()
