"""A model's numbers: reading them, and deciding whether they are probabilities or scores."""

import numpy as np

from informe.arrays import Floats
from informe.cases import Kind
from informe.maxima import LARGEST_SCORE
from informe.messages import Message
from informe.reading.dataset import Dataset, clip_probabilities, is_out_of_range
from informe.settings.validation import Settings


def read_scores(dataset: Dataset, name: str, kind: Kind | None, settings: Settings) -> tuple[Floats, Kind]:
    """Read a model's numbers, and return them with their kind. The user's `kind` overrides the guess."""
    values = dataset.probabilities(name) if kind == "probability" else dataset.numbers(name)
    too_large = (values > LARGEST_SCORE) | (values < -LARGEST_SCORE)
    dataset.refuse_any(name, too_large, Message("score_too_large"))
    if kind is not None:
        return values, kind
    if _are_probabilities(values):
        return clip_probabilities(values), "probability"
    _refuse_lost_decimals(dataset, name, values)
    return values, "score"


def _are_probabilities(values: Floats) -> bool:
    """Tell whether the values lie from 0 to 1, allowing a rounding error unless they are all tiny."""
    if not ((values < 0) | (values > 1)).any():
        return True
    return not is_out_of_range(values).any() and bool((values > 1e-3).any())


def _refuse_lost_decimals(dataset: Dataset, name: str, values: Floats) -> None:
    """Refuse huge whole numbers among small decimals: a foreign spreadsheet reads 0.731 as 731."""
    size = np.abs(values)
    whole = size == np.floor(size)
    fractions = size[~whole & ~np.isnan(size)]
    if len(fractions) and fractions.max() < 10 and len(np.unique(fractions[:1000])) >= 3:
        dataset.refuse_any(
            name,
            whole & (size > 50 * max(1.0, float(fractions.max()))),
            Message("lost_decimal_mark", column=name),
        )
