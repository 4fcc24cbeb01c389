"""What the command sets up for its whole process, and a library must not."""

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
from importlib.abc import MetaPathFinder
from typing import TextIO

from informe.errors import InputError
from informe.files.disk import cause_of
from informe.progress import LOG

# MERGED: Standard output and error, which may be closed, on a full disk or in an old encoding.

_PLAIN = str.maketrans({"−": "-", "–": "-", "≥": ">=", "≤": "<=", "′": "'", "«": '"', "»": '"', "€": "EUR"})


def tolerate_any_encoding() -> None:
    codecs.register_error("plainer", _plainer)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plainer")


def _plainer(error: UnicodeError) -> tuple[str, int]:
    """Windows-1252 has no minus sign, and «?10,65» would hide a loss."""
    assert isinstance(error, UnicodeEncodeError)
    letters = unicodedata.normalize("NFKD", error.object[error.start : error.end].translate(_PLAIN))
    bare = "".join(letter for letter in letters if not unicodedata.combining(letter))
    return bare.encode("ascii", "replace").decode(), error.end


def say(text: str) -> None:
    with writing():
        print(text)


def send(content: bytes) -> None:
    if sys.stdout is None:
        raise BrokenPipeError
    with writing():
        sys.stdout.buffer.write(content)


@contextmanager
def writing() -> Iterator[None]:
    """Whatever is written to standard output inside it has left by the end."""
    try:
        try:
            yield
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except OSError as error:
        _abandon(sys.stdout)
        if isinstance(error, BrokenPipeError):
            raise
        raise InputError(f"No se puede escribir en la salida estándar: {cause_of(error)}.") from None


def complain(text: str) -> None:
    """If that fails too, the exit status is all that is left."""
    try:
        if sys.stderr:
            print(text, file=sys.stderr, flush=True)
    except OSError:
        _abandon(sys.stderr)


def _abandon(stream: TextIO) -> None:
    """Or Python would try again as it leaves, and change the exit status."""
    with suppress(OSError):
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


# MERGED: One line on a terminal that says what long work is doing, and is gone when it ends.

PATIENCE = 2.0  # seconds of silence
_TICK = 0.25  # seconds


class _Listener(logging.Handler):
    """Keeps the latest step, and holds back the warnings, which the line would garble."""

    def __init__(self) -> None:
        super().__init__()
        self.step = "Preparando"
        self.warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            self.step = record.getMessage()
        else:
            self.warnings.append(record.getMessage())


@contextmanager
def showing_progress() -> Iterator[None]:
    if not (sys.stderr and sys.stderr.isatty()):
        yield
        return
    listener = _Listener()
    LOG.setLevel(logging.INFO)
    LOG.addHandler(listener)
    try:
        with _line(listener):
            yield
    finally:
        LOG.removeHandler(listener)
        LOG.setLevel(logging.NOTSET)
        for message in listener.warnings:
            complain(message)


@contextmanager
def _line(listener: _Listener) -> Iterator[None]:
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


def take_over() -> None:
    # A scheduler's stop signal, or a closed terminal, then removes unfinished files as Ctrl-C does.
    for name in ("SIGTERM", "SIGHUP", "SIGBREAK"):
        stop = getattr(signal, name, None)
        if stop and signal.getsignal(stop) != signal.SIG_IGN:  # as under nohup
            signal.signal(stop, signal.default_int_handler)
    # Imports and page layout make millions of objects, and hardly any garbage to look for.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    sys.meta_path.insert(0, _WithoutPandas())


class _WithoutPandas(MetaPathFinder):
    """No command needs it. Arrow imports it wherever it can, which takes a seventh of a short run."""

    def find_spec(self, name: str, path: object, target: object = None) -> None:
        if name == "pandas":
            raise ModuleNotFoundError(name, name=name)
