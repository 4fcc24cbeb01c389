"""Turns the predictions of classifiers into a Spanish report, with a recommendation decided by costs.

The four names here are the public API; the modules beneath are private.
"""

from typing import TYPE_CHECKING

from informe.errors import InputError

if TYPE_CHECKING:
    from informe.pipeline import evaluate, load
    from informe.report import Report

__all__ = ["InputError", "Report", "evaluate", "load"]


def __getattr__(name: str) -> object:
    # Imported on first use, so that `informe --help` does not wait for numpy.
    if name in __all__:
        from informe import pipeline

        return getattr(pipeline, name)
    raise AttributeError(f"module 'informe' has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
