"""The questions that keep an engine from counting several models' rows for the same cases as one model.

Counts have neither ids nor an order. So the usual questions are asked of the first rows, and a column that is
named like a list of models is also checked over all the rows.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from informe.errors import InputError
from informe.maxima import MOST_MODELS
from informe.reading.dataset import Dataset
from informe.reading.engines.roles import SAMPLE_ROWS, read_first_rows
from informe.reading.engines.source import EngineTable
from informe.reading.rows import dataset_of
from informe.reading.shapes.repeated_cases import ask_about_model_column, question_repeated_cases
from informe.results.audit import Earlier
from informe.settings.validation import Settings

_FEW_ROWS = 10 * MOST_MODELS


def question_first_rows(source: EngineTable, settings: Settings, earlier: Earlier | None) -> None:
    """Ask whether the first rows of the table, or of each of a few files, are the same cases again."""
    files = source.files() if source.files and 1 < len(source.blank.parts) <= MOST_MODELS else [source]
    tables = [read_first_rows(file, SAMPLE_ROWS // len(files)) for file in files]
    try:
        sample = dataset_of(tables, settings).read_with(settings)
    except InputError:
        return  # the filter may keep none of these rows; any real fault shows in the counts
    with _without_pairing():
        question_repeated_cases(sample, settings, earlier)


def has_few_labels(source: EngineTable, name: str) -> bool:
    """Tell whether a column's first cells could be the names of models, and not one model's predictions."""
    if len(source.blank.matches(name)) != 1:
        return False
    return 0 < len(read_first_rows(source, _FEW_ROWS).cells(name).drop_null().unique()) <= MOST_MODELS


def question_equal_parts(counted: Dataset, column: str, truth_name: str, settings: Settings) -> None:
    """Ask whether a column names the models, if it splits many rows into parts with the very same classes."""
    models, truth = counted.labels(column), counted.labels(truth_name)
    if not (models and truth) or min(len(models.keys), len(truth.keys)) < 2:
        return
    if set(models.in_terms_of(truth).keys) <= set(truth.keys):
        return  # they are predicted classes
    parts = (models.among({key}) for key in models.keys)
    sizes = [truth.keeping(rows).sizes(counted.keeping(rows).repeats) for rows in parts]
    if counted.rows_in() > SAMPLE_ROWS and all(other == sizes[0] for other in sizes):
        ask_about_model_column(counted, column, list(models.spellings.values()), settings)


@contextmanager
def _without_pairing() -> Iterator[None]:
    """Take the choices that pair rows out of a question, since no engine can follow them."""
    try:
        yield
    except InputError as error:
        choices = [
            each for each in error.choices if not {"model_column", "model_per_file"} & each.options.keys()
        ]
        raise InputError(error.code, choices, **error.facts) from None
