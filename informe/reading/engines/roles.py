"""Which columns an engine must count by, and what rounding must respect in them."""

from dataclasses import replace

import narwhals as nw

from informe.errors import InputError
from informe.metrics.thresholds import Direction
from informe.reading.dataset import Dataset
from informe.reading.engines.rounded_scores import ScoreColumn
from informe.reading.engines.source import EngineTable, alias
from informe.reading.roles.audit import with_earlier_classes, with_earlier_truth
from informe.reading.roles.guesses import TruthColumn
from informe.reading.roles.lineup import choose_models
from informe.reading.roles.models import SLOT, columns_like
from informe.reading.roles.sampling import read_counts
from informe.reading.roles.survey import refuse_table_of_counts, survey_columns
from informe.reading.roles.truth import obvious_positive, read_checked_truth
from informe.reading.rows import with_truth_column
from informe.reading.table import Table
from informe.results.audit import Earlier
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL

SAMPLE_ROWS = 10_000  # rows that show what a column holds, if the settings and its type do not


def read_first_rows(source: EngineTable, rows: int = SAMPLE_ROWS) -> Table:
    """Read the first rows of the table. Refuse if it has none."""
    if not len((table := source.cells(source.frame.head(rows))).rows):
        raise source.blank.no_cases()
    return replace(table, repeats=None)


def model_columns(
    source: EngineTable, settings: Settings, truth_name: str, earlier: Earlier | None
) -> list[str]:
    """List the models' columns: those that the settings name or, failing that, the first rows suggest.

    A doubtful guess is refused here, since the counts will lack the unused columns that show the doubt.
    """
    header, named = source.blank.header, (*settings.models, *settings.probabilities)
    columns = [c for name in named for c in (columns_like(header, name) if SLOT in name else [name])]
    if named and len({truth_name, *columns, *settings.columns()}) >= len(header):
        return columns
    sample = with_truth_column(_sample_with_two_classes(source, settings, truth_name), settings, earlier)
    known = earlier.classes if earlier else ()
    _, truth = read_checked_truth(sample, with_earlier_truth(sample, settings, earlier), known)
    survey = survey_columns(sample, settings, truth_name)
    if not settings.count:
        refuse_table_of_counts(survey, truth)
    if named:
        return columns
    if earlier:
        truth, positive = with_earlier_classes(truth, truth_name, settings.positive, earlier)
    elif settings.positive:
        positive = truth.key_of(settings.positive)
    elif len(truth.keys) <= 2:  # if it is not obvious, it is asked for once the rows are counted
        positive = obvious_positive(truth) or "".join(truth.keys[-1:])
    else:
        positive = None
    counts = read_counts(sample, settings)
    outcomes = TruthColumn(truth_name, truth, positive, counts, is_guessed=settings.truth is None)
    models = choose_models(sample, settings.model_copy(update={"confidence": None}), outcomes, survey.taken)
    return [column for model in models for column in model.columns]


def _sample_with_two_classes(source: EngineTable, settings: Settings, truth_name: str) -> Dataset:
    """Read the first rows and, if they are all of one class, the first of the other classes too."""
    tables = [read_first_rows(source)]
    seen = tables[0].cells(truth_name).drop_null().unique() if source.blank.matches(truth_name) else []
    if len(seen) == 1:
        differs = nw.col(source.column(truth_name)) != seen[0].as_py()  # the rows are sorted by class
        tables.append(replace(source.cells(source.frame.filter(differs).head(SAMPLE_ROWS)), repeats=None))
    return Dataset(tables, settings.decimal, settings=settings)


def score_column(
    source: EngineTable, column: str, settings: Settings, earlier: Earlier | None
) -> ScoreColumn:
    """Describe a column of scores, with its direction and the threshold in use, given or inherited."""

    def is_named(name: str) -> bool:
        return column in map(alias, source.blank.matches(name))

    given = [t for name, t in settings.threshold.items() if is_named(name)]
    given += [t for name, t in settings.threshold.items() if name == EVERY_MODEL]
    cuts = [t for t in given if not isinstance(t, str)]  # a label is refused once the rows are counted
    before = [model for model in (earlier.models if earlier else ()) if is_named(model.name)]
    if not given and any(model.rule for model in before):  # rounded scores keep only one cut exact
        raise InputError("earlier_rule_needs_memory", model=before[0].name)
    inherited = [model.threshold for model in before]
    direction = Direction(any(map(is_named, settings.lower_is_positive)))
    return ScoreColumn(column, direction, next(iter([*cuts, *inherited]), None))


def too_many_combinations(settings: Settings) -> InputError:
    """Return the error for counts that do not fit in memory, naming the options that add columns."""
    keywords = [keyword for keyword in settings.columns_by_keyword() if keyword != "truth"]
    return InputError("too_many_combinations", keywords=keywords)
