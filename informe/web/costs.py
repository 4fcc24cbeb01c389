"""The form of the costs: one for each error of two classes or, with more, one for any error or a matrix."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from werkzeug.datastructures import MultiDict

from informe.guidance.form import field
from informe.guidance.interpretation import Interpretation
from informe.guidance.preview import Preview
from informe.options import Trait, keywords_with
from informe.records import Record
from informe.settings.contexts import read_context
from informe.settings.notation import possible_numbers
from informe.wording.grammar import Vocabulary

PAIR = ("cost_fn", "cost_fp")
COSTS_ASKED = (*PAIR, "cost_error", "cost_matrix")
_MOST_CLASSES_TYPED = 12  # a larger matrix is brought as a file


class CostForm(Record):
    """What the form shows."""

    context: str | None  # the name of a stock one, empty if there is none, and None if it is the user's own
    words: Vocabulary
    costs: dict[str, str]  # by keyword, a number as it was typed or the name of a column
    columns: dict[str, str]  # those that may hold a cost
    matrix: dict[str, dict[str, str]]  # by real class and then by predicted class; empty if it must be a file
    matrix_file: str | None
    has_matrix: bool
    currency: str

    @property
    def not_numbers(self) -> list[str]:
        """The costs that are neither numbers nor columns."""
        return [text for text in self.costs.values() if _is_a_word(text) and text not in self.columns]

    @property
    def has_gaps(self) -> bool:
        """Whether the matrix was sent with empty cells."""
        return self.has_matrix and not all(all(row.values()) for row in self.matrix.values())


def cost_form(options: Mapping[str, Any], read: Interpretation, preview: Preview) -> CostForm:
    """Fill in the form from the options."""
    costs = {key: "".join(field(key, options, None).values) for key in (*PAIR, "cost_error")}
    taken = {read.truth, *(model.source for model in read.models)}
    may_be_costs = (set(preview.numeric) - taken) | set(filter(_is_a_word, costs.values()))
    context, matrix = options.get("context", ""), options.get("cost_matrix")
    is_typed = not isinstance(matrix, str) and len(read.classes) <= _MOST_CLASSES_TYPED
    return CostForm(
        context=context if isinstance(context, str) else None,
        words=read_context(context or "general"),
        costs=costs | {key: costs[key] or costs["cost_error"] for key in PAIR},
        columns={name: name for name in preview.header if name in may_be_costs},
        matrix=_cells(matrix or {}, list(read.classes)) if is_typed else {},
        matrix_file=Path(matrix).name if isinstance(matrix, str) else None,
        has_matrix=matrix is not None,
        currency=options.get("currency", ""),
    )


def _cells(matrix: Mapping[str, Mapping[str, Any]], classes: list[str]) -> dict[str, dict[str, str]]:
    """Return the text of each cell. Until it is typed, a hit costs nothing."""
    names = list(dict.fromkeys([*classes, *matrix]))
    return {
        real: {said: str(matrix.get(real, {}).get(said, "0" if said == real else "")) for said in names}
        for real in names
    }


def with_costs(options: Mapping[str, Any], form: "MultiDict[str, str]") -> dict[str, Any]:
    """Return the options with the form's costs in place of those that they had."""
    costs: dict[str, Any] = dict.fromkeys(COSTS_ASKED)
    if form["shape"] == "pair":
        costs |= {key: _number_or_column(key, options, form) for key in PAIR}
        if not any(
            costs.values()
        ):  # a settings file may give two classes a matrix, which the form only names
            costs["cost_matrix"] = options.get("cost_matrix")
    elif form["shape"] == "single":
        costs["cost_error"] = form["cost_error"].strip() or None
    elif classes := form.getlist("class"):
        cells = iter(form.getlist("cell"))
        costs["cost_matrix"] = {real: {said: next(cells, "").strip() for said in classes} for real in classes}
    else:
        costs["cost_matrix"] = options.get("cost_matrix")
    return {**options, **costs, "currency": form["currency"] or None}


def _number_or_column(keyword: str, options: Mapping[str, Any], form: "MultiDict[str, str]") -> str | None:
    """Return the cost of one error. If it has both a number and a column, the new one is meant."""
    typed, column = form[keyword].strip(), form.get(f"{keyword}-column")
    return column if column and column != options.get(keyword) else typed or column or None


def without_costs(options: Mapping[str, Any]) -> dict[str, Any]:
    """Return the options without any cost, and without the rules that only costs can choose."""
    rules = keywords_with(Trait.BY_ROW)
    return {key: value for key, value in options.items() if not key.startswith("cost_") and key not in rules}


def has_words_for_costs(form: "MultiDict[str, str]") -> bool:
    """Tell whether something typed as a cost is no number. The report would take it for a column's name."""
    return any(_is_a_word(form.get(key, "").strip()) for key in PAIR)


def _is_a_word(text: str) -> bool:
    return bool(text) and not possible_numbers(text)
