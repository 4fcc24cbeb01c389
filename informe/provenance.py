"""When a report was made, and with what."""

import datetime
import os
import platform
from importlib.metadata import version

from informe.errors import InputError, quoted
from informe.results import Provenance


def provenance() -> Provenance:
    versions = {name: version(name) for name in ("informe", "numpy", "pyarrow")}
    return Provenance(date=today(), versions=versions | {"python": platform.python_version()})


def today() -> datetime.date:
    """SOURCE_DATE_EPOCH fixes the date, as reproducible builds expect."""
    if not (epoch := os.environ.get("SOURCE_DATE_EPOCH")):
        return datetime.date.today()
    try:
        return datetime.datetime.fromtimestamp(int(epoch), datetime.UTC).date()
    except (ValueError, OverflowError, OSError):
        raise InputError(f"SOURCE_DATE_EPOCH debe ser un número de segundos, no {quoted(epoch)}.") from None
