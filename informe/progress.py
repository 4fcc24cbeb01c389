"""One line on a terminal that says what long work is doing, and is gone when it ends."""

import logging
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

PATIENCE = 2.0  # seconds of silence
_log = logging.getLogger("informe.progress")


def announce(step: str) -> None:
    _log.info(step)


def warn(message: str) -> None:
    """To standard error or the caller's own logging. On a terminal, it waits until the line is gone."""
    _log.warning(message)


class _Line(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.step = "Preparando"
        self.warnings: list[str] = []

    def emit(self, record: logging.LogRecord) -> None:
        if record.levelno < logging.WARNING:
            self.step = record.getMessage()
        else:
            self.warnings.append(record.getMessage())

    def show_until(self, done: threading.Event) -> None:
        start, text = time.monotonic(), ""
        while not done.wait(0.25 if text else PATIENCE):
            text = f"{self.step}… {time.monotonic() - start:.0f} s".ljust(len(text))
            print(f"\r{text}", end="", file=sys.stderr, flush=True)
        if text:
            print(f"\r{' ' * len(text)}\r", end="", file=sys.stderr, flush=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    if not sys.stderr.isatty():
        yield
        return
    line, done = _Line(), threading.Event()
    clock = threading.Thread(target=line.show_until, args=(done,))
    _log.setLevel(logging.INFO)
    _log.addHandler(line)
    clock.start()
    try:
        yield
    finally:
        done.set()
        clock.join()
        _log.removeHandler(line)
        _log.setLevel(logging.NOTSET)
        for message in line.warnings:
            print(message, file=sys.stderr)
