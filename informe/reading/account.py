"""The account of what was read: how many cases, of which classes, and what was left out."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, Cases, MulticlassCases
from informe.errors import InputError
from informe.messages import quoted
from informe.metrics.roc import tied_share
from informe.reading.dataset import Dataset
from informe.reading.fingerprint import fingerprint
from informe.reading.roles.columns import Columns
from informe.reading.roles.sampling import identifiers, repeated_across
from informe.reading.roles.truth import positive_class
from informe.results.data import Data, Gap, Rounded, period_of
from informe.settings.validation import Settings

# MERGED: Which rows make the sample: those with an outcome and an answer from every model.


@dataclass(frozen=True, eq=False)
class Sample:
    """The flags have an entry for each row of the dataset. A row that counts for no case is never kept."""

    columns: Columns  # of the kept rows
    kept: Flags
    scored: Flags  # the kept rows, and those that lack only an outcome
    dropped: Flags
    gaps: Mapping[str, Flags]  # the rows that each column made drop
    class_sizes: Mapping[str, int]
    lacks_outcomes: bool = False  # too few to judge by, so every scored row is kept


def sample_of(whole: Columns, asked_positive: str | None, title: str, is_audit: bool) -> Sample:
    """Only an audit goes on without outcomes, since it can still say how the scores have moved."""
    no_outcome = whole.truth.codes < 0
    model_gaps = {model.name: model.missing for model in whole.models}
    gaps = {whole.truth_name: no_outcome} | model_gaps
    for name, missing in (model_gaps if is_audit else gaps).items():
        if missing.all():
            raise _empty_column(name, title)

    unscored, scored = whole.unscored, whole.scored
    complete = scored & ~no_outcome
    columns = whole.keeping(complete)

    if is_audit and not columns.can_be_judged:
        if not scored.any():
            raise _empty_column(whole.models[0].name, title)
        return Sample(
            whole.keeping(scored),
            kept=scored,
            scored=scored,
            dropped=unscored,
            gaps=model_gaps,
            class_sizes=columns.sizes,
            lacks_outcomes=True,
        )

    columns = _with_classes_left(columns, whole.positive if is_audit else asked_positive)
    return Sample(
        columns,
        kept=complete,
        scored=scored,
        dropped=unscored | no_outcome,
        gaps=gaps,
        class_sizes=columns.sizes,
    )


def _with_classes_left(columns: Columns, asked_positive: str | None) -> Columns:
    """A class may have gone with the rows dropped, so the positive one is settled again."""
    columns = columns.without_absent_classes()
    return replace(columns, positive=positive_class(columns.truth, columns.truth_name, asked_positive))


def _empty_column(name: str, title: str) -> InputError:
    return InputError(f"La columna {quoted(name)} de {title} está vacía.")


def account(
    dataset: Dataset, whole: Columns, sample: Sample, cases: Cases, scored: Cases, settings: Settings
) -> Data:
    positive, spellings, sizes = sample.columns.positive, sample.columns.truth.spellings, sample.class_sizes
    gaps = [Gap(column=name, rows=dataset.rows_in(rows)) for name, rows in sample.gaps.items() if rows.any()]
    data = Data(
        n=_cases_in(sample.kept, whole.counts),
        positives=sizes[positive] if positive is not None and any(sizes.values()) else None,
        positive=None if positive is None else spellings[positive],
        classes=tuple(spellings.values()),
        class_sizes=tuple(sizes.values()),
        rows=dataset.rows_in(),
        filtered_out=dataset.filtered_out,
        filter_gaps=dataset.filter_gaps,
        dropped=dataset.rows_in(sample.dropped),
        dropped_cases=_cases_in(sample.dropped, whole.counts),
        gaps=tuple(gaps),
        files=dataset.files,
        join=dataset.join,
        repeated_ids=_repeated_ids(dataset, settings.id, sample),
        period=_period(whole, sample),
        date_order=whole.date_order,
        undated=dataset.rows_in(sample.kept & (whole.periods.codes < 0)) if whole.periods else 0,
        fingerprint=fingerprint(cases) if scored is cases else fingerprint(cases, scored),
        lacks_outcomes=sample.lacks_outcomes,
        rounded=_rounded(dataset, cases, sample.lacks_outcomes),
        shape=dataset.shape,
        truth_column=whole.truth_name,
        count_column=dataset.name(settings.count) if settings.count else None,
        unused_columns=unused_columns(dataset, whole, settings),
        levels={model.name: model.levels for model in whole.models if model.levels},
        is_ordered=isinstance(cases, MulticlassCases) and cases.is_ordered,
    )
    return data.model_copy(update=_design(cases, sample.lacks_outcomes) | _weights(whole, sample))


def _period(whole: Columns, sample: Sample) -> str | None:
    if whole.periods is None:
        return None
    codes = whole.periods.codes[sample.scored]
    return period_of([whole.periods.names[code] for code in np.flatnonzero(np.bincount(codes[codes >= 0]))])


def _design(cases: Cases, lacks_outcomes: bool) -> dict[str, object]:
    if not cases.sampling.has_design:
        return {}
    return {
        "subjects": None if cases.subjects is None else int(np.count_nonzero(np.bincount(cases.subjects))),
        "effective_size": _tidy(cases.sampling.effective_size()),
        "effective_sizes": () if lacks_outcomes else tuple(_tidy(s) for s in cases.effective_sizes if s),
    }


def _tidy(size: float) -> float:
    """Thirty equal weights are worth 30 cases, and never 29.999…, which would be a doubt."""
    return float(f"{size:.12g}")


def _weights(whole: Columns, sample: Sample) -> dict[str, object]:
    if whole.weights is None or (masses := whole.masses) is None:
        return {}

    def total(rows: Flags) -> float:
        return float(np.sort(masses[rows]).sum())  # sorted, so that the rows' order cannot move a digit

    classes = [sample.kept & whole.truth.among({key}) for key in sample.columns.truth.keys]
    return {
        "weighted_sizes": tuple(map(total, classes)),
        "weightless": int(np.count_nonzero((whole.weights == 0) & ~sample.dropped)),
        "share_of_weight_dropped": total(sample.dropped) / (total(sample.dropped) + total(sample.kept)),
    }


def _cases_in(rows: Flags, counts: Ints | None) -> int:
    return int(np.count_nonzero(rows) if counts is None else counts[rows].sum())


def _repeated_ids(dataset: Dataset, column: str | None, sample: Sample) -> int:
    if not column:
        return 0
    return repeated_across(identifiers(dataset.tables, column).filter(sample.kept), sample.columns.subjects)


def _rounded(dataset: Dataset, cases: Cases, lacks_outcomes: bool) -> tuple[Rounded, ...]:
    if not (dataset.rounding and isinstance(cases, BinaryCases)):
        return ()
    found = []
    for model, tally in zip(cases.models, cases.tallies, strict=True):
        rounding = dataset.rounding.get(model.name)
        if rounding and model.kind != "label":
            auc_error = None if lacks_outcomes else tied_share(tally, rounding.merged) / 2
            found.append(Rounded(model=model.name, digits=rounding.digits, auc_error=auc_error))
    return tuple(found)


def unused_columns(dataset: Dataset, whole: Columns, settings: Settings) -> tuple[str, ...]:
    used = {whole.truth_name, *map(dataset.name, settings.columns())}
    for model in whole.models:
        used.update(model.columns)
    return tuple(name for name in dataset.header if name and name not in used)
