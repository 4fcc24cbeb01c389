"""What a report would understand of some data, told before any figure is computed."""

from collections.abc import Mapping
from typing import Any

from informe.cases import Classifier, Scorer
from informe.messages import Message
from informe.pipeline import read_only
from informe.reading.formats.workbook import remembering_workbooks
from informe.records import Record
from informe.report.outline.data import column_and_value
from informe.report.outline.flow import flow_table
from informe.wording.templating import plain_macro


class ModelRead(Record):
    """A model that was found in the data."""

    name: str
    kind: str  # what its column holds, in Spanish: «la clase que predice»
    source: str  # the column or the pattern that names it in `models`
    has_direction: bool  # whether its low values could be declared the positive ones


class Interpretation(Record):
    """The roles that the columns were given, and an account of the rows and the values."""

    cases: int
    truth: str
    positive: str | None  # None if more than two classes are judged
    classes: dict[str, int]  # the cases of each
    models: tuple[ModelRead, ...]
    account: tuple[str, ...]  # in Spanish sentences
    unused_columns: tuple[str, ...]


@remembering_workbooks()
def interpret(data: Any, options: Mapping[str, Any]) -> Interpretation:
    """Read the data as `evaluate` would with these options, and raise the same refusals of the reading."""
    reading = read_only(data, options)
    found = reading.data
    excluded = [line for line, is_stage in flow_table(found) if not is_stage]
    models = tuple(
        ModelRead(
            model.name,
            _described(model, found.positive),
            found.shape.model_sources.get(model.name, model.name),
            not isinstance(model, Classifier) and model.kind != "label",
        )
        for model in reading.cases.models
    )
    columns = [found.truth_column, *(model.name for model in models)]
    missing = [column_and_value(typed, columns) for typed in reading.settings.missing]
    account = plain_macro(reading.settings, "text/interpretation.j2", "account", reading, missing, excluded)
    return Interpretation(
        cases=found.n,
        truth=found.truth_column,
        positive=found.positive,
        classes=dict(zip(found.classes, found.class_sizes, strict=True)),
        models=models,
        account=tuple(account.splitlines()),
        unused_columns=found.unused_columns,
    )


def _described(model: Scorer | Classifier, positive: str | None) -> str:
    """Say what a model's column holds, and which of its ends points to the positive class."""
    if isinstance(model, Classifier):
        return str(Message("holds_classes" if model.probabilities is None else "holds_class_probabilities"))
    if model.kind == "label":
        return str(Message("holds_classes"))
    if model.estimates_risk:
        return str(Message("holds_risks", positive=positive))
    return str(
        Message("holds_scores", positive=positive, is_low=model.lower_is_positive, levels=model.levels)
    )
