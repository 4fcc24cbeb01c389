import pytest

from informe.signoff import recomputation, verification


@pytest.fixture
def later_release(monkeypatch):
    """Verification runs as release 99.0.0."""
    later = recomputation.versions() | {"informe": "99.0.0"}
    for module in (recomputation, verification):
        monkeypatch.setattr(module, "versions", lambda: later)
