"""Turns the predictions of classifiers into a Spanish report, with a recommendation decided by costs.

The names here are the public API; the modules beneath are private.
"""

from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from informe.errors import InputError

if TYPE_CHECKING:
    from informe.deliverable import Report
    from informe.pipeline import evaluate, load
    from informe.signoff.verification import verify

__all__ = ["InputError", "Report", "evaluate", "load", "verify"]

# Started in the project's folder, Python imports this source and not the installed copy. The templates and
# the samples are then beside the package, and not inside it.
if ((_project := Path(__file__).parents[1]) / "templates" / "terms.toml").exists():
    __path__.append(str(_project))

_MODULE_OF = {
    "Report": "informe.deliverable",
    "evaluate": "informe.pipeline",
    "load": "informe.pipeline",
    "verify": "informe.signoff.verification",
}


def __getattr__(name: str) -> object:
    """Import a public name on first use, so that `informe --help` does not wait for numpy."""
    if name in _MODULE_OF:
        return getattr(import_module(_MODULE_OF[name]), name)
    raise AttributeError(f"module 'informe' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
