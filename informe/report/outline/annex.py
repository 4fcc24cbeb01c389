"""What only the annex has: the models that the body leaves out, other thresholds, the decision curve."""

import unicodedata
from dataclasses import dataclass

from informe.report.outline.lineup import MOST_FEATURED, MOST_PANELS, Lineup, Models, batches
from informe.report.outline.matrices import Matrices, matrices_of
from informe.results import Results
from informe.results.recommendation import Sweep
from informe.wording.terms import Entry, entries


@dataclass(frozen=True)
class Others:
    matrices: Matrices
    tables: tuple[Models, ...]
    cost_panels: tuple[Models, ...]
    calibration_panels: tuple[Models, ...]
    scored: Models


@dataclass(frozen=True)
class DecisionCurve:
    sweep: Sweep
    prevalence: float
    threshold: float  # an example, and the highest net benefit there
    benefit: float  # for each 100 cases


def other_models(results: Results, models: Lineup) -> Others | None:
    others = models.others
    if not others or results.data.lacks_outcomes:
        return None
    scored = tuple(model for model in others if model.histogram)
    return Others(
        matrices=matrices_of(results, others),
        tables=batches(others, MOST_FEATURED),
        cost_panels=batches(scored, MOST_PANELS) if results.recommendation else (),
        calibration_panels=batches([model for model in others if model.calibration], MOST_PANELS),
        scored=scored,
    )


def thresholds(models: Lineup) -> Models:
    return models.featured_among(models.scored, also=next(iter(models.scored), None))


def decision_curve(results: Results) -> DecisionCurve | None:
    if (sweep := results.decision_curve) is None:
        return None
    middle = len(sweep.along) // 2
    return DecisionCurve(
        sweep=sweep,
        prevalence=results.settings.prevalence or results.data.prevalence,
        threshold=sweep.along[middle],
        benefit=100 * max(benefits[middle] for benefits in sweep.by_model.values()),
    )


# MERGED: The glossary: every term, as it is defined for this kind of problem.
# MERGED:
# MERGED: Which of them the report uses is known only once it is worded: `report/prose.py` drops the others.


@dataclass(frozen=True)
class Glossary:
    entries: tuple[Entry, ...]


def glossary(results: Results) -> Glossary:
    return Glossary(tuple(sorted(entries(results.data.is_binary), key=_alphabetically)))


def _alphabetically(entry: Entry) -> bytes:
    return unicodedata.normalize("NFD", entry.name.lower()).encode("ascii", "ignore")
