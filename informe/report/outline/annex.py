"""Outline the sections of the annex alone: other models, other thresholds, decision curve and glossary."""

import unicodedata
from dataclasses import replace

from informe.records import Record
from informe.report.outline.lineup import MOST_FEATURED, MOST_PANELS, Lineup, Models, batches
from informe.report.outline.matrices import MatricesSection, matrices_of
from informe.results import Results
from informe.results.recommendation import Sweep
from informe.wording.grammar import sentence
from informe.wording.templating import vocabulary_for
from informe.wording.terms import Definition, entries


class OtherModelsSection(Record):
    """The models that do not fit in the body, in batches for each table and figure."""

    matrices: MatricesSection
    tables: tuple[Models, ...]
    cost_panels: tuple[Models, ...]
    calibration_panels: tuple[Models, ...]
    scored: Models


class DecisionCurveSection(Record):
    """The net benefit of each model by threshold."""

    sweep: Sweep
    prevalence: float
    threshold: float  # the one that the caption takes as an example
    benefit: float  # the highest net benefit at that threshold, per 100 cases

    @property
    def is_harmful(self) -> bool:
        """Whether every model does worse at that threshold than flagging nobody."""
        return self.benefit < 0


def other_models(results: Results, models: Lineup) -> OtherModelsSection | None:
    """Lay out the models that the body leaves out, or return None if there are none to judge."""
    others = models.others
    if not others or results.data.lacks_outcomes:
        return None
    scored = tuple(model for model in others if model.histogram)
    return OtherModelsSection(
        matrices=matrices_of(results, others),
        tables=batches(others, MOST_FEATURED),
        cost_panels=batches(scored, MOST_PANELS) if results.recommendation else (),
        calibration_panels=batches([model for model in others if model.calibration], MOST_PANELS),
        scored=scored,
    )


def thresholds(models: Lineup) -> Models:
    """Pick the models that get a table of thresholds: the first with scores, and the featured ones."""
    return models.featured_among(models.scored, also=next(iter(models.scored), None))


def decision_curve(results: Results) -> DecisionCurveSection | None:
    """Outline the decision curve, if there is one, with its middle threshold as the example."""
    if (sweep := results.decision_curve) is None:
        return None
    middle = len(sweep.along) // 2
    return DecisionCurveSection(
        sweep=sweep,
        prevalence=results.settings.prevalence or results.data.prevalence,
        threshold=sweep.along[middle],
        benefit=100 * max(benefits[middle] for benefits in sweep.by_model.values()),
    )


def glossary(results: Results) -> tuple[Definition, ...]:
    """List every term in alphabetical order, as it is defined for this kind of problem.

    A hit or an error goes by the name that the context gives it. The terms that the report does not use are
    dropped later, once the page has been worded.
    """
    words = vocabulary_for(results.settings)
    nouns = {"tp": words.tp, "fn": words.fn, "fp": words.fp, "tn": words.tn} if results.data.is_binary else {}
    named = (
        replace(entry, name=sentence(noun.one), own_names=(noun.one, noun.many))
        if (noun := nouns.get(entry.key))
        else entry
        for entry in entries(results.data.is_binary)
    )
    return tuple(sorted(named, key=_name_without_accents))


def _name_without_accents(entry: Definition) -> bytes:
    return unicodedata.normalize("NFD", entry.name.lower()).encode("ascii", "ignore")
