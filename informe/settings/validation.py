"""The settings of a report, and the validation of what users give as flags, in a file or as keywords."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from informe.decision.policy import Limit
from informe.errors import InputError
from informe.messages import Message
from informe.options import OPTIONS, Trait, keywords_with
from informe.settings import decision_values, document_values
from informe.settings import values as kind
from informe.settings.contexts import Context, read_context
from informe.settings.criteria import Criterion, criterion
from informe.settings.notation import as_list

EVERY_COLUMN = "*"  # as an input, it stands for every usable column that has no other role
_MOST_CLASSES_LISTED = 8  # a larger cost matrix does not fit on a page


class Settings(BaseModel):
    """The value of every option. The fields are the keywords that `options.py` declares.

    What people type goes through `validated`. Settings built in any other way, as from stored results, take
    their values as already read.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    truth: kind.Text | None = None
    positive: kind.Text | None = None
    models: kind.Names = ()
    probabilities: kind.Names = ()
    confidence: kind.Text | None = None
    kinds: kind.Kinds = {}
    class_order: kind.ClassOrder = ()
    order: kind.Orders = {}  # once the data are read, keyed by each column's exact name
    model_column: kind.Text | None = None
    model_per_file: bool = False
    matrix_rows: kind.MatrixRows | None = None
    lower_is_positive: kind.Names = ()
    threshold: kind.Thresholds = {}

    missing: kind.Missing = ()  # each is a value, or COL=VALUE
    aliases: kind.Aliases = {}
    exact_labels: bool = False
    confirmed: kind.Confirmed = ()

    count: kind.Text | None = None
    weight: kind.Text | None = None
    subject: kind.Text | None = None
    id: kind.Text | None = None
    truth_file: kind.Text | None = None
    where: kind.Filters = {}
    partition: kind.Partition = {}  # one column, with the value of the rows to judge
    sample: kind.Sample | None = None
    query: kind.Text | None = None
    sheet: kind.Text | None = None
    engine: kind.Engine | None = None
    decimal: kind.DecimalMark | None = None

    cost_fp: decision_values.Cost | None = None
    cost_fn: decision_values.Cost | None = None
    cost_tp: decision_values.Cost | None = None
    cost_tn: decision_values.Cost | None = None
    cost_error: decision_values.ErrorCost | None = None  # with two classes, it becomes the two error costs
    cost_matrix: decision_values.CostMatrixOrFile | None = None
    cost_use: decision_values.UseCosts = {}  # once the data are read, keyed by each model's exact name
    prevalence: decision_values.Prevalence | None = None
    volume: decision_values.Volume | None = None
    currency: decision_values.Currency | None = None

    rule: decision_values.Rule = None  # None is one threshold for every case
    cost_review: decision_values.Fee | None = None

    capacity: decision_values.Share | None = None
    review_capacity: decision_values.Share | None = None
    min_sensitivity: decision_values.Share | None = None
    min_specificity: decision_values.Share | None = None

    groups: kind.Names = ()
    bands: kind.Bands = {}  # each column's cuts, from low to high
    reference: kind.References = {}
    grade: kind.Text | None = None
    date: kind.Text | None = None
    period: kind.Period = "month"
    maturity: kind.Maturity | None = None  # months or days, as 12m or 90d
    features: kind.Names = ()  # the model's inputs, among which may be `EVERY_COLUMN`
    min_cell: kind.MinCell = 5

    criteria: kind.Criteria = ()
    warning_criteria: kind.Criteria = ()
    previous_report: kind.Text | None = None
    history_folder: kind.Text | None = None

    context: Context | None = None  # whole, so that stored results name no file
    names: document_values.ModelNames = {}  # once the data are read, keyed by each model's exact name
    unit: document_values.Units = {}
    locale: kind.Region = "es_ES"
    summary_only: bool = False
    omit: document_values.Sections = ()

    title: document_values.Line | None = None
    organisation: document_values.Line | None = None
    logo: kind.Text | None = None
    accent: document_values.Colour | None = None
    model_version: document_values.Line | None = None
    intended_use: document_values.Prose | None = None
    data_origin: document_values.Prose | None = None
    limitations: document_values.Prose | None = None
    conclusions: document_values.Prose | None = None
    signers: document_values.Signers = ()
    templates: kind.Text | None = None

    # Not an option: it keeps what each criterion meant when it was typed, since the glossary may change.
    meanings: dict[str, Criterion] = {}
    # Nor are these. They list the options that an audit took from the earlier report, and those that it was
    # told to drop with an empty value.
    inherited: kind.Inheritable = ()
    dropped: kind.Inheritable = ()

    def cell_costs(self) -> dict[str, float | str]:
        """Map each cell of the confusion matrix to its cost, or to the column that holds it."""
        return {cell: getattr(self, f"cost_{cell}") or 0.0 for cell in ("tp", "fn", "fp", "tn")}

    @property
    def has_cost_columns(self) -> bool:
        """Whether some cost is a column of the data, and so varies by case."""
        return any(isinstance(cost, str) for cost in self.cell_costs().values())

    @property
    def prices_errors(self) -> bool:
        """Whether the errors have a cost, in any of the ways to give it."""
        return any(cost is not None for cost in (self.cost_fp, self.cost_error, self.cost_matrix))

    def use_cost(self, model: str | None) -> float:
        """Return what it costs to run a model on one case. A rule with no model pays nothing."""
        return 0.0 if model is None else self.cost_use.get(model, 0.0)

    def limits(self) -> dict[Limit, float]:
        """Return the limits that a recommended rule must respect, by keyword."""
        return cast(dict[Limit, float], self._given_with(Trait.LIMIT))

    def keywords(self, trait: Trait) -> list[str]:
        """List the options given that have this trait."""
        return list(self._given_with(trait))

    def two_class_keywords(self) -> list[str]:
        """List the options given that mean nothing with more than two classes."""
        return self.keywords(Trait.TWO_CLASSES)

    def columns_by_keyword(self, trait: Trait = Trait.COLUMN) -> dict[str, list[str]]:
        """Map each option given that has this trait to the columns that it names, if it names any."""
        columns = {
            keyword: [name for name in as_list(value) if isinstance(name, str)]  # a cost may be a number
            for keyword, value in self._given_with(trait).items()
        }
        if "features" in columns:
            columns["features"] = [name for name in self.features if name != EVERY_COLUMN]
        return {keyword: names for keyword, names in columns.items() if names}

    def columns(self, trait: Trait = Trait.COLUMN) -> list[str]:
        """List the columns named by the options that have this trait."""
        return [name for names in self.columns_by_keyword(trait).values() for name in names]

    def given(self) -> dict[str, Any]:
        """Return the options given that bear on the figures, by their key in informe.toml."""
        listed = set(OPTIONS) - set(keywords_with(Trait.PRESENTATION))
        values = self.model_dump(include=listed, exclude_defaults=True)
        if len(values.get("cost_matrix", ())) > _MOST_CLASSES_LISTED:
            del values["cost_matrix"]
        if self.where:
            values["where"] = self.where  # with its comparisons whole
        return {OPTIONS[keyword].key: value for keyword, value in values.items()}

    def paths(self) -> dict[str, Path]:
        """Return the files and folders that the settings name, by keyword."""
        given = self._given_with(Trait.PATH)
        return {key: Path(value) for key, value in given.items() if OPTIONS[key].names_a_path(value)}

    def without(self, trait: Trait) -> Self:
        """Return a copy in which the options that have this trait are back at their defaults."""
        fields = type(self).model_fields
        return self.model_copy(update={key: fields[key].default for key in keywords_with(trait)})

    def as_stored(self) -> Self:
        """Return a copy that is safe to send: paths lose their folders, and what is not stored is reset."""
        names = {keyword: path.name for keyword, path in self.paths().items()}
        return self.model_copy(update=names).without(Trait.NOT_STORED)

    def _given_with(self, trait: Trait) -> dict[str, Any]:
        """Return the values of the options that have this trait and are not at their default."""
        fields = type(self).model_fields
        values = {keyword: getattr(self, keyword) for keyword in keywords_with(trait)}
        return {keyword: value for keyword, value in values.items() if value != fields[keyword].default}


def validated(keywords: Mapping[str, Any]) -> Settings:
    """Read and check the values that a user gave. None means that the option was not given."""
    for keyword in keywords:
        if keyword not in OPTIONS:
            raise InputError("unknown_option", name=keyword, known=list(OPTIONS))
    given = {key: value for key, value in keywords.items() if value is not None}
    dropped = _take_out_empty_values(given)
    if "context" in given:
        given["context"] = read_context(given["context"])
    try:
        settings = Settings.model_validate(given, context=kind.TYPED)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        error = fault.get("ctx", {}).get("error")  # what the value's reader raised
        if not isinstance(error, InputError):
            error = InputError("invalid_value", value=fault["input"])
        with kind.blaming_option(str(fault["loc"][0])):
            raise error from None
    with kind.blaming_option("criteria"):
        meanings = {rule: criterion(rule) for rule in settings.criteria}
    with kind.blaming_option("warning_criteria"):
        meanings |= {rule: criterion(rule) for rule in settings.warning_criteria}
    check_together(settings)
    return settings.model_copy(update={"meanings": meanings, "dropped": dropped})


def _take_out_empty_values(given: dict[str, Any]) -> tuple[str, ...]:
    """Remove the empty values of the options that an audit inherits, and return the keywords that had one.

    An empty text in a list drops the inherited entries, and leaves the others that the list gives.
    """
    emptied = []
    for keyword in filter(given.__contains__, keywords_with(Trait.INHERITED)):
        value = given[keyword]
        if value is False and not OPTIONS[keyword].metavar:
            value = ""
        if isinstance(value, list | tuple) and any(map(_is_empty, value)):
            value = given[keyword] = [item for item in value if not _is_empty(item)]
        elif not _is_empty(value):
            continue
        emptied.append(keyword)
        if _is_empty(value):
            del given[keyword]
    return tuple(emptied)


def _is_empty(value: object) -> bool:
    return isinstance(value, str | list | tuple | dict) and not value


def check_together(settings: Settings) -> None:
    """Refuse values that are each valid, but that contradict one another or lack a companion."""
    if settings.truth_file is not None and settings.id is None:
        raise InputError("truth_file_needs_id")
    if settings.maturity is not None and settings.date is None:
        raise InputError("maturity_needs_date")
    if settings.history_folder == "":  # an unset variable in a script must not turn the audit off
        raise InputError("history_not_named")
    if settings.history_folder and settings.previous_report:
        raise InputError("history_with_previous_report")
    if settings.model_column and settings.model_per_file:
        raise InputError("models_stacked_in_two_ways")
    cells = [
        key for key in ("cost_fp", "cost_fn", "cost_tp", "cost_tn") if getattr(settings, key) is not None
    ]
    if settings.cost_error is not None and (cells or settings.cost_matrix is not None):
        raise InputError("error_cost_with_other_costs", keyword=cells[0] if cells else "cost_matrix")
    if cells:
        _check_costs(settings)
    if settings.cost_use and not settings.prices_errors:
        raise InputError("use_needs_error_costs")
    _check_query(settings)
    _check_review(settings)
    _check_omissions(settings)
    if settings.rule == "per_case":
        _check_rule_by_case(settings)


def _check_query(settings: Settings) -> None:
    """Refuse, beside a query, the options that only files can serve."""
    for keyword in ("engine", "sheet", "model_per_file"):
        if settings.query is not None and getattr(settings, keyword):
            raise InputError("option_not_for_a_query", keyword=keyword)


def _check_omissions(settings: Settings) -> None:
    """Refuse to omit a section that the signers or the conclusions need."""
    if "signatures" in settings.omit and (settings.signers or settings.conclusions):
        raise InputError("signatures_omitted", keyword="signers" if settings.signers else "conclusions")
    if "criteria" in settings.omit and settings.criteria and settings.signers:
        raise InputError("signed_criteria_omitted")


def _check_review(settings: Settings) -> None:
    if settings.cost_review is None:
        if settings.review_capacity is not None:
            raise InputError("review_capacity_needs_fee")
    elif not settings.prices_errors:
        raise InputError("review_needs_error_costs")


def _check_rule_by_case(settings: Settings) -> None:
    if settings.cost_review is not None:
        raise InputError("rule_by_case_with_review")
    if not settings.has_cost_columns:
        raise InputError("rule_by_case_needs_cost_column")


def _check_costs(settings: Settings) -> None:
    """Refuse two-class costs that are incomplete, that reward an error, or under which no error matters."""
    if settings.cost_matrix is not None:
        raise InputError("costs_given_twice")
    if settings.cost_fp is None or settings.cost_fn is None:
        raise InputError("error_cost_missing", keyword="cost_fp" if settings.cost_fp is None else "cost_fn")
    costs = settings.cell_costs()
    stakes = []
    for wrong, right in (("fp", "tn"), ("fn", "tp")):
        error, hit = costs[wrong], costs[right]
        if isinstance(error, str) or isinstance(hit, str):  # judged once the column is read
            stakes.append(0.0 if error == hit else math.inf)
            continue
        if error < hit:
            raise InputError("error_cheaper_than_hit", wrong=f"cost_{wrong}", right=f"cost_{right}")
        stakes.append(error - hit)
    decision_values.refuse_negligible_costs(
        max(stakes), Message("options_named", keywords=["cost_fp", "cost_fn"])
    )
