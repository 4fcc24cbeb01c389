import gc
import os

import pytest
from hypothesis import HealthCheck, settings
from kinds import KINDS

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


@pytest.hookimpl(tryfirst=True)  # before pytest-xdist reads the groups
def pytest_collection_modifyitems(config, items):
    """Send the tests of each kind of report to one process, which renders it once for them all."""
    if not config.getoption("--all"):
        config.hook.pytest_deselected(items=[item for item in items if item.get_closest_marker("peers")])
        items[:] = [item for item in items if not item.get_closest_marker("peers")]
    for item in items:
        kind = item.callspec.params.get("kind") if hasattr(item, "callspec") else None
        if isinstance(kind, str) and kind in KINDS and not item.get_closest_marker("xdist_group"):
            item.add_marker(pytest.mark.xdist_group(kind))
