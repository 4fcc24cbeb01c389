"""A page with no server: Flask's test client, and jobs that run in the test's own process."""

import pickle

import pytest

from informe.web.app import create_app
from informe.web.guard import Access
from informe.web.jobs import Job
from informe.web.works import Workspace


class InlineWorkers:
    """Runs each call at once. What it takes and gives is pickled, as it would be for a worker."""

    def start(self, function, *arguments):
        job = Job()
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        try:
            job.outcome.set_result(pickle.loads(pickle.dumps(function(*arguments))))
        except Exception as error:
            job.outcome.set_exception(pickle.loads(pickle.dumps(error)))
        return job


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "private").mkdir()
    return Workspace(tmp_path / "private", InlineWorkers())


@pytest.fixture
def access():
    return Access(8765)


@pytest.fixture
def client(workspace, access):
    """Its paths start with the key, as the page's links do: `client.get(f"/{access.key}/")`."""
    app = create_app(workspace, access)
    app.testing = True
    client = app.test_client()
    opened = client.open
    client.open = lambda *args, **options: opened(*args, **_on_own_host(args, options, access))
    return client


def _on_own_host(args, options, access):
    is_a_path = args and isinstance(args[0], str) and args[0].startswith("/")
    return (
        {"base_url": f"http://127.0.0.1:{access.port}", **options, "buffered": True} if is_a_path else options
    )
