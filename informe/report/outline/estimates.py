"""What to expect of the cases that wait for an outcome, and how earlier estimates turned out."""

from informe.metrics.bounds import AUC_FALL_THAT_MATTERS, COST_CHANGE_THAT_MATTERS, RATE_CHANGE_THAT_MATTERS
from informe.metrics.intervals import TAIL, Estimate, p_of_zero
from informe.records import Record
from informe.report.outline.lineup import lineup
from informe.results import Results
from informe.results.estimates import CELLS, FIGURES, Hindrance
from informe.results.models import ModelResult


class Pair(Record):
    """An estimate and a measured figure: the one that it started from, or the one that then came."""

    figure: str
    estimate: Estimate
    measured: float | None

    @property
    def is_outside(self) -> bool:
        """Whether the measured figure lies outside the estimate's interval, by more than rounding."""
        if self.measured is None:
            return False
        slack = 1e-9 * abs(self.measured)
        return self.estimate.is_above(self.measured + slack) or self.estimate.is_below(self.measured - slack)

    @property
    def expects_worse(self) -> bool:
        """Whether the estimate is worse than the measured figure, clearly and by enough to matter."""
        return self.is_outside and _is_much_worse(self.figure, self.estimate.value or 0, self.measured or 0)

    @property
    def came_worse(self) -> bool:
        """Whether the measured figure is worse than the estimate, clearly and by enough to matter.

        Any of the figures may warn, so Bonferroni's correction keeps their chances from adding up.
        """
        measured, own = self.measured or 0, self.estimate
        if not self.is_outside or not _is_much_worse(self.figure, measured, own.value or 0):
            return False
        gap = Estimate(*((each or 0) - measured for each in (own.value, own.low, own.high)))
        return len(FIGURES) * p_of_zero(gap) < 2 * TAIL


def _is_much_worse(figure: str, value: float, other: float) -> bool:
    """Compare two values by the bounds of audits. Sensitivity and specificity go by their error rates."""
    if figure == "auc":
        return other - value >= AUC_FALL_THAT_MATTERS
    if figure == "cost_per_case":
        return value - other >= COST_CHANGE_THAT_MATTERS * abs(other)
    return other - value >= RATE_CHANGE_THAT_MATTERS * (value if figure == "ppv" else 1 - other)


class ModelEstimates(Record):
    """One model's estimates, and the outcomes of its earlier ones."""

    model: ModelResult
    expected: tuple[Pair, ...]
    cells: tuple[Pair, ...]
    checked: tuple[Pair, ...]

    @property
    def missed(self) -> list[Pair]:
        """The earlier estimates whose interval does not hold what came."""
        return [pair for pair in self.checked if pair.is_outside]


class EstimatesSection(Record):
    """The models with something to tell, the judged one first, and why others have less."""

    models: tuple[ModelEstimates, ...]
    hindered: dict[Hindrance, list[str]]  # the models' names
    has_cost_columns: bool

    @property
    def estimating(self) -> list[ModelEstimates]:
        """The models with estimates."""
        return [each for each in self.models if each.expected]

    @property
    def checking(self) -> list[ModelEstimates]:
        """The models with earlier estimates to check."""
        return [each for each in self.models if each.checked]


def estimates(results: Results) -> EstimatesSection | None:
    """Outline the estimates of the main models, or return None if no case waits and none did."""
    if not any(each.estimated or each.not_estimated or each.estimate_check for each in results.models):
        return None
    main = {results.models[0].name, *(each.name for each in lineup(results).main_models)}
    models = [each for each in results.models if each.name in main]
    hindered: dict[Hindrance, list[str]] = {}
    for model in results.models:
        if model.not_estimated:
            hindered.setdefault(model.not_estimated, []).append(model.name)
    by_column = any(isinstance(getattr(results.settings, f"cost_{cell}"), str) for cell in CELLS)
    section = EstimatesSection(tuple(map(model_estimates, models)), hindered, by_column)
    return section if hindered or section.estimating or section.checking else None


def model_estimates(model: ModelResult) -> ModelEstimates:
    """Pair a model's estimates with the measured figures."""

    def expected(keys: tuple[str, ...]) -> tuple[Pair, ...]:
        if (own := model.estimated) is None:
            return ()
        pairs = (Pair(key, own.figure(key), own.measured.get(key)) for key in keys)
        return tuple(pair for pair in pairs if pair.estimate.value is not None)

    earlier = model.estimate_check.figures if model.estimate_check else {}
    checked = (Pair(key, earlier[key], model.measured(key).value) for key in FIGURES if key in earlier)
    measured = tuple(pair for pair in checked if pair.measured is not None)
    return ModelEstimates(model, expected(FIGURES), expected(CELLS), measured)
