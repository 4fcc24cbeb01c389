"""Outline how well each model tells the classes apart, and whether one does it better than another."""

from informe.metrics.bounds import RARE_POSITIVES, SIGNIFICANT
from informe.records import Record
from informe.report.outline.lineup import MOST_FEATURED, Lineup, Models, leaders, names
from informe.report.outline.matrices import clearly_least_distinct
from informe.results import Results
from informe.results.models import ClassResult, Comparison, ModelResult, Ranking
from informe.wording.grammar import RANKING_MEASURES
from informe.wording.templating import vocabulary_for

MOST_PAIRED = 6  # models; with more, only the lead's pairs are listed
MOST_NAMED_CLASSES = 7  # in a figure

Rivals = tuple[tuple[str, tuple[str, ...]], ...]  # each model, with those that it beats, encloses or equals


class CurveRelations(Record):
    """How the ROC curves lie against each other."""

    enclosing: Rivals
    coinciding: Rivals
    crossing: tuple[Comparison, ...]
    all_cross: bool


class RocSection(Record):
    """The measures of discrimination, and which models lie on the ROC convex hull."""

    main_measures: tuple[str, ...]
    other_measures: tuple[str, ...]
    highest: ModelResult | None  # of those with a curve
    as_high: Models  # that one, and those that tie with it
    banded: ModelResult | None
    has_labels: bool
    has_inverses: bool
    curves: CurveRelations | None
    on_hull: tuple[str, ...]
    off_hull: tuple[str, ...]
    barely_on_hull: tuple[str, ...]  # by no more than one case
    optimal_if_inverted: tuple[str, ...]
    unproven: Models  # on the hull, although they do not clearly beat chance

    @property
    def has_details(self) -> bool:
        """Whether the annex has anything to add. With no curve, the body already shows the hull."""
        return bool(self.highest or self.curves or self.other_measures)


class ClassAucRange(Record):
    """The range of one model's one-against-the-rest AUCs."""

    model: ModelResult
    least_auc: float
    most_auc: float
    worst: ClassResult | None  # only if the data leave no doubt
    named_curves: int | None  # how many are labelled, if not all


class ClassCurvesSection(Record):
    """The ROC curves by class of the models that give class probabilities."""

    models: Models
    figures: tuple[ClassAucRange, ...]


class RankingSection(Record):
    """How many positives one model finds among its highest scores."""

    model: ModelResult
    figures: Ranking
    positives_are_rare: bool
    compared: Models


class ComparisonSection(Record):
    """The paired tests between models, and their clear winners."""

    winners: Rivals  # and those that each clearly beats
    all_are_clear: bool
    pairs: tuple[Comparison, ...]
    only_those_of: str | None


class Contest(Record):
    """Which model does best, where no costs say which to use."""

    best: tuple[str, ...]  # the one that comes first, and those that it does not clearly beat
    behind: tuple[str, ...]
    listed: Models
    unlisted: int
    has_thresholds: bool


def roc(results: Results, models: Lineup) -> RocSection | None:
    """Outline the ROC section, or return None unless there are two classes with outcomes."""
    if results.data.lacks_outcomes or not results.data.is_binary:
        return None
    as_high = leaders(models.scored, lambda model: model.auc.value or 0)
    highest = next(iter(as_high), None)
    # The hull is about errors alone, so bands that count the cost of use say nothing of it.
    bands = () if results.settings.cost_use else results.by_cost_ratio
    firm = {band.model for band in bands if not band.is_thin}
    barely = {band.model for band in bands} - firm
    main = ("auc", *vocabulary_for(results.settings).leads)
    return RocSection(
        main_measures=tuple(key for key in RANKING_MEASURES if key in main),
        other_measures=tuple(key for key in RANKING_MEASURES if key not in main),
        highest=highest,
        as_high=as_high,
        banded=models.lead if models.lead.ranking else highest,
        has_labels=len(models.scored) < len(results.models),
        has_inverses=any(model.inverse for model in results.models),
        curves=_curve_relations(results) if results.comparisons else None,
        on_hull=names(
            model for model in results.models if model.possibly_optimal and model.name not in barely
        ),
        barely_on_hull=names(model for model in results.models if model.name in barely),
        off_hull=names(model for model in results.models if not model.possibly_optimal),
        optimal_if_inverted=tuple(band.model or "" for band in bands if band.inverted)
        if bands
        else names(model for model in results.models if model.possibly_optimal and model.inverse),
        unproven=unproven_winners(results),
    )


def unproven_winners(results: Results) -> Models:
    """Return the models that are cheapest at some costs on these data, but do not clearly beat chance."""
    winners = {band.model for band in results.by_cost_ratio if not band.is_thin}
    return tuple(model for model in results.models if model.name in winners and not model.is_informative)


def _curve_relations(results: Results) -> CurveRelations:
    pairs = results.comparisons
    crossing = tuple(pair for pair in pairs if pair.curves == "cross")
    return CurveRelations(
        enclosing=_rivals(results, [(pair.dominant, pair) for pair in pairs]),
        coinciding=_rivals(results, [(pair.a, pair) for pair in pairs if pair.curves == "coincide"]),
        crossing=crossing,
        all_cross=len(crossing) == len(pairs),
    )


def class_curves(results: Results) -> ClassCurvesSection | None:
    """Outline the curves by class, or return None if no model gives class probabilities."""
    probable = tuple(model for model in results.models if model.matrix and model.auc.value is not None)
    figures = tuple(
        ClassAucRange(
            model,
            min(each.auc.value or 0 for each in model.classes),
            max(each.auc.value or 0 for each in model.classes),
            clearly_least_distinct(results, model),
            MOST_NAMED_CLASSES if len(model.classes) > MOST_NAMED_CLASSES else None,
        )
        for model in probable[:MOST_FEATURED]
    )
    return ClassCurvesSection(probable, figures) if probable else None


def ranking(models: Lineup) -> RankingSection | None:
    """Outline the ranking of the lead model or, if it has no scores, of the first that has."""
    for model in (models.lead, *models.scored):
        if model.ranking:
            is_rare = model.ranking.prevalence < RARE_POSITIVES
            return RankingSection(
                model, model.ranking, is_rare, models.featured_among(models.scored, also=model)
            )
    return None


def comparisons(results: Results, models: Lineup) -> ComparisonSection | None:
    """Outline the paired comparisons, or return None if there are none."""
    pairs, lead = results.comparisons, models.lead.name
    if not pairs:
        return None
    judged = [(_clear_winner(pair), pair) for pair in pairs]
    lists_all = len(results.models) <= MOST_PAIRED
    own = [pair for pair in pairs if pair.a == lead] + [pair for pair in pairs if pair.b == lead]
    return ComparisonSection(
        winners=_rivals(results, judged),
        all_are_clear=all(winner is not None for winner, _ in judged),
        pairs=pairs if lists_all else tuple(own),
        only_those_of=None if lists_all else lead,
    )


def contest(results: Results, models: Lineup) -> Contest:
    """Rank the models by AUC, or by accuracy with many classes, and find those clearly behind the first."""

    def merit(model: ModelResult) -> float:
        return (model.auc if results.data.is_binary else model.indicators["accuracy"]).value or 0

    ranked = sorted(results.models, key=merit, reverse=True)
    winners = _rivals(results, [(_clear_winner(pair), pair) for pair in results.comparisons])
    behind = dict(winners).get(ranked[0].name, ())
    listed = ranked[:MOST_FEATURED]
    if models.judged not in listed:
        listed[-1] = models.judged
    return Contest(
        best=tuple(name for name in names(ranked) if name not in behind),
        behind=behind,
        listed=tuple(listed),
        unlisted=len(ranked) - len(listed),
        has_thresholds=any(model.threshold_source for model in listed),
    )


def _clear_winner(pair: Comparison) -> str | None:
    """Name the significantly better model of a pair: by AUC with two classes, and by hits with more."""
    if pair.auc_difference is None:
        p, lead_of_a = pair.mcnemar_p_holm, float(pair.only_a_right - pair.only_b_right)
    else:
        p = 1.0 if pair.delong_p_holm is None else pair.delong_p_holm
        lead_of_a = pair.auc_difference.value or 0
    if p >= SIGNIFICANT:
        return None
    return pair.a if lead_of_a > 0 else pair.b


def _rivals(results: Results, pairs: list[tuple[str | None, Comparison]]) -> Rivals:
    """Group pairs by their subject, which is one of their two models. A pair with none is skipped."""
    others: dict[str, list[str]] = {name: [] for name in names(results.models)}
    for subject, pair in pairs:
        if subject is not None:
            others[subject].append(pair.b if subject == pair.a else pair.a)
    return tuple((name, tuple(rivals)) for name, rivals in others.items() if rivals)
