"""The models of a report, once no label of theirs or of the truth is in doubt."""

from collections.abc import Collection, Sequence

from informe.errors import InputError
from informe.reading.dataset import Dataset
from informe.reading.roles.guesses import TruthColumn, find_candidates
from informe.reading.roles.lineup import choose_models
from informe.reading.roles.models import ModelColumn
from informe.reading.roles.strays import LabelReview
from informe.settings.validation import Settings


def reviewed_models(
    dataset: Dataset, settings: Settings, truth: TruthColumn, taken: Collection[str], known: Sequence[str]
) -> list[ModelColumn]:
    """Choose the models, and ask about any label in doubt. `known` are the classes of an earlier report."""
    try:
        models = choose_models(dataset, settings, truth, taken)
    except InputError as refusal:
        # A stray value may be the cause, since it counts as one more class. Its question then comes first.
        if len(truth.labels.keys) > 2:
            try:
                candidates = find_candidates(dataset, truth, taken).models
            except InputError:
                raise refusal from None
            LabelReview(dataset, settings, truth, candidates, known).ask_about_truth()
        raise
    review = LabelReview(dataset, settings, truth, models, known)
    review.ask_about_truth()
    review.ask_about_answers()
    return models
