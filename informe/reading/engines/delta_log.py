"""Which files of a Delta Lake table hold its current rows.

An update or a deletion writes new files and leaves the old ones in the folder. Only the table's log tells
them apart (Delta Transaction Log Protocol, "Action Reconciliation").
"""

import json
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import pyarrow as pa
import pyarrow.parquet

from informe.errors import InputError
from informe.messages import Message

_LOG = "_delta_log"
_COMMIT = re.compile(r"(\d{20})\.json")
_CHECKPOINT = re.compile(r"(\d{20})\.checkpoint(?:\.\d{10}\.(\d{10}))?\.parquet")
# The features that leave a listed file's rows as they are. The first two are checked where they are used.
_KNOWN_FEATURES = {"deletionVectors", "columnMapping", "timestampNtz", "vacuumProtocolCheck"}
# Other formats that keep old files, by a pattern that their folder matches.
_OTHER_LOGS = {"Hudi": ".hoodie", "Iceberg": "metadata/*.metadata.json"}

Action = dict[str, Any]


def current_files(given: Path, found: Sequence[Path]) -> list[Path]:
    """Drop, from the files found at a path, those that are no longer part of their Delta table.

    The path may be a table, a partition of one or a folder of several. A file that was given by name is
    refused instead.
    """
    root = Path(os.path.realpath(given))
    real = {file: root / file.relative_to(given) for file in found}
    stale: set[Path] = set()
    for folder in sorted({root, *(parent for file in real.values() for parent in file.parents)}):
        for kind, pattern in _OTHER_LOGS.items():
            if any(folder.glob(pattern)):
                raise InputError("engine_versioned_table", name=folder.name, format=kind)
        if os.path.isdir(folder / _LOG):  # noqa: PTH112
            live = _live_files(folder)
            if any(file.is_relative_to(root) and not file.is_file() for file in live):
                raise _unreadable(folder, Message("delta_is_incomplete"))
            stale |= {file for file in real.values() if file.is_relative_to(folder)} - live
    if root in stale:
        raise InputError("delta_file_is_stale", name=given.name)
    return [file for file in found if real[file] not in stale]


def _live_files(table: Path) -> set[Path]:
    """Replay the log, and return the latest version's files. Refuse if they do not settle its rows."""
    files: dict[tuple[str, str], Action] = {}
    latest: dict[str, Action] = {"protocol": {}, "metaData": {}}
    try:
        for action in _actions(table):
            if added := action.get("add"):
                files[_file_key(added)] = added
            if removed := action.get("remove"):
                files.pop(_file_key(removed), None)
            latest |= {kind: action[kind] for kind in latest if action.get(kind)}
        mapping = dict(latest["metaData"].get("configuration") or {}).get("delta.columnMapping.mode", "none")
    except (ValueError, KeyError, TypeError, AttributeError, OSError, pa.ArrowException):
        raise _unreadable(table, Message("delta_is_incomplete")) from None
    if any(deleted for _, deleted in files):
        raise _unreadable(table, Message("delta_marks_deleted_rows"))
    is_elsewhere = any(re.match(r"/|\w+:/", path) for path, _ in files)
    features = set(latest["protocol"].get("readerFeatures") or ())
    if is_elsewhere or mapping != "none" or features - _KNOWN_FEATURES:
        raise _unreadable(table, Message("delta_has_other_features"))
    return {table / path for path, _ in files}


def _file_key(action: Action) -> tuple[str, str]:
    """Identify a logical file: its path, and the vector that marks its deleted rows if it has one."""
    vector = action.get("deletionVector")
    return unquote(action["path"]), f"{vector['pathOrInlineDv']}@{vector.get('offset')}" if vector else ""


def _actions(table: Path) -> Iterator[Action]:
    """Yield the actions of the last whole checkpoint, and then those of each later commit in order."""
    commits: dict[int, Path] = {}
    checkpoints: dict[tuple[int, int], list[Path]] = {}  # by version and number of parts
    for file in (table / _LOG).iterdir():
        if commit := _COMMIT.fullmatch(file.name):
            commits[int(commit[1])] = file
        elif part := _CHECKPOINT.fullmatch(file.name):
            checkpoints.setdefault((int(part[1]), int(part[2] or 1)), []).append(file)
    start = max((key for key, parts in checkpoints.items() if len(parts) == key[1]), default=(-1, 0))
    later = sorted(version for version in commits if version > start[0])
    if not (commits or checkpoints) or later != list(range(start[0] + 1, start[0] + 1 + len(later))):
        raise _unreadable(table, Message("delta_is_incomplete"))
    for file in checkpoints.get(start, ()):
        yield from pyarrow.parquet.read_table(file, partitioning=None).to_pylist()
    for version in later:
        yield from map(json.loads, filter(bytes.strip, commits[version].read_bytes().splitlines()))


def _unreadable(table: Path, reason: Message) -> InputError:
    return InputError("delta_table_unreadable", name=table.name, reason=reason)
