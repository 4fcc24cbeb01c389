"""Costs that come from the data: columns with each case's costs, or a matrix for the classes.

A per-case rule sets each case's threshold by its amount: its value in the cost column or, with several
columns, the ratio of its costs. The amount must be known before the outcome.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from informe.arrays import Flags, Floats, Masses, compacted, taken
from informe.cases import BinaryCases, Exposure
from informe.errors import InputError
from informe.maxima import LARGEST_COST, LEAST_COST
from informe.messages import Message
from informe.metrics import roc
from informe.metrics.intervals import wilson_bounds
from informe.metrics.tally import Tally, tally
from informe.reading.dataset import Dataset
from informe.reading.roles.orders import keys_of
from informe.reading.table import matching_names, normalised_name
from informe.reading.values.labels import Labels, label_key
from informe.results.audit import Earlier
from informe.settings.decision_values import CostMatrix, refuse_negligible_costs
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL

# Signs that a cost was written after the outcome. An amount that only goes with the outcome has neither.
_NEARLY_ALL = 0.9  # of one class, at a single value
_MORE_VARIED = 8  # times as many of the other class have another value
_LEAKING_AUC = 0.98  # the AUC of the cost alone
_LEAKING_AUC_BOUND = 0.75  # the least that its interval may reach


def cost_columns(settings: Settings) -> list[str]:
    """Return the columns that the settings name as costs, each once."""
    if settings.cost_fp is None:
        return []
    return list(dict.fromkeys(cost for cost in settings.cell_costs().values() if isinstance(cost, str)))


def with_case_costs(
    cases: BinaryCases, dataset: Dataset, settings: Settings, positive: Flags, kept: Flags
) -> BinaryCases:
    """Add what each case costs when answered rightly and wrongly, if some cost is a column.

    `positive` and `kept` cover the whole dataset, so that a refusal can name the user's row.
    """
    given = settings.cell_costs()
    if not any(isinstance(cost, str) for cost in given.values()):
        return cases
    values = {
        cell: dataset.numbers(cost) if isinstance(cost, str) else np.broadcast_to(cost, dataset.size)
        for cell, cost in given.items()
    }
    for right, wrong, rows in (("tp", "fn", positive & kept), ("tn", "fp", ~positive & kept)):
        for cell in (wrong, right):
            if isinstance(name := given[cell], str):
                dataset.refuse_any(
                    name, rows & ~are_valid_costs(values[cell]), Message("invalid_case_cost", cell=cell)
                )
                dataset.refuse_any(
                    name,
                    rows & (values[wrong] < values[right]),
                    Message("error_cheaper_in_case", wrong=wrong, right=right),
                )
    right_costs = taken(compacted(np.where(positive, values["tp"], values["tn"])), kept)
    wrong_costs = taken(np.where(positive, values["fn"], values["fp"]), kept)
    refuse_negligible_costs(
        float((wrong_costs - right_costs).max()), Message("options_named", keywords=["cost_fp", "cost_fn"])
    )
    costed = replace(cases, cost_if_right=right_costs, cost_if_wrong=wrong_costs)
    return _with_amounts(costed, dataset, settings, kept)


def are_valid_costs(values: Floats) -> Flags:
    """Flag the values that are zero or within the range allowed for a cost."""
    sizes = np.abs(values)
    return np.asarray((sizes < LARGEST_COST) & ((sizes >= LEAST_COST) | (sizes == 0)))


def _cost_by_row(dataset: Dataset, cost: str | float) -> Floats:
    """Return a cost, be it a number or a column, for each row. It is NaN where it is not a valid cost."""
    if not isinstance(cost, str):
        return np.broadcast_to(float(cost), dataset.size)
    values = dataset.numbers(cost)
    is_valid = are_valid_costs(values)
    return values if is_valid.all() else np.where(is_valid, values, np.nan)


def decides_by_amount(settings: Settings, earlier: Earlier | None) -> bool:
    """Tell whether a per-case rule is asked for, or is inherited from the earlier report."""
    if settings.rule == "per_case":
        return True
    if earlier is None or EVERY_MODEL in settings.threshold:
        return False
    per_case_models = {model.name for model in earlier.models if model.rule and model.rule.steps}
    return bool(per_case_models - settings.threshold.keys()) and have_same_amounts(earlier.watched, settings)


def have_same_amounts(before: Settings, now: Settings) -> bool:
    """Tell whether two sets of settings give each case the same amount.

    A single cost column is the amount, whatever the other costs. A ratio depends on them all.
    """
    if len(cost_columns(before)) == 1:
        return list(map(normalised_name, cost_columns(before))) == list(
            map(normalised_name, cost_columns(now))
        )
    return now.cost_fp is not None and before.cell_costs() == now.cell_costs()


def required_amounts(dataset: Dataset, settings: Settings, rows: Flags) -> Floats:
    """Return each row's amount, and refuse a missing cost in the `rows` that a per-case rule must decide."""
    for name in cost_columns(settings):
        dataset.refuse_any(name, rows & np.isnan(_cost_by_row(dataset, name)), Message("amount_missing"))
    return read_amounts(dataset, settings)


def read_amounts(dataset: Dataset, settings: Settings) -> Floats:
    """Return each row's amount, or NaN where a cost is missing.

    It is the one cost column or, with several, the number of false alarms that the row's miss is worth.
    """
    columns = cost_columns(settings)
    if len(columns) == 1:
        return _cost_by_row(dataset, columns[0])
    exposure = _exposure(dataset, settings)
    with np.errstate(over="ignore"):
        ratios = np.maximum(exposure.miss, 0) / np.maximum(exposure.alarm, np.finfo(np.float64).tiny)
    return np.asarray(np.minimum(ratios, LARGEST_COST))


def _exposure(dataset: Dataset, settings: Settings) -> Exposure:
    """Return what a miss and a false alarm would add to the cost of the right answer, in each row."""
    costs = {cell: _cost_by_row(dataset, cost) for cell, cost in settings.cell_costs().items()}
    return Exposure(miss=costs["fn"] - costs["tp"], alarm=costs["fp"] - costs["tn"])


def _with_amounts(cases: BinaryCases, dataset: Dataset, settings: Settings, kept: Flags) -> BinaryCases:
    """Add the amounts to the cases, if every cost is there and none reveals the outcome.

    A cost that reveals the outcome is refused if a per-case rule must read it.
    """
    for name in cost_columns(settings):
        values = taken(_cost_by_row(dataset, name), kept)
        if np.isnan(values).any():
            return cases
        sign = _sign_of_leakage(tally(values, cases.positive, cases.counts))
        if sign and cases.is_decided_by_amount:
            raise InputError("cost_reveals_outcome", column=dataset.name(name), sign=sign)
        if sign:
            return cases
    whole = _exposure(dataset, settings)
    exposure = Exposure(taken(compacted(whole.miss), kept), taken(compacted(whole.alarm), kept))
    return replace(cases, amounts=taken(read_amounts(dataset, settings), kept), exposure=exposure)


def _sign_of_leakage(values: Tally) -> Message | None:
    """Describe how a cost separates the classes, if it does beyond what chance or a real link explains."""
    positives, negatives = np.diff(values.tp), np.diff(values.fp)
    for own, other, is_positive in ((negatives, positives, False), (positives, negatives, True)):
        if _is_constant_only_in(own, other):
            in_all = bool(np.count_nonzero(own) == 1)
            return Message("cost_constant_in_one_class", is_positive=is_positive, in_all=in_all)
    area = roc.auc(values)
    is_higher = (area.value or 0) >= _LEAKING_AUC and area.is_above(_LEAKING_AUC_BOUND)
    is_lower = (area.value or 0) <= 1 - _LEAKING_AUC and area.is_below(1 - _LEAKING_AUC_BOUND)
    if is_higher or is_lower:
        return Message("cost_separates_classes")
    return None


def _is_constant_only_in(own: Masses, other: Masses) -> bool:
    """Tell whether one class has nearly all its cases at one value, and the other clearly has not.

    The arguments hold each class's cases at each value. Two cases may be alike by chance, so three are
    needed.
    """
    mode = own.argmax()
    size, other_size = float(own.sum()), float(other.sum())
    off_mode, other_off_mode = size - own[mode], other_size - other[mode]
    if (
        own[mode] < max(3, _NEARLY_ALL * size)
        or other_off_mode / other_size <= _MORE_VARIED * off_mode / size
    ):
        return False
    return wilson_bounds(off_mode, size)[1] < wilson_bounds(other_off_mode, other_size)[0]


def with_matrix_in_order(settings: Settings, truth_name: str) -> Settings:
    """Sort the settings' cost matrix by the order of the classes, if any. Labels off that scale go last."""
    matrix, scale = settings.cost_matrix, keys_of(settings.order.get(truth_name, ()))
    if not (scale and isinstance(matrix, dict)):
        return settings

    def place(label: str) -> int:
        return scale.index(label_key(label)) if label_key(label) in scale else len(scale)

    rows = {
        real: {answer: matrix[real][answer] for answer in sorted(matrix[real], key=place)}
        for real in sorted(matrix, key=place)
    }
    return settings.model_copy(update={"cost_matrix": rows})


def use_costs(typed: Mapping[str, float], models: Sequence[str]) -> dict[str, float]:
    """Key the costs of use by each model's exact name, leaving out those of zero.

    A cost that names no model serves all the rest.
    """
    costs: dict[str, float] = {}
    for name, cost in typed.items():
        if name == EVERY_MODEL:
            continue
        matches = matching_names(name, models)
        if len(matches) != 1:
            raise InputError("use_cost_of_no_model", typed=name, models=list(models))
        if costs.setdefault(matches[0], cost) != cost:
            raise InputError("use_cost_given_twice", model=matches[0])
    return {model: cost for model in models if (cost := costs.get(model, typed.get(EVERY_MODEL, 0.0)))}


def matrix_of_one_cost(cost: float, labels: Sequence[str]) -> CostMatrix:
    """Return the cost matrix in which every wrong answer has this cost, and a right one has none."""
    return {real: {answer: 0.0 if answer == real else cost for answer in labels} for real in labels}


def with_costs_as_cells(settings: Settings, truth: Labels, positive: str | None) -> Settings:
    """Replace a cost matrix, or the cost of any error, with each cell's cost, if there are two classes."""
    if positive is not None and (cost := settings.cost_error) is not None:
        return settings.model_copy(update={"cost_fp": cost, "cost_fn": cost, "cost_error": None})
    if positive is None or not isinstance(settings.cost_matrix, dict):
        return settings
    if len(truth.keys) > 2:
        raise InputError("cost_matrix_with_positive")
    labels = [truth.spellings[key] for key in sorted(truth.keys, key=lambda key: key != positive)]
    (tp, fn), (fp, tn) = arrange_cost_matrix(settings.cost_matrix, labels, labels)
    cells = {"cost_tp": tp, "cost_fn": fn, "cost_fp": fp, "cost_tn": tn}
    return settings.model_copy(update={**cells, "cost_matrix": None})


def arrange_cost_matrix(
    matrix: CostMatrix, labels: Sequence[str], real: Sequence[str]
) -> tuple[tuple[float, ...], ...]:
    """Arrange the cost matrix in the order of `labels`, matched by name. Only the `real` ones need a row."""
    by_key = {
        label_key(row): {label_key(answer): cost for answer, cost in costs.items()}
        for row, costs in matrix.items()
    }
    rows = []
    for label in labels:
        costs = by_key.get(label_key(label)) if label in real else dict.fromkeys(map(label_key, labels), 0.0)
        if costs is None:
            raise InputError("cost_matrix_incomplete", lacks_row=True, labels=[label])
        if lacking := [answer for answer in labels if label_key(answer) not in costs]:
            raise InputError("cost_matrix_incomplete", lacks_row=False, labels=lacking)
        row = tuple(costs[label_key(answer)] for answer in labels)
        if min(row) < costs[label_key(label)]:
            raise InputError("error_cheaper_in_matrix", real=label, predicted=labels[row.index(min(row))])
        rows.append(row)
    refuse_negligible_costs(
        max(max(row) - min(row) for row in rows), Message("options_named", keywords=["cost_matrix"])
    )
    return tuple(rows)
