"""The types of the settings that pose the decision: costs, limits, the prevalence and the kind of rule."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal

from babel.numbers import is_currency
from pydantic import Field

from informe.errors import InputError
from informe.maxima import (
    LARGEST_COST,
    LEAST_COST,
    LEAST_STAKE,
)
from informe.messages import Message
from informe.settings import notation
from informe.settings.values import if_typed, model_and_value, one_of, read_text

LEAST_PREVALENCE = 1e-9


def _cost(value: Any) -> float | str:
    """Read a cost, which is a number or else the name of a column."""
    if isinstance(value, str) and not notation.possible_numbers(value):
        return value
    return _cost_in_range(value)


def _cost_in_range(value: Any) -> float:
    """Read a number, refusing one too large or too small to compute costs with."""
    cost = notation.number(value)
    if abs(cost) > LARGEST_COST:
        raise InputError("cost_too_large", value=value)
    if 0 < abs(cost) < LEAST_COST:
        raise InputError("cost_too_small", value=value)
    return cost


def _fee(value: Any) -> float:
    """Read the cost of a review, which is one number, zero or more."""
    fee = _cost(value)
    if isinstance(fee, str):
        raise InputError("fee_not_a_number", value=value)
    if fee < 0:
        raise InputError("negative_fee", value=value)
    return fee


def _error_cost(value: Any) -> float:
    """Read the cost of any wrong answer, which is one number above zero."""
    cost = _cost(value)
    if isinstance(cost, str) or cost < LEAST_STAKE:
        raise InputError("not_an_error_cost", value=value)
    return cost


def _use_costs(value: Any) -> dict[str, float]:
    """Read what it costs to run each model on one case, refusing two costs for the same model."""
    pairs = value.items() if isinstance(value, Mapping) else map(model_and_value, notation.as_list(value))
    costs: dict[str, float] = {}
    for model, typed in pairs:
        cost = _cost(typed)
        if isinstance(cost, str) or cost < 0:
            raise InputError("not_a_use_cost", value=typed)
        if costs.setdefault(str(model), cost) != cost:
            raise InputError("two_use_costs_for_a_model")
    return costs


def _rule(value: Any) -> str | None:
    """Read the kind of rule. The default becomes None, so that naming it does not change a report's id."""
    kind = one_of({"umbral": "threshold", "por-caso": "per_case"})(value)
    return None if kind == "threshold" else kind


def _cost_matrix(value: Any) -> Any:
    """Read a cost matrix from a data frame or nested mappings, or keep the name of its file."""
    if hasattr(value, "to_dict"):  # a data frame, whose index holds the real classes unless its name says not
        corner = str(getattr(getattr(value, "index", None), "name", "")).partition("\\")[0]
        value = value.to_dict("dict" if notation.roles_in(corner) == {"prediction"} else "index")
    if not isinstance(value, Mapping):
        return read_text(value)
    if not all(isinstance(row, Mapping) for row in value.values()):
        raise InputError("cost_matrix_not_nested")
    return {
        str(real): {str(predicted): _cost_in_range(cost) for predicted, cost in row.items()}
        for real, row in value.items()
    }


def _share(value: Any) -> float:
    share = notation.number(value)
    if not 0 <= share <= 1:
        raise InputError("not_a_share", value=value)
    return share


def _prevalence(value: Any) -> float:
    share = _share(value)
    if not LEAST_PREVALENCE <= share <= 1 - LEAST_PREVALENCE:
        raise InputError("prevalence_leaves_one_class", value=value)
    return share


def _volume(value: Any) -> int:
    cases = notation.number(value)
    if not (1 <= cases <= LARGEST_COST and cases.is_integer()):
        raise InputError("not_a_volume", value=value)
    return int(cases)


def _currency(value: Any) -> str:
    code = str(value).strip().upper().replace("€", "EUR")
    if not is_currency(code):
        raise InputError("unknown_currency", value=value)
    return code


def refuse_negligible_costs(largest_stake: float, source: Message) -> None:
    """Refuse costs under which no error matters. `source` names the options that gave them.

    An error's stake is what it costs over the right answer.
    """
    if largest_stake == 0:
        raise InputError("costs_without_stakes", source=source)
    if largest_stake < LEAST_STAKE:
        raise InputError("stakes_too_small", source=source)


_Amount = Annotated[float, Field(ge=-LARGEST_COST, le=LARGEST_COST)]
Cost = Annotated[_Amount | str, if_typed(_cost)]
Fee = Annotated[float, Field(ge=0, le=LARGEST_COST), if_typed(_fee)]
ErrorCost = Annotated[float, Field(gt=0, le=LARGEST_COST), if_typed(_error_cost)]
UseCosts = Annotated[dict[str, Annotated[float, Field(ge=0, le=LARGEST_COST)]], if_typed(_use_costs)]
CostMatrix = dict[str, dict[str, float]]  # by real class, then by predicted class
CostMatrixOrFile = Annotated[CostMatrix | str, if_typed(_cost_matrix)]
Share = Annotated[float, Field(ge=0, le=1), if_typed(_share)]
Prevalence = Annotated[float, Field(ge=LEAST_PREVALENCE, le=1 - LEAST_PREVALENCE), if_typed(_prevalence)]
Volume = Annotated[int, Field(ge=1, le=int(LARGEST_COST)), if_typed(_volume)]
Currency = Annotated[str, Field(pattern=r"^[A-Z]{3}$"), if_typed(_currency)]
Rule = Annotated[Literal["per_case"] | None, if_typed(_rule)]
