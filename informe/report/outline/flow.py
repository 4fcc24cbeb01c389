"""Outline the flow of the rows, from those that were read to the cases that are judged."""

from collections.abc import Iterator

from informe.records import Record
from informe.results.data import Data, ExcludedRows

MOST_MODELS_NAMED = 4  # the gaps of any others share a line

# The stage that follows each of these causes. All the other causes lead to the last stage.
_STAGE_AFTER = {"filter": "filtered", "paired": "paired", "other_partition": "partition"}
_SET_ASIDE_BY_DATE = ("already_judged", "waiting")


class FlowLine(Record):
    """A count in the diagram. Its `key` names its words, in the `flow` table of terms.toml."""

    key: str
    count: int | None  # None if the results do not say
    model: str | None = None


class Flow(Record):
    """The stages that the rows go through. Each has the rows of the one before, less those excluded."""

    stages: tuple[FlowLine, ...]
    exclusions: tuple[tuple[FlowLine, ...], ...]  # between each stage and the next
    cases: FlowLine | None  # that the rows of the last stage stand for, if they have counts
    left_out: int | None  # the rows excluded in all, unless that is unknown or they are of unlike kinds

    @property
    def is_direct(self) -> bool:
        """Whether the last stage follows the first, with no exclusion."""
        return not any(self.exclusions)


def flow(data: Data, most_models: int | None = MOST_MODELS_NAMED) -> Flow:
    """Group the exclusions into steps, and add up each stage backwards from the judged rows."""
    steps: dict[str, list[FlowLine]] = {}
    stages = _STAGE_AFTER | dict.fromkeys(_SET_ASIDE_BY_DATE, "watched" if data.lacks_outcomes else "due")
    for exclusion in data.exclusions:
        steps.setdefault(stages.get(exclusion.cause, "last"), []).append(_line(exclusion, data))
    between = [_with_models_pooled(lines, most_models) for lines in list(steps.values()) or [[]]]

    judged = data.rows - sum(line.count or 0 for line in steps.get("last", ()))
    counts: list[int | None] = [judged]
    for lines in reversed(between):
        counts.insert(0, _total([counts[0], *(line.count for line in lines)]))

    outcome = "scored" if data.lacks_outcomes else "judged"
    cases = FlowLine(f"{outcome}_cases", data.n)
    first = "matrix" if data.shape.matrix_rows else "read"
    keys = [first, *list(steps)[:-1], "remaining" if data.count_column else cases.key]
    # Pairing loses no row, but a row before it is a prediction, and one after it is a case.
    left_out = _total([each.rows for each in data.exclusions if each.cause != "paired"])
    return Flow(
        stages=tuple(FlowLine(key, count) for key, count in zip(keys, counts, strict=True)),
        exclusions=tuple(between),
        cases=cases if data.count_column else None,
        left_out=None if left_out and "paired" in steps else left_out,
    )


def flow_table(data: Data) -> Iterator[tuple[FlowLine, bool]]:
    """Yield every line of the flow in order, with no model pooled, and whether it is a stage."""
    whole = flow(data, most_models=None)
    for stage, excluded in zip(whole.stages, (*whole.exclusions, ()), strict=True):
        yield stage, True
        yield from ((line, False) for line in excluded)
    if whole.cases:
        yield whole.cases, True


def _total(counts: list[int | None]) -> int | None:
    """Add up counts, or return None if any is unknown."""
    known = [count for count in counts if count is not None]
    return sum(known) if len(known) == len(counts) else None


def _line(exclusion: ExcludedRows, data: Data) -> FlowLine:
    """Name an exclusion. A model's own gaps are told from those that it shares with others."""
    key: str = exclusion.cause
    if key == "paired":
        key = "same_case"
    elif key == "waiting" and data.lacks_outcomes:  # the watched rows wait too
        key = "still_waiting"
    elif key == "no_prediction" and exclusion.model is None:
        key = "no_predictions"
    elif key == "no_prediction" and any(each.cause == key and not each.model for each in data.exclusions):
        key = "only_no_prediction"
    return FlowLine(key, exclusion.rows, exclusion.model)


def _with_models_pooled(lines: list[FlowLine], most: int | None) -> tuple[FlowLine, ...]:
    """Keep a line for the models with most gaps, and put the others in one, if there are too many."""
    named = sorted((line for line in lines if line.model), key=lambda line: -(line.count or 0))
    if most is None or len(named) <= most:
        return tuple(lines)
    pooled = named[most - 1 :]
    kept = [line for line in lines if line not in pooled]
    after = max(k for k, line in enumerate(kept) if line.model) + 1
    kept.insert(after, FlowLine("other_no_prediction", _total([line.count for line in pooled])))
    return tuple(kept)
