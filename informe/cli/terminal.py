"""The process and its terminal: signals, standard output and error, and the progress line.

These are set up by the command alone, never by the library. The streams may be closed, on a full disk or in
an old encoding.
"""

import atexit
import codecs
import gc
import io
import logging
import os
import shutil
import signal
import sys
import threading
import unicodedata
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import TextIO

from informe.errors import InputError
from informe.files.disk import cause_of
from informe.messages import Message
from informe.progress import LOG

_PLAIN = str.maketrans({"−": "-", "–": "-", "≥": ">=", "≤": "<=", "′": "'", "«": '"', "»": '"', "€": "EUR"})
PATIENCE = 2.0  # seconds before the progress line appears
_TICK = 0.25  # seconds


def tolerate_any_encoding() -> None:
    """Make standard output and error transliterate the characters that their encoding lacks."""
    codecs.register_error("transliterate", _transliterated)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="transliterate")


def _transliterated(error: UnicodeError) -> tuple[str, int]:
    """Replace unencodable characters with ASCII. Windows-1252 has no minus, and «?10,65» hides a loss."""
    assert isinstance(error, UnicodeEncodeError)
    letters = unicodedata.normalize("NFKD", error.object[error.start : error.end].translate(_PLAIN))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.encode("ascii", "replace").decode(), error.end


def say(text: str | Message) -> None:
    """Print a text on standard output."""
    with flushing_output():
        print(text)


def write_bytes(content: bytes) -> None:
    """Write bytes to standard output as they are."""
    if sys.stdout is None:
        raise BrokenPipeError
    with flushing_output():
        sys.stdout.buffer.write(content)


@contextmanager
def flushing_output() -> Iterator[None]:
    """Flush standard output at the end of the block, and refuse to go on if it cannot be written."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        _discard_output(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError("standard_output_unwritable", cause=cause_of(error)) from None


def complain(text: str | Message) -> None:
    """Print a text on standard error. If that fails, only the exit status is left to tell."""
    try:
        if sys.stderr:
            print(text, file=sys.stderr, flush=True)
    except OSError:
        _discard_output(sys.stderr)


def _discard_output(stream: TextIO) -> None:
    """Point a broken stream at the null device, so that the flush at exit cannot change the exit status."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Listener(logging.Handler):
    """A log handler that keeps the latest step, and holds back warnings, which the line would garble."""

    def __init__(self) -> None:
        super().__init__()
        self.step = str(Message("step_preparing"))
        self.warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            self.step = record.getMessage()
        else:
            self.warnings.append(record.getMessage())


@contextmanager
def showing_progress() -> Iterator[None]:
    """Show the current step on a terminal while the block runs, and print its warnings afterwards."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    listener = _Listener()
    LOG.setLevel(logging.INFO)
    LOG.addHandler(listener)
    try:
        with _progress_line(listener):
            yield
    finally:
        LOG.removeHandler(listener)
        LOG.setLevel(logging.NOTSET)
        for message in listener.warnings:
            complain(message)


@contextmanager
def _progress_line(listener: _Listener) -> Iterator[None]:
    """Draw the listener's step and the seconds elapsed on one line, and erase it at the end."""
    from tqdm import tqdm

    size = shutil.get_terminal_size()  # tqdm alone draws nothing on a terminal that reports no size
    line = tqdm(
        bar_format="{desc}… {elapsed_s:.0f} s",
        delay=PATIENCE,
        leave=False,
        miniters=0,
        ncols=size.columns - 1,
        nrows=size.lines,
    )
    done = threading.Event()

    def tick() -> None:
        # One step can take minutes, and the seconds must keep running.
        while not done.wait(_TICK):
            line.set_description_str(listener.step, refresh=False)
            line.update(0)

    clock = threading.Thread(target=tick)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
        line.close()


def set_up_process() -> None:
    """Make stop signals act as Ctrl-C, which removes unfinished files, and spare the process idle work."""
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        stop = getattr(signal, name, None)
        if stop and signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, signal.default_int_handler)
    # Imports and page layout make millions of objects and hardly any garbage. benchmarks/tricks.py measures
    # what it saves to collect seldom, and not at exit.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    os.environ.setdefault("PYDANTIC_DISABLE_PLUGINS", "__all__")  # or it searches every installed package
    # No product of matrices here is large, and idle threads would spin on the core that draws the figures.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def keep_pandas_unloaded() -> None:
    """In a process that has loaded no arrays yet, let Arrow find no pandas. Other code may still import it.

    Arrow looks for it once, on making its first array, and importing it takes a tenth of a small report.
    """
    if "numpy" in sys.modules:
        return
    import numpy  # noqa: F401  (before Arrow, as informe/reading/__init__.py explains)
    import pyarrow

    sys.meta_path.insert(0, finder := _WithoutPandas())
    try:
        pyarrow.array([])
    finally:
        sys.meta_path.remove(finder)


class _WithoutPandas:
    """A finder of modules that makes the import of pandas fail."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)
