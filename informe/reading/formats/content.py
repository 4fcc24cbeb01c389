"""A file's bytes, and the check that they fit in memory before the system kills the process for lack of it.

Files are never memory-mapped, since a mapped file that shrinks kills the process. Nor is Arrow lent Python's
bytes: one of its threads may release them after the interpreter has ended, which aborts (Arrow issue 34314).
"""

import hashlib
import os
import re
from collections.abc import Iterator
from itertools import pairwise
from pathlib import Path
from typing import Any, Self

import psutil
import pyarrow as pa

from informe.errors import Choice, InputError
from informe.maxima import MOST_BYTES, MOST_ROWS
from informe.messages import Message
from informe.records import Record

# At the peak of a run, as benchmarks/speed.py measures it.
_BYTES_PER_ROW = 100
_BYTES_PER_CELL = 16
_COPIES_OF_A_FILE = 2.5
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")
_BLOCK = 2**20  # bytes
_BETWEEN_LINES = re.compile(rb"\n(?=[^\xef])")  # Arrow would drop a byte order mark that started a part


class Content(Record):
    """The bytes of a file, in a form that Arrow can read safely."""

    source: Any  # a Path, or a pyarrow.Buffer
    size: int

    @classmethod
    def of(cls, raw: bytes) -> Self:
        """Copy bytes into Arrow's own memory."""
        buffer = pa.allocate_buffer(len(raw))
        memoryview(buffer).cast("B")[:] = raw
        return cls(buffer, len(raw))

    def opened(self) -> Any:
        """Open the content as an Arrow file."""
        if isinstance(self.source, Path):
            return pa.OSFile(os.fsencode(self.source) if os.name == "posix" else str(self.source))
        return pa.BufferReader(self.source)

    def start(self, size: int) -> bytes:
        """Return the first `size` bytes."""
        with self.opened() as file:
            return bytes(file.read(min(size, self.size)))

    def whole(self) -> bytes:
        return self.start(self.size)

    def holds(self, text: bytes, since: int = 0) -> bool:
        """Tell whether `text` occurs at or after the byte `since`."""
        return any(text in block for block in self._blocks(since, overlap=len(text) - 1))

    def lines(self) -> int:
        """Count the lines, including a last one with no line break."""
        blocks = ((block.count(b"\n"), block.endswith(b"\n")) for block in self._blocks())
        counts, ends = zip(*blocks, strict=True)
        return int(sum(counts)) + (not ends[-1])

    def whole_lines(self, size: int) -> list[range]:
        """Cut the bytes into parts of about this size, between lines."""
        cuts = {0, self.size}
        with self.opened() as file:
            for near in range(size, self.size, size):
                if line_break := _BETWEEN_LINES.search(file.read_at(_BLOCK, near)):
                    cuts.add(near + line_break.end())
        return [range(start, stop) for start, stop in pairwise(sorted(cuts))]

    def sha256(self) -> str:
        digest = hashlib.sha256()
        for block in self._blocks():
            digest.update(block)
        return digest.hexdigest()

    def _blocks(self, since: int = 0, overlap: int = 0) -> Iterator[bytes]:
        with self.opened() as file:
            for start in range(since, self.size, _BLOCK):
                file.seek(start)
                yield file.read(_BLOCK + overlap)


def refuse_huge(size: int, name: str) -> None:
    """Refuse a file of this many bytes if it is over the limit or would not fit in memory."""
    if size > MOST_BYTES:
        raise too_large_error(Message("file_over_size_limit", name=name, gigabytes=MOST_BYTES >> 30))
    if _COPIES_OF_A_FILE * size > _memory():
        raise too_large_error(Message("file_exceeds_memory", name=name))


def refuse_too_many(rows: int, columns: int, title: Message) -> None:
    """Refuse a table of this shape if it is over the limit or would not fit in memory."""
    if rows > MOST_ROWS:
        raise too_large_error(Message("rows_over_limit", title=title, millions=MOST_ROWS // 10**6))
    if rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * columns) > _memory():
        raise too_large_error(Message("rows_exceed_memory", title=title))


def too_large_error(reason: Message) -> InputError:
    """Return the error for data that cannot be loaded, which offers to count them with DuckDB."""
    choice = Choice({"engine": "duckdb"}, Message("can_be_counted_on_disk"))
    return InputError("too_large_for_memory", [choice], reason=reason)


def release_memory() -> None:
    """Return to the system the memory that Arrow still holds for tables that are gone."""
    pa.default_memory_pool().release_unused()


def _memory() -> int:
    """Return the bytes of memory of the machine, or of its container if that has fewer."""
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return int(min(psutil.virtual_memory().total, int(limit) if limit.isdigit() else float("inf")))
