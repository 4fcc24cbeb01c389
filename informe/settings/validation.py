"""One validated Settings, from flags, a settings file or keywords."""

import math
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Self, cast

from pydantic import BaseModel, ConfigDict, ValidationError

from informe.decision.policy import Limit
from informe.errors import InputError
from informe.messages import quoted, suggestion
from informe.options import OPTIONS, Trait, cost_flag, keywords_with
from informe.settings import values as kind
from informe.settings.contexts import Context, read_context
from informe.settings.criteria import Criterion, criterion
from informe.settings.notation import several

_MOST_CLASSES_LISTED = 8  # a larger cost matrix does not fit on a page


class Settings(BaseModel):
    """The fields are the keywords of `options.py`, which says what each one means.

    What people type goes through `validated`. Built in any other way, as from stored results, the values are
    taken as already read.
    """

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    truth: kind.Text | None = None
    positive: kind.Text | None = None
    models: kind.Names = ()
    probabilities: kind.Names = ()
    confidence: kind.Text | None = None
    kinds: kind.Kinds = {}
    class_order: kind.ClassOrder = ()
    order: kind.Orders = {}  # once the data are read, keyed by each column's exact name
    matrix_rows: kind.MatrixRows | None = None
    lower_is_positive: kind.Names = ()
    threshold: kind.Thresholds = {}

    count: kind.Text | None = None
    weight: kind.Text | None = None
    subject: kind.Text | None = None
    id: kind.Text | None = None
    truth_file: kind.Text | None = None
    where: kind.Filters = {}
    partition: kind.Partition = {}  # one column, with the value of the rows to judge
    sample: kind.Sample | None = None
    sheet: kind.Text | None = None
    engine: kind.Engine | None = None
    decimal: kind.DecimalMark | None = None

    cost_fp: kind.Cost | None = None
    cost_fn: kind.Cost | None = None
    cost_tp: kind.Cost | None = None
    cost_tn: kind.Cost | None = None
    cost_matrix: kind.CostMatrixOrFile | None = None
    prevalence: kind.Prevalence | None = None
    volume: kind.Volume | None = None
    currency: kind.Currency | None = None

    rule: kind.Rule = None  # None is one threshold for every case
    cost_review: kind.Fee | None = None

    capacity: kind.Share | None = None
    review_capacity: kind.Share | None = None
    min_sensitivity: kind.Share | None = None
    min_specificity: kind.Share | None = None

    groups: kind.Names = ()
    bands: kind.Bands = {}  # each column's cuts, from low to high
    reference: kind.References = {}
    grade: kind.Text | None = None
    date: kind.Text | None = None
    period: kind.Period = "month"

    criteria: kind.Criteria = ()
    previous_report: kind.Text | None = None

    context: Context | None = None  # whole, so that stored results name no file
    names: kind.ModelNames = {}  # once the data are read, keyed by each model's exact name
    unit: kind.Units = {}
    locale: kind.Region = "es_ES"
    summary_only: bool = False
    omit: kind.Sections = ()

    title: kind.Line | None = None
    organisation: kind.Line | None = None
    logo: kind.Text | None = None
    accent: kind.Colour | None = None
    model_version: kind.Line | None = None
    intended_use: kind.Prose | None = None
    data_origin: kind.Prose | None = None
    limitations: kind.Prose | None = None
    conclusions: kind.Prose | None = None
    signers: kind.Signers = ()
    templates: kind.Text | None = None

    # No option: what each criterion meant when it was typed, since the glossary may change.
    meanings: dict[str, Criterion] = {}

    def cell_costs(self) -> dict[str, float | str]:
        """Each cell's cost, or the column that holds it."""
        return {cell: getattr(self, f"cost_{cell}") or 0.0 for cell in ("tp", "fn", "fp", "tn")}

    @property
    def has_cost_columns(self) -> bool:
        return any(isinstance(cost, str) for cost in self.cell_costs().values())

    def limits(self) -> dict[Limit, float]:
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
            keyword: [name for name in several(value) if isinstance(name, str)]  # a cost may be a number
            for keyword, value in self._given_with(trait).items()
        }
        return {keyword: names for keyword, names in columns.items() if names}

    def flags(self, trait: Trait) -> list[str]:
        """Those of the options given that have this trait."""
        return [OPTIONS[keyword].flag for keyword in self._given_with(trait)]

    def for_two_classes(self) -> list[str]:
        """The flags given that mean nothing with more classes."""
        return self.flags(Trait.TWO_CLASSES)

    def columns(self, trait: Trait = Trait.COLUMN) -> list[str]:
        """The columns named for something other than a model, by the options that have this trait."""
        return [name for names in self.columns_by_flag(trait).values() for name in names]

    def columns_by_flag(self, trait: Trait = Trait.COLUMN) -> dict[str, list[str]]:
        found = {}
        for keyword, value in self._given_with(trait).items():
            names = [name for name in several(value) if isinstance(name, str)]  # a cost may be a number
            if names:
                found[OPTIONS[keyword].flag] = names
        return found

    def given(self) -> dict[str, Any]:
        """Those that bear on the figures and are not at their default, by their key in informe.toml."""
        listed = set(OPTIONS) - set(keywords_with(Trait.PRESENTATION))
        found = self.model_dump(include=listed, exclude_defaults=True)
        if len(found.get("cost_matrix", ())) > _MOST_CLASSES_LISTED:
            del found["cost_matrix"]
        if self.where:
            found["where"] = self.where  # with its comparisons whole
        return {OPTIONS[keyword].key: value for keyword, value in found.items()}

    def paths(self) -> dict[str, Path]:
        """The files that these settings name, by keyword."""
        given = self._given_with(Trait.PATH)
        return {key: Path(value) for key, value in given.items() if OPTIONS[key].names_a_path(value)}

    def without(self, trait: Trait) -> Self:
        """With the options that have this trait back at their defaults."""
        fields = type(self).model_fields
        return self.model_copy(update={key: fields[key].default for key in keywords_with(trait)})

    def as_stored(self) -> Self:
        """Without folders, since results travel, and without what only chooses how they are printed."""
        names = {keyword: path.name for keyword, path in self.paths().items()}
        return self.model_copy(update=names).without(Trait.NOT_STORED)

    def _given_with(self, trait: Trait) -> dict[str, Any]:
        fields = type(self).model_fields
        values = {keyword: getattr(self, keyword) for keyword in keywords_with(trait)}
        return {keyword: value for keyword, value in values.items() if value != fields[keyword].default}


def validated(keywords: Mapping[str, Any]) -> Settings:
    """Settings from users' values, where None means that the option was not given."""
    for keyword in keywords:
        if keyword not in OPTIONS:
            raise InputError(f"No existe la opción {quoted(keyword)}.{suggestion(keyword, OPTIONS)}")
    given = {key: value for key, value in keywords.items() if value is not None}
    if "context" in given:
        given["context"] = read_context(given["context"])
    try:
        settings = Settings.model_validate(given, context=kind.TYPED)
    except ValidationError as invalid:
        fault = invalid.errors()[0]
        cause = fault.get("ctx", {}).get("error", f"{quoted(fault['input'])} no es un valor válido.")
        raise _refusal(str(fault["loc"][0]), cause) from None
    try:
        meanings = {rule: criterion(rule) for rule in settings.criteria}
    except ValueError as error:
        raise _refusal("criteria", error) from None
    check_together(settings)
    return settings.model_copy(update={"meanings": meanings})


def _refusal(keyword: str, cause: object) -> InputError:
    return InputError(f"En {OPTIONS[keyword].flag}, {cause}")


def check_together(settings: Settings) -> None:
    """Refuses values that are each valid, but from which nothing can be computed."""
    if settings.truth_file is not None and settings.id is None:
        raise InputError("Falta --id: la columna por la que se unen los datos con --fichero-real.")
    cells = (settings.cost_fp, settings.cost_fn, settings.cost_tp, settings.cost_tn)
    if any(cost is not None for cost in cells):
        _check_costs(settings)
    _check_review(settings)
    _check_omissions(settings)
    if settings.rule == "per_case":
        _check_rule_by_case(settings)


def _check_omissions(settings: Settings) -> None:
    if "signatures" in settings.omit and (settings.signers or settings.conclusions):
        given = "--firmante" if settings.signers else "--conclusiones"
        raise InputError(
            f"No se puede combinar {given} con --omitir para el apartado de las conclusiones y las firmas. "
            "Quite una de las dos opciones."
        )
    if "criteria" in settings.omit and settings.criteria and settings.signers:
        raise InputError(
            "Con --firmante, --omitir no puede quitar «Criterios de aceptación»: se firmaría un dictamen sin "
            "ver en qué se basa."
        )


def _check_review(settings: Settings) -> None:
    if settings.cost_review is None:
        if settings.review_capacity is not None:
            raise InputError(
                "Falta --coste-revision: sin saber cuánto cuesta revisar un caso, --capacidad-revision no "
                "limita nada."
            )
    elif settings.cost_fp is None and settings.cost_matrix is None:
        raise InputError(
            "Para saber si compensa pagar --coste-revision hace falta el coste de los errores. Indique "
            "--coste-fp y --coste-fn, o --matriz-costes si hay más de dos clases."
        )


def _check_rule_by_case(settings: Settings) -> None:
    if settings.cost_review is not None:
        raise InputError(
            "No se puede combinar --regla por-caso con --coste-revision. Genere un informe con cada una y "
            "compare sus costes."
        )
    if not settings.has_cost_columns:
        raise InputError(
            "Con --regla por-caso, el umbral depende de los costes de cada caso, así que alguno debe ser una "
            "columna de los datos. Indíquela en --coste-fn o en --coste-fp, o quite --regla."
        )


def _check_costs(settings: Settings) -> None:
    if settings.cost_matrix is not None:
        raise InputError("Los costes están dos veces. Use --matriz-costes, o --coste-fp y --coste-fn.")
    if settings.cost_fp is None or settings.cost_fn is None:
        missing = cost_flag("fp" if settings.cost_fp is None else "fn")
        raise InputError(f"Falta {missing}: para decidir hace falta el coste de los dos errores.")
    costs = settings.cell_costs()
    stakes = []
    for wrong, right in (("fp", "tn"), ("fn", "tp")):
        error, hit = costs[wrong], costs[right]
        if isinstance(error, str) or isinstance(hit, str):  # judged once the column is read
            stakes.append(0.0 if error == hit else math.inf)
            continue
        if error < hit:
            raise InputError(
                f"Con estos costes, equivocarse ({cost_flag(wrong)}) sale más barato que acertar "
                f"({cost_flag(right)}), y lo mejor sería fallar a propósito. Un perjuicio es un coste "
                "positivo; una ganancia, uno negativo."
            )
        stakes.append(error - hit)
    kind.refuse_petty_costs(max(stakes), "--coste-fp y --coste-fn")
