import io
import sys
import threading

import pytest

from informe.cli.terminal import showing_progress
from informe.messages import Message
from informe.progress import announce, warn

STEP = Message("step_reading_report", number=1, total=2)
WARNING = Message("file_written", path="100 %")


class Terminal(io.StringIO):
    def __init__(self):
        super().__init__()
        self.written = threading.Condition()

    def isatty(self):
        return True

    def write(self, text):
        with self.written:
            self.written.notify_all()
            return super().write(text)

    def wait_for(self, text):
        with self.written:
            assert self.written.wait_for(lambda: text in self.getvalue(), timeout=60)

    def shown(self):
        """What is left in sight, once each carriage return has let later text cover the earlier."""
        line = ""
        for text in self.getvalue().split("\r"):
            line = text + line[len(text) :]
        return line.rstrip()


def test_short_work_shows_only_its_warnings(monkeypatch):
    monkeypatch.setattr("informe.cli.terminal.PATIENCE", 3600)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with showing_progress():
        announce(STEP)
        warn(WARNING)
    assert terminal.getvalue() == "Se ha escrito 100 %.\n"


@pytest.mark.parametrize("warning", ["", WARNING])
def test_long_work_shows_its_step_and_then_leaves_only_its_warnings(warning, monkeypatch):
    monkeypatch.setattr("informe.cli.terminal.PATIENCE", 0.01)
    monkeypatch.setattr(sys, "stderr", terminal := Terminal())
    with showing_progress():
        if warning:
            warn(warning)
        announce(STEP)
        terminal.wait_for("Leyendo el informe 1 de 2… ")
        assert "escrito" not in terminal.getvalue()
    assert terminal.shown() == str(warning)


def test_nothing_is_shown_off_a_terminal(monkeypatch, capsys):
    monkeypatch.setattr("informe.cli.terminal.PATIENCE", 0)
    with showing_progress():
        announce(STEP)
    assert capsys.readouterr().err == ""
