"""A file's bytes, left on disk or copied to Arrow's own memory.

They are never mapped, since a mapped file that shrinks kills the process. Nor is Arrow lent Python's bytes:
one of its threads may let go of them after the interpreter has ended, which aborts it (Arrow issue 34314).
"""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Self

import psutil
import pyarrow as pa

from informe.errors import InputError
from informe.maxima import MOST_BYTES, MOST_ROWS
from informe.messages import quoted

# MERGED: Whether data fit in memory, judged before they are read: the system would kill the process unasked.

# At the peak of a run, as benchmarks/speed.py measures it.
_BYTES_PER_ROW = 100
_BYTES_PER_CELL = 16
_COPIES_OF_A_FILE = 2.5
_CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")


def refuse_huge(size: int, name: str) -> None:
    if size > MOST_BYTES:
        raise too_large(f"{quoted(name)} ocupa más de {MOST_BYTES >> 30} GB, el máximo en memoria.")
    if _COPIES_OF_A_FILE * size > _memory():
        raise too_large(f"{quoted(name)} no cabe en la memoria de este equipo.")


def refuse_too_many(rows: int, columns: int, title: str) -> None:
    if rows > MOST_ROWS:
        raise too_large(
            f"Con {title} hay más de {MOST_ROWS // 10**6} millones de filas, el máximo en memoria."
        )
    if rows * (_BYTES_PER_ROW + _BYTES_PER_CELL * columns) > _memory():
        raise too_large(f"Las filas de {title} no caben en la memoria de este equipo.")


def too_large(cause: str) -> InputError:
    return InputError(f"{cause} Añada --motor duckdb, que cuenta los ficheros Parquet y CSV sin cargarlos.")


def _memory() -> int:
    limit = _CONTAINER_LIMIT.read_text().strip() if _CONTAINER_LIMIT.exists() else ""
    return int(min(psutil.virtual_memory().total, int(limit) if limit.isdigit() else float("inf")))


_BLOCK = 2**18  # bytes


@dataclass(frozen=True)
class Content:
    source: Any  # a Path, or a pyarrow.Buffer
    size: int

    @classmethod
    def of(cls, raw: bytes) -> Self:
        buffer = pa.allocate_buffer(len(raw))
        memoryview(buffer).cast("B")[:] = raw
        return cls(buffer, len(raw))

    def opened(self) -> Any:
        """As one of Arrow's own files."""
        if isinstance(self.source, Path):
            return pa.OSFile(os.fsencode(self.source) if os.name == "posix" else str(self.source))
        return pa.BufferReader(self.source)

    def start(self, size: int) -> bytes:
        with self.opened() as file:
            return bytes(file.read(min(size, self.size)))

    def whole(self) -> bytes:
        return self.start(self.size)

    def holds(self, text: bytes, since: int = 0) -> bool:
        return any(text in block for block in self._blocks(since, overlap=len(text) - 1))

    def lines(self) -> int:
        """With the last one, whether or not it ends."""
        blocks = ((block.count(b"\n"), block.endswith(b"\n")) for block in self._blocks())
        counts, ends = zip(*blocks, strict=True)
        return int(sum(counts)) + (not ends[-1])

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
