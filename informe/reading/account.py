"""The account of what was read: how many cases of each class, what was left out, and what looks odd."""

import datetime
from collections.abc import Iterator

import numpy as np

from informe.arrays import Flags, Ints
from informe.cases import BinaryCases, Cases, MulticlassCases, Scorer
from informe.metrics.bounds import TOO_MANY_DROPPED
from informe.metrics.roc import tied_share
from informe.metrics.sampling import Sampling
from informe.pooling import pool_neighbours, size_of
from informe.reading.collapse import find_collapse, find_one_class
from informe.reading.dataset import Dataset
from informe.reading.exclusions import count_exclusions
from informe.reading.feed import read_feed
from informe.reading.fingerprint import fingerprint_and_core
from informe.reading.roles.columns import Columns, RowSelection
from informe.reading.roles.costs import cost_columns
from informe.reading.roles.evidence import NameHint, name_suggests
from informe.reading.roles.guesses import TruthColumn, label_of_confidence
from informe.reading.roles.model_scores import decimal_marks, read_probabilities
from informe.reading.roles.models import Family, ModelColumn, predicted_labels
from informe.reading.roles.sampling import count_repeats_across, looks_repeated, read_identifiers
from informe.reading.values.dates import date_of
from informe.reading.values.labels import Labels, label_key
from informe.records import Record
from informe.results.data import Data, Gap, Merged, Rounded, last_day_of, period_of
from informe.settings.validation import Settings


def summarise_data(
    dataset: Dataset, whole: Columns, selection: RowSelection, cases: Cases, scored: Cases, settings: Settings
) -> Data:
    """Summarise what was read as the `data` of the results, with the fingerprint of the cases."""
    positive, spellings, sizes = (
        selection.columns.positive,
        selection.columns.truth.spellings,
        selection.class_sizes,
    )
    gaps = [
        Gap(column=name, rows=dataset.rows_in(rows)) for name, rows in selection.gaps.items() if rows.any()
    ]
    fingerprint, core = fingerprint_and_core(cases, scored)
    data = Data(
        n=_count_cases(selection.kept, whole.counts),
        positives=sizes[positive] if positive is not None and any(sizes.values()) else None,
        positive=None if positive is None else spellings[positive],
        classes=tuple(spellings.values()),
        class_sizes=tuple(sizes.values()),
        rows=dataset.rows_in(),
        filtered_out=dataset.filtered_out,
        filter_gaps=dataset.filter_gaps,
        dropped=dataset.rows_in(selection.dropped),
        dropped_cases=_count_cases(selection.dropped, whole.counts),
        dropped_by_class=_dropped_by_class(whole, selection),
        gaps=tuple(gaps),
        exclusions=count_exclusions(dataset, whole, selection),
        files=dataset.files,
        database=dataset.tables[0].database,
        join=dataset.join,
        repeated_ids=_count_repeated_ids(dataset, settings.id, selection),
        period=period_spanned(whole, selection.scored, settings.min_cell),
        last_day=last_day_in(whole, selection.scored, settings.min_cell),
        last_judged_day=None
        if selection.lacks_outcomes
        else last_day_in(whole, selection.kept, settings.min_cell),
        date_order=whole.date_order,
        undated=dataset.rows_in(selection.kept & (whole.periods.codes < 0)) if whole.periods else 0,
        fingerprint=fingerprint,
        core=core,
        lacks_outcomes=selection.lacks_outcomes,
        feed=read_feed(whole),
        collapse=None if selection.lacks_outcomes else find_collapse(cases, settings.min_cell),
        one_class=find_one_class(whole, selection.scored, positive, settings.min_cell)
        if selection.lacks_outcomes
        else None,
        rounded=_rounded_models(dataset, cases, selection.lacks_outcomes),
        shape=dataset.shape,
        merged=_merged_spellings(whole.truth, settings),
        blanked=_undeclared_blanks(whole.truth, settings),
        decimal_marks=decimal_marks(dataset, _columns_of_numbers(whole, settings)),
        truth_column=whole.truth_name,
        count_column=dataset.name(settings.count) if settings.count else None,
        features=tuple(feature.name for feature in whole.features),
        left_out=whole.left_out,
        unused_columns=_unused_columns(dataset, whole, settings),
        levels={model.name: model.levels for model in whole.models if model.levels},
        is_ordered=isinstance(cases, MulticlassCases) and cases.is_ordered,
    )
    return data.model_copy(
        update=_design_fields(cases, selection.lacks_outcomes)
        | _weight_fields(whole, selection, settings.min_cell)
    )


def _merged_spellings(truth: Labels, settings: Settings) -> tuple[Merged, ...]:
    """List the classes that are spelled in several ways, apart from the aliases that the user gave."""
    aliases = set(map(label_key, settings.aliases))
    merged = (
        Merged(name=truth.spellings[key], spellings=tuple(t for t in texts if label_key(t) not in aliases))
        for key, texts in truth.variants.items()
    )
    return tuple(each for each in merged if each.spellings)


def _undeclared_blanks(truth: Labels, settings: Settings) -> tuple[str, ...]:
    """List the values of the truth, such as NA, that were taken for empty cells with no option saying so."""
    declared = {label_key(text) for typed in settings.missing for text in (typed, typed.partition("=")[2])}
    return tuple(sorted({text for text in truth.blanked if label_key(text) not in declared}))


def _columns_of_numbers(whole: Columns, settings: Settings) -> list[str]:
    """List the columns whose numbers a rule may decide by: the scores and the costs."""
    scorers = [model for model in whole.models if model.kind != "label" and not model.levels]
    return [*(column for model in scorers for column in model.columns), *cost_columns(settings)]


def period_spanned(whole: Columns, rows: Flags, floor: int) -> str | None:
    """Return the span of these rows' periods, without a small one at either end that joins another."""
    if whole.periods is None:
        return None
    sampling = Sampling(len(rows), whole.counts, subjects=whole.subjects).take(rows)
    pooling = pool_neighbours(whole.periods.take(rows), sampling, floor)
    return period_of([pool.title for pool in pooling.pools])


def last_day_in(whole: Columns, rows: Flags, floor: int) -> datetime.date | None:
    """Return the latest date of these rows, unless their span leaves its period out for being small."""
    period = period_spanned(whole, rows, floor)
    if period is None or whole.days is None:
        return None
    day = date_of(int(whole.days[rows].max()))
    return day if day <= last_day_of(period) else None


def _design_fields(cases: Cases, lacks_outcomes: bool) -> dict[str, object]:
    """Return the fields of `Data` on subjects and effective sizes, if there are weights or subjects."""
    if not cases.sampling.has_design:
        return {}
    return {
        "subjects": None if cases.subjects is None else int(np.count_nonzero(np.bincount(cases.subjects))),
        "effective_size": _without_noise(cases.sampling.effective_size()),
        "effective_sizes": ()
        if lacks_outcomes
        else tuple(_without_noise(s) for s in cases.effective_sizes if s),
    }


def _without_noise(size: float) -> float:
    """Round off floating-point noise: thirty equal weights are 30 cases, and 29.999… would be a doubt."""
    return float(f"{size:.12g}")


def _weight_fields(whole: Columns, selection: RowSelection, floor: int) -> dict[str, object]:
    """Return the fields of `Data` on the weight of each class and of the rows left out.

    The share of fewer dropped cases than `floor` would give their weight, so only a doubt justifies it.
    """
    if whole.weights is None or (masses := whole.masses) is None:
        return {}

    def total(rows: Flags) -> float:
        return float(np.sort(masses[rows]).sum())  # sorted, so that the rows' order cannot move a digit

    classes = [selection.kept & whole.truth.among({key}) for key in selection.columns.truth.keys]
    lost = total(selection.dropped)
    share = lost and lost / (lost + total(selection.kept))
    dropped = Sampling(len(masses), whole.counts, subjects=whole.subjects).take(selection.dropped)
    is_withheld = 0 < size_of(dropped) < floor and share <= TOO_MANY_DROPPED
    return {
        "weighted_sizes": tuple(map(total, classes)),
        "weightless": int(np.count_nonzero((whole.weights == 0) & ~selection.dropped)),
        "share_of_weight_dropped": None if is_withheld else share,
    }


def _count_cases(rows: Flags, counts: Ints | None) -> int:
    return int(np.count_nonzero(rows) if counts is None else counts[rows].sum())


def _dropped_by_class(whole: Columns, selection: RowSelection) -> tuple[int, ...]:
    """Count the dropped cases of each class that is judged."""
    sizes = whole.keeping(selection.dropped).sizes
    return tuple(sizes[key] for key in selection.columns.truth.keys)


def _count_repeated_ids(dataset: Dataset, column: str | None, selection: RowSelection) -> int:
    if not column:
        return 0
    return count_repeats_across(
        read_identifiers(dataset.tables, column).filter(selection.kept), selection.columns.subjects
    )


def _rounded_models(dataset: Dataset, cases: Cases, lacks_outcomes: bool) -> tuple[Rounded, ...]:
    """List the models whose scores an engine rounded, each with the most that its AUC may be off."""
    if not (dataset.rounding and isinstance(cases, BinaryCases)):
        return ()
    rounded = []
    for model, tally in zip(cases.models, cases.tallies, strict=True):
        rounding = dataset.rounding.get(model.name)
        if rounding and model.kind != "label":
            auc_error = None if lacks_outcomes else tied_share(tally, rounding.merged) / 2
            rounded.append(Rounded(model=model.name, digits=rounding.digits, auc_error=auc_error))
    return tuple(rounded)


def _unused_columns(dataset: Dataset, whole: Columns, settings: Settings) -> tuple[str, ...]:
    """Return the columns that have no role."""
    used = {whole.truth_name, *map(dataset.name, settings.columns())}
    used.update(feature.name for feature in whole.features)
    for model in whole.models:
        used.update(model.columns)
    return tuple(name for name in dataset.header if name and name not in used)


class Oddity(Record):
    """Something doubtful about a column that is not enough to refuse it. It becomes a notice."""

    code: str
    model: str | None  # None if it is about the data
    names: tuple[str, ...]  # the labels or the columns concerned


def find_oddities(
    dataset: Dataset, whole: Columns, kept: Columns, cases: Cases, settings: Settings
) -> Iterator[Oddity]:
    """Yield what is odd about each model in the kept rows, and any unused ids that repeat in the whole."""
    truth = kept.truth
    # A measurement is never odd, however much its numbers look like probabilities.
    measured = {model.name for model in cases.models if isinstance(model, Scorer) and model.unit}
    for model in (model for model in kept.models if model.name not in measured):
        values = model.values
        if isinstance(values, Labels):
            if foreign := tuple(text for key, text in values.spellings.items() if key not in truth.spellings):
                yield Oddity("class_only_predicted", model.name, foreign)
        elif isinstance(values, Family):
            if truth.spellings.keys() <= values.columns.keys() and not values.adds_up:
                yield Oddity("probabilities_do_not_sum", model.name, model.columns)
        elif label := _label_column_of(dataset, model, truth, kept.truth_name):
            yield Oddity("looks_like_confidence", model.name, (label,))
    if settings.count:  # a counted row is not a case, so its id may repeat
        return
    ids = [name for name in _unused_columns(dataset, kept, settings) if looks_repeated(dataset, name)]
    if whole.subjects is not None:
        ids = [
            name
            for name in ids
            if count_repeats_across(read_identifiers(dataset.tables, name), whole.subjects)
        ]
    if ids:
        yield Oddity("looks_repeated", None, tuple(ids))


def _label_column_of(dataset: Dataset, model: ModelColumn, truth: Labels, truth_name: str) -> str | None:
    """Return the column of predicted labels in which this model seems to be the confidence, if any."""
    if model.kind != "probability" or len(model.columns) > 1 or not isinstance(model.values, np.ndarray):
        return None
    names = [name for name in dataset.header if name not in (truth_name, model.name) and dataset.has(name)]
    labels = {
        name: predicted
        for name in names
        if not name_suggests(name, NameHint.HIT) and (predicted := predicted_labels(dataset, name, truth))
    }
    whole = dataset.labels(truth_name)
    if not labels or whole is None:
        return None
    every_row = Labels(truth.spellings, whole.in_terms_of(truth).positions_in(truth.keys))
    confidence = read_probabilities(dataset, model.name)
    return label_of_confidence(confidence, labels, TruthColumn(truth_name, every_row, None))
