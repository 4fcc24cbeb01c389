"""The truth and the models of a report, once no label of theirs is in doubt."""

from collections.abc import Collection, Sequence

from informe.errors import InputError
from informe.reading.dataset import Dataset
from informe.reading.roles.audit import with_earlier_classes
from informe.reading.roles.guesses import TruthColumn, find_candidates
from informe.reading.roles.lineup import choose_models
from informe.reading.roles.models import ModelColumn
from informe.reading.roles.orders import in_given_order
from informe.reading.roles.sampling import read_counts
from informe.reading.roles.strays import LabelReview
from informe.reading.roles.survey import survey_columns
from informe.reading.roles.truth import positive_class, read_checked_truth, with_expected_classes
from informe.results.audit import Earlier
from informe.settings.validation import Settings


def read_outcomes(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> TruthColumn:
    """Read the truth, with its classes in order, the positive one, and the cases in each row."""
    known = earlier.classes if earlier else ()
    name, labels = read_checked_truth(dataset, settings, known)
    counts, is_guessed = read_counts(dataset, settings), settings.truth is None
    try:
        if earlier:
            labels, positive = with_earlier_classes(labels, name, settings.positive, earlier)
        else:
            labels = with_expected_classes(labels, name, settings)
            positive = positive_class(labels, name, settings.positive)
        labels = in_given_order(labels, name, settings.order.get(name, ()))
    except InputError:
        ask_before_refusing(dataset, settings, TruthColumn(name, labels, None, counts, is_guessed), known)
        raise
    return TruthColumn(name, labels, positive, counts, is_guessed)


def vetted_models(
    dataset: Dataset, settings: Settings, truth: TruthColumn, taken: Collection[str], known: Sequence[str]
) -> list[ModelColumn]:
    """Choose the models, and ask about any label in doubt. `known` are the classes of an earlier report."""
    try:
        models = choose_models(dataset, settings, truth, taken)
    except InputError:
        ask_before_refusing(dataset, settings, truth, known)
        raise
    review = LabelReview(dataset, settings, truth, models, known)
    review.ask_about_truth()
    review.ask_about_answers()
    return models


def ask_before_refusing(
    dataset: Dataset, settings: Settings, truth: TruthColumn, known: Sequence[str]
) -> None:
    """Raise any open question about the truth, since a class too many or too few may be behind a refusal.

    The models are not known yet, so every column that could be one may vouch for a class.
    """
    if len(truth.labels.keys) <= 2 and not truth.labels.variants:
        return
    try:
        candidates = find_candidates(dataset, truth, survey_columns(dataset, settings, truth.name).taken)
    except InputError:
        return  # with no evidence either way, the first refusal stands
    LabelReview(dataset, settings, truth, candidates.models, known).ask_about_truth()
