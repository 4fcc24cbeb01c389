"""What was read, and how it was understood."""

from informe.results.base import Frozen


class DataFile(Frozen):
    name: str
    sha256: str


class Gap(Frozen):
    """A column that is empty in some rows."""

    column: str
    rows: int


class Data(Frozen):
    n: int
    positives: int | None
    positive: str | None
    classes: tuple[str, ...]
    class_sizes: tuple[int, ...]
    rows: int
    dropped: int  # rows
    dropped_cases: int  # differs from `dropped` where rows stand for counts
    gaps: tuple[Gap, ...]
    files: tuple[DataFile, ...]
    truth_column: str
    count_column: str | None
    unused_columns: tuple[str, ...]

    @property
    def is_binary(self) -> bool:
        return self.positive is not None

    @property
    def smallest_class(self) -> int:
        return min(self.class_sizes if self.positives is None else (self.positives, self.n - self.positives))

    @property
    def share_dropped(self) -> float:
        """Of the rows or of the cases that they stand for, whichever is more."""
        return max(self.dropped / self.rows, self.dropped_cases / (self.n + self.dropped_cases))
