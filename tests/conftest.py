import gc
import os
import sys
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings
from kinds import page_of, report_of

# A test process holds dozens of reports, which every collection would walk through again.
gc.set_threshold(200_000)

# Seeded and quick: the same examples on every run, and no clock to fail on a busy machine.
settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=int(os.environ.get("EXAMPLES", "100")),
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


def pytest_addoption(parser):
    parser.addoption("--all", action="store_true", help="also run the tests marked `peers`")


def pytest_ignore_collect(collection_path, config):
    """Leave out Firefox's tests before they import its driver, which only `--all` installs."""
    return (collection_path.name == "test_firefox.py" and not config.getoption("--all")) or None


def group_of(item):
    """Name the tests that go to one process: those of a file, or all that share the reports of `kinds`."""
    if any(getattr(item.module, each.__name__, None) is each for each in (report_of, page_of)):
        return "kinds"
    return item.path.relative_to(Path(__file__).parent).with_suffix("").as_posix()


@pytest.hookimpl(tryfirst=True)  # before pytest-xdist reads the groups
def pytest_collection_modifyitems(config, items):
    """Group the tests, so that what they share is made once, and start with the long groups."""
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("peers")])
        items[:] = [item for item in items if not item.get_closest_marker("peers")]
    groups = {item: group_of(item) for item in items}
    slow_tests = Counter(group for item, group in groups.items() if item.get_closest_marker("slow"))
    items.sort(key=lambda item: -slow_tests[groups[item]])
    for item in items:
        item.add_marker(pytest.mark.xdist_group(groups[item]))


@pytest.fixture
def no_pango(monkeypatch):
    """Make the printer fail to load, as it does on a machine without Pango."""

    class NoPango:
        def find_spec(self, name, *_):
            if name == "informe.report.printer":
                raise OSError("cannot load library")

    monkeypatch.delitem(sys.modules, "informe.report.printer", raising=False)
    monkeypatch.setattr(sys, "meta_path", [NoPango(), *sys.meta_path])
