"""Costs that come from the data: a column with each case's, or a matrix for the classes."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from informe.arrays import Flags, Floats, Masses
from informe.cases import BinaryCases, Exposure
from informe.errors import InputError
from informe.maxima import LARGEST_COST, LEAST_COST
from informe.messages import listed, quoted
from informe.metrics import roc
from informe.metrics.intervals import wilson_bounds
from informe.metrics.tally import Tally, tally
from informe.options import cost_flag
from informe.reading.dataset import Dataset
from informe.reading.formats.layout import Hints
from informe.reading.formats.sources import read_tables
from informe.reading.roles.orders import keys_of
from informe.reading.table import loose
from informe.reading.values.labels import Labels, key_of
from informe.results.audit import Earlier
from informe.settings.validation import Settings
from informe.settings.values import EVERY_MODEL, CostMatrix, refuse_petty_costs

# MERGED: The amount by which a rule by case sets each threshold. It must be known before the outcome.

# Signs that a cost was written after the outcome. An amount that only goes with the outcome has neither.
NEARLY_ALL = 0.9  # of one class, at a single value
MORE_VARIED = 8  # times as many of the other class have another value
APART = 0.98  # the AUC of the cost alone
SURELY_APART = 0.75  # the least that its interval may reach


def decides_by_amount(settings: Settings, earlier: Earlier | None) -> bool:
    """A rule by case is asked for, or may be inherited."""
    if settings.rule == "per_case":
        return True
    if earlier is None or EVERY_MODEL in settings.threshold:
        return False
    tables = {model.name for model in earlier.models if model.rule and model.rule.steps}
    return bool(tables - settings.threshold.keys()) and have_same_amounts(earlier.watched, settings)


def have_same_amounts(before: Settings, now: Settings) -> bool:
    """One column is its own amount, whatever the other costs. A ratio depends on them all."""
    if len(cost_columns(before)) == 1:
        return list(map(loose, cost_columns(before))) == list(map(loose, cost_columns(now)))
    return now.cost_fp is not None and before.cell_costs() == now.cell_costs()


def cost_columns(settings: Settings) -> list[str]:
    if settings.cost_fp is None:
        return []
    return list(dict.fromkeys(cost for cost in settings.cell_costs().values() if isinstance(cost, str)))


def amounts_of(dataset: Dataset, settings: Settings) -> Floats:
    """Each row's: the one cost column, or with several, how many false alarms its miss is worth.

    It is NaN where a cost is lacking.
    """
    columns = cost_columns(settings)
    if len(columns) == 1:
        return _values(dataset, columns[0])
    exposure = _exposure(dataset, settings)
    with np.errstate(over="ignore"):
        ratios = np.maximum(exposure.miss, 0) / np.maximum(exposure.alarm, np.finfo(np.float64).tiny)
    return np.asarray(np.minimum(ratios, LARGEST_COST))


def _exposure(dataset: Dataset, settings: Settings) -> Exposure:
    costs = {cell: _values(dataset, cost) for cell, cost in settings.cell_costs().items()}
    return Exposure(miss=costs["fn"] - costs["tp"], alarm=costs["fp"] - costs["tn"])


def _values(dataset: Dataset, cost: str | float) -> Floats:
    if not isinstance(cost, str):
        return np.broadcast_to(float(cost), dataset.size)
    values = dataset.numbers(cost)
    return np.where(are_costs(values), values, np.nan)


def are_costs(values: Floats) -> Flags:
    sizes = np.abs(values)
    return np.asarray((sizes < LARGEST_COST) & ((sizes >= LEAST_COST) | (sizes == 0)))


def required_amounts(dataset: Dataset, settings: Settings, rows: Flags) -> Floats:
    """The same, where a rule by case must decide these rows."""
    for name in cost_columns(settings):
        dataset.refuse_any(
            name,
            rows & np.isnan(_values(dataset, name)),
            "no vale como coste. Una regla por caso (--regla por-caso) necesita el de cada caso antes de "
            "saber su resultado: complete la columna o, si solo se conoce después, use --regla umbral.",
        )
    return amounts_of(dataset, settings)


def with_amounts(cases: BinaryCases, dataset: Dataset, settings: Settings, kept: Flags) -> BinaryCases:
    """A cost that gives the outcome away is refused if a rule must read it, and otherwise left unread."""
    for name in cost_columns(settings):
        values = _values(dataset, name)[kept]
        if np.isnan(values).any():
            return cases
        sign = _sign_of_outcome(tally(values, cases.positive, cases.counts))
        if sign and cases.is_decided_by_amount:
            raise InputError(
                f"La columna {quoted(dataset.name(name))} delata el resultado: {sign}. Una regla por caso "
                "(--regla por-caso) necesita un coste que se conozca antes de decidir, como el importe de la "
                "operación. Indique esa columna, o use --regla umbral."
            )
        if sign:
            return cases
    whole = _exposure(dataset, settings)
    exposure = Exposure(whole.miss[kept], whole.alarm[kept])
    return replace(cases, amounts=amounts_of(dataset, settings)[kept], exposure=exposure)


def _sign_of_outcome(values: Tally) -> str | None:
    """How a cost tells the classes apart, if it does so beyond what chance or a real link explains."""
    positives, negatives = np.diff(values.tp), np.diff(values.fp)
    for own, other, name in ((negatives, positives, "negativos"), (positives, negatives, "positivos")):
        if _is_constant_only_in(own, other):
            which = "todos" if np.count_nonzero(own) == 1 else "casi todos"
            return f"vale lo mismo en {which} los casos {name}, y no en los demás"
    area = roc.auc(values)
    is_higher = (area.value or 0) >= APART and area.is_above(SURELY_APART)
    is_lower = (area.value or 0) <= 1 - APART and area.is_below(1 - SURELY_APART)
    if is_higher or is_lower:
        return "sus valores en los casos positivos apenas se solapan con los de los negativos"
    return None


def _is_constant_only_in(own: Masses, other: Masses) -> bool:
    """Given the cases of two classes at each value. Two cases can be alike by chance."""
    usual = own.argmax()
    size, other_size = float(own.sum()), float(other.sum())
    strays, other_strays = size - own[usual], other_size - other[usual]
    if own[usual] < max(3, NEARLY_ALL * size) or other_strays / other_size <= MORE_VARIED * strays / size:
        return False
    return wilson_bounds(strays, size)[1] < wilson_bounds(other_strays, other_size)[0]


_RANGE = "0 o un número entre 1e-30 y 1e15, con su signo"


def with_case_costs(
    cases: BinaryCases, dataset: Dataset, settings: Settings, positive: Flags, kept: Flags
) -> BinaryCases:
    """If some cost is a column, what each case costs answered right and wrong.

    `positive` and `kept` cover the whole dataset, so that a refusal can name the user's row.
    """
    given = settings.cell_costs()
    if not any(isinstance(cost, str) for cost in given.values()):
        return cases
    values = {
        cell: dataset.numbers(cost) if isinstance(cost, str) else np.full(dataset.size, cost)
        for cell, cost in given.items()
    }
    for right, wrong, rows in (("tp", "fn", positive & kept), ("tn", "fp", ~positive & kept)):
        for cell in (wrong, right):
            if isinstance(name := given[cell], str):
                dataset.refuse_any(
                    name,
                    rows & ~are_costs(values[cell]),
                    f"no vale como {cost_flag(cell)}. Ponga el coste de ese caso: {_RANGE}.",
                )
                dataset.refuse_any(
                    name,
                    rows & (values[wrong] < values[right]),
                    f"hace que equivocarse ({cost_flag(wrong)}) cueste menos que acertar "
                    f"({cost_flag(right)}). "
                    "Corríjalo o, si en ese caso da igual acertar, iguale los dos costes.",
                )
    right_costs = np.where(positive, values["tp"], values["tn"])[kept]
    wrong_costs = np.where(positive, values["fn"], values["fp"])[kept]
    refuse_petty_costs(float((wrong_costs - right_costs).max()), "--coste-fp y --coste-fn")
    costed = replace(cases, cost_if_right=right_costs, cost_if_wrong=wrong_costs)
    return with_amounts(costed, dataset, settings, kept)


def with_cost_matrix_read(settings: Settings) -> Settings:
    """The settings with the matrix in place of its file's name, so that the results hold it."""
    if not isinstance(settings.cost_matrix, str):
        return settings
    (table,) = read_tables(Path(settings.cost_matrix), Hints())
    dataset = Dataset([table], settings.decimal)
    real = [str(label or "").strip() for label in table.columns[0].cast(pa.string()).to_pylist()]
    predicted = [name for name in table.header[1:] if name]
    for name in predicted:
        costs = dataset.numbers(name)
        dataset.refuse_any(name, np.isnan(costs), "no es un coste. Rellene toda la matriz.")
        dataset.refuse_any(name, ~are_costs(costs), f"no vale como coste. Ponga {_RANGE}.")
    if len(set(map(key_of, real))) < len(real):
        raise InputError(
            f"En {table.title} hay clases repetidas en la primera columna. Deje una fila por clase."
        )
    matrix = {
        label: {name: float(dataset.numbers(name)[k]) for name in predicted} for k, label in enumerate(real)
    }
    return settings.model_copy(update={"cost_matrix": matrix})


def matrix_for(
    matrix: CostMatrix, labels: Sequence[str], real: Sequence[str]
) -> tuple[tuple[float, ...], ...]:
    """The matrix in the order of `labels`, matched by name. Only the `real` ones need a row."""
    by_key = {
        key_of(row): {key_of(said): cost for said, cost in costs.items()} for row, costs in matrix.items()
    }
    rows = []
    for label in labels:
        costs = by_key.get(key_of(label)) if label in real else dict.fromkeys(map(key_of, labels), 0.0)
        if costs is None:
            raise _incomplete_matrix("fila", [label])
        if lacking := [said for said in labels if key_of(said) not in costs]:
            raise _incomplete_matrix("columna", lacking)
        row = tuple(costs[key_of(said)] for said in labels)
        if min(row) < costs[key_of(label)]:
            raise InputError(
                f"En --matriz-costes, tomar {quoted(label)} por {quoted(labels[row.index(min(row))])} "
                "cuesta menos que acertar, así que convendría equivocarse. Revise esa fila; una ganancia "
                "es un coste negativo."
            )
        rows.append(row)
    refuse_petty_costs(max(max(row) - min(row) for row in rows), "--matriz-costes")
    return tuple(rows)


def _incomplete_matrix(line: str, labels: Sequence[str]) -> InputError:
    return InputError(
        f"A --matriz-costes le falta la {line} de {listed(labels)}. "
        "Las clases reales van en la primera columna y las predichas, en la cabecera."
    )


def with_matrix_in_order(settings: Settings, truth_name: str) -> Settings:
    """Ordered classes keep their order in the table of costs too. Labels off the scale go last."""
    matrix, scale = settings.cost_matrix, keys_of(settings.order.get(truth_name, ()))
    if not (scale and isinstance(matrix, dict)):
        return settings

    def place(label: str) -> int:
        return scale.index(key_of(label)) if key_of(label) in scale else len(scale)

    rows = {
        real: {said: matrix[real][said] for said in sorted(matrix[real], key=place)}
        for real in sorted(matrix, key=place)
    }
    return settings.model_copy(update={"cost_matrix": rows})


def with_matrix_as_cells(settings: Settings, truth: Labels, positive: str | None) -> Settings:
    """For two classes, a cost matrix is just the four costs."""
    if positive is None or not isinstance(settings.cost_matrix, dict):
        return settings
    if len(truth.keys) > 2:
        raise InputError(
            "Con --positivo quedan dos clases: en vez de --matriz-costes, use --coste-fp y --coste-fn."
        )
    labels = [truth.spellings[key] for key in sorted(truth.keys, key=lambda key: key != positive)]
    (tp, fn), (fp, tn) = matrix_for(settings.cost_matrix, labels, labels)
    cells = {"cost_tp": tp, "cost_fn": fn, "cost_fp": fp, "cost_tn": tn}
    return settings.model_copy(update={**cells, "cost_matrix": None})
