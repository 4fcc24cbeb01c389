"""Every option, declared once for the command line, the settings file, the page and `evaluate`.

A declaration gives the keyword, what Python callers may pass, and the `Option`. The value as read is a field
of `Settings`, and the help is in `templates/help.toml`. Nothing heavy is imported, so `--help` is quick.
"""

import tomllib
from collections.abc import Iterable, Mapping
from dataclasses import replace
from enum import Flag, auto
from functools import cache
from importlib.resources import files
from os import PathLike
from typing import Annotated, Any, Protocol, TypedDict

from informe.records import Record


class Trait(Flag):
    """What the rest of the product needs to know of an option."""

    NONE = 0
    COMMON = auto()  # most reports need it, so the short help shows it
    COLUMN = auto()  # its text names columns, for something other than a model
    AS_WRITTEN = auto()  # the cells of those columns are not numbers: 1.10 is not 1.1
    PATH = auto()  # its text names a file or a folder
    TOML_PATH = auto()  # the same, but only if it ends in .toml
    FILE_FORM = auto()  # describes how the data were saved, and not the cases
    NO_ENGINE = auto()  # is refused with an engine, which returns only counts
    DESIGN = auto()  # says how the rows were sampled: an engine refuses it, but it must not be left out
    TWO_CLASSES = auto()  # means nothing with more
    BY_ROW = auto()  # asks for a rule that is chosen from the rows themselves, so an engine refuses it
    LIMIT = auto()  # bounds the rules that may be recommended
    WATCHED = auto()  # an audit says when it changes
    PRICE = auto()  # watched too, and costs cannot be compared across a change
    INHERITED = auto()  # an audit takes it from the earlier report, unless it is given an empty value
    OF_MODELS = auto()  # each of its entries names a model
    PRESENTATION = auto()  # bears on no figure, so the annex does not list it
    NOT_STORED = auto()  # serves only this run: the results do not keep it
    NOT_ON_PAGE = auto()  # reaches beyond the files that were uploaded
    PROSE = auto()  # its text may have paragraphs


class Option(Record):
    """How an option is typed on the command line, and what the rest of the product must know of it."""

    usage: str  # the flag, what follows it, and … if it may be repeated
    traits: Trait = Trait.NONE
    keyword: str = ""  # filled in with the name under which it is declared

    @property
    def flag(self) -> str:
        """Its name on the command line, such as `--coste-fp`."""
        return self.usage.split()[0]

    @property
    def key(self) -> str:
        """Its name in informe.toml."""
        return self.flag.removeprefix("--").replace("-", "_")

    @property
    def metavar(self) -> str:
        """The placeholder of its value in the help. It is empty if the flag takes no value."""
        return self.usage.partition(" ")[2].removesuffix("…")

    @property
    def repeated(self) -> bool:
        """Whether the flag may be given several times."""
        return self.usage.endswith("…")

    @property
    def label(self) -> str:
        """Its name on the page, such as «Clase real»."""
        return str(help_texts()["options"][self.keyword]["label"])

    @property
    def hint(self) -> str:
        """What it means, in sentences for the page. It is empty if the label says it all."""
        return str(
            help_texts()["options"][self.keyword].get("hint", f"{self.help[0].upper()}{self.help[1:]}.")
        )

    @property
    def choices(self) -> dict[str, str]:
        """The words among which the page lets one choose, each with its label."""
        return dict(help_texts()["options"][self.keyword].get("choices", {}))

    @property
    def help(self) -> str:
        """What it means, in Spanish."""
        return str(help_texts()["options"][self.keyword]["help"])

    @property
    def example(self) -> str:
        """A value that it may take, written in TOML."""
        return str(help_texts()["options"][self.keyword]["example"])

    def names_a_path(self, value: object) -> bool:
        """Tell whether this value of the option is the name of a file or a folder."""
        if not isinstance(value, str):
            return False
        if Trait.TOML_PATH in self.traits:
            return value.lower().endswith(".toml")
        return Trait.PATH in self.traits


class Frame(Protocol):
    """A pandas data frame, named without importing pandas."""

    @property
    def to_dict(self) -> Any: ...


Name = str | int  # a data frame may number its columns
Names = Name | Iterable[Name]
Texts = str | Iterable[str]
Number = float | str  # as text, it may have a decimal comma or a %
File = str | PathLike[str]


class _Columns(TypedDict, total=False):
    truth: Annotated[Name | None, Option("--real COL", Trait.COMMON | Trait.COLUMN)]
    positive: Annotated[object, Option("--positivo VALOR", Trait.COMMON | Trait.INHERITED)]
    models: Annotated[Names | None, Option("--modelo COL…", Trait.COMMON)]
    probabilities: Annotated[Texts | None, Option("--probabilidades PATRÓN…")]
    confidence: Annotated[Name | None, Option("--columna-confianza COL", Trait.COLUMN)]
    kinds: Annotated[
        Mapping[str, str] | Texts | None, Option("--tipo COL=TIPO…", Trait.OF_MODELS | Trait.INHERITED)
    ]
    class_order: Annotated[str | Iterable[object] | None, Option("--clases A,B,C", Trait.NO_ENGINE)]
    order: Annotated[
        Mapping[Any, str | Iterable[object]] | Texts | None,
        Option("--orden COL=A,B,C…", Trait.INHERITED | Trait.COLUMN | Trait.AS_WRITTEN),
    ]
    model_column: Annotated[
        Name | None, Option("--columna-modelo COL", Trait.COLUMN | Trait.AS_WRITTEN | Trait.NO_ENGINE)
    ]
    model_per_file: Annotated[bool | None, Option("--modelo-por-fichero", Trait.NO_ENGINE)]
    matrix_rows: Annotated[str | None, Option("--filas-matriz QUÉ", Trait.NO_ENGINE | Trait.FILE_FORM)]
    lower_is_positive: Annotated[
        Names | None,
        Option("--menor-es-positivo COL…", Trait.TWO_CLASSES | Trait.OF_MODELS | Trait.INHERITED),
    ]
    threshold: Annotated[
        Number | Mapping[str, Number] | Iterable[Number] | None,
        Option("--umbral [COL=]T…", Trait.COMMON | Trait.TWO_CLASSES),
    ]


class _Values(TypedDict, total=False):
    missing: Annotated[object, Option("--sin-dato [COL=]VALOR…", Trait.INHERITED)]
    aliases: Annotated[
        Mapping[Any, object] | Texts | None, Option("--equivale VALOR=CLASE…", Trait.INHERITED)
    ]
    exact_labels: Annotated[bool | None, Option("--etiquetas-exactas", Trait.INHERITED)]
    confirmed: Annotated[Texts | None, Option("--confirmar CÓDIGO…", Trait.INHERITED)]


class _Rows(TypedDict, total=False):
    count: Annotated[Name | None, Option("--recuento COL", Trait.INHERITED | Trait.COLUMN)]
    weight: Annotated[Name | None, Option("--peso COL", Trait.INHERITED | Trait.COLUMN | Trait.DESIGN)]
    subject: Annotated[
        Name | None, Option("--sujeto COL", Trait.INHERITED | Trait.COLUMN | Trait.AS_WRITTEN | Trait.DESIGN)
    ]
    id: Annotated[Name | None, Option("--id COL", Trait.COLUMN | Trait.AS_WRITTEN | Trait.NO_ENGINE)]
    truth_file: Annotated[File | None, Option("--fichero-real FICHERO", Trait.PATH | Trait.NO_ENGINE)]
    where: Annotated[
        Mapping[str, object] | Texts | None, Option("--filtro COL=VALOR…", Trait.COLUMN | Trait.AS_WRITTEN)
    ]
    partition: Annotated[
        Mapping[Any, object] | str | None,
        Option("--particion COL=VALOR", Trait.COLUMN | Trait.AS_WRITTEN | Trait.DESIGN),
    ]
    sample: Annotated[str | None, Option("--muestra TIPO")]
    query: Annotated[str | None, Option("--consulta SQL", Trait.NOT_STORED | Trait.NOT_ON_PAGE)]
    sheet: Annotated[Name | None, Option("--hoja NOMBRE", Trait.NO_ENGINE | Trait.FILE_FORM)]
    decimal: Annotated[str | None, Option("--decimal SIGNO", Trait.FILE_FORM)]
    engine: Annotated[str | None, Option("--motor duckdb", Trait.NOT_ON_PAGE)]


class _Costs(TypedDict, total=False):
    cost_fp: Annotated[
        Number | None,
        Option("--coste-fp COSTE", Trait.COMMON | Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES),
    ]
    cost_fn: Annotated[
        Number | None,
        Option("--coste-fn COSTE", Trait.COMMON | Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES),
    ]
    cost_tp: Annotated[
        Number | None, Option("--coste-vp COSTE", Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES)
    ]
    cost_tn: Annotated[
        Number | None, Option("--coste-vn COSTE", Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES)
    ]
    cost_error: Annotated[Number | None, Option("--coste-error COSTE", Trait.PRICE)]
    cost_matrix: Annotated[
        File | Mapping[Any, Mapping[Any, Number]] | Frame | None,
        Option("--matriz-costes FICHERO", Trait.PATH | Trait.PRICE),
    ]
    cost_use: Annotated[
        Number | Mapping[Any, Number] | Iterable[Number] | None, Option("--coste-uso [COL=]X…", Trait.PRICE)
    ]
    currency: Annotated[str | None, Option("--moneda CÓDIGO", Trait.COMMON | Trait.PRICE)]
    prevalence: Annotated[Number | None, Option("--prevalencia P", Trait.PRICE | Trait.TWO_CLASSES)]
    volume: Annotated[Number | None, Option("--volumen N")]


class _Rule(TypedDict, total=False):
    rule: Annotated[str | None, Option("--regla TIPO", Trait.WATCHED | Trait.TWO_CLASSES | Trait.BY_ROW)]
    cost_review: Annotated[Number | None, Option("--coste-revision COSTE", Trait.PRICE | Trait.BY_ROW)]


class _Limits(TypedDict, total=False):
    capacity: Annotated[
        Number | None, Option("--capacidad P", Trait.LIMIT | Trait.WATCHED | Trait.TWO_CLASSES)
    ]
    review_capacity: Annotated[
        Number | None, Option("--capacidad-revision P", Trait.LIMIT | Trait.WATCHED | Trait.BY_ROW)
    ]
    min_sensitivity: Annotated[
        Number | None, Option("--sensibilidad-minima P", Trait.LIMIT | Trait.WATCHED | Trait.TWO_CLASSES)
    ]
    min_specificity: Annotated[
        Number | None, Option("--especificidad-minima P", Trait.LIMIT | Trait.WATCHED | Trait.TWO_CLASSES)
    ]


class _Slices(TypedDict, total=False):
    groups: Annotated[Names | None, Option("--grupo COL…", Trait.COMMON | Trait.COLUMN | Trait.AS_WRITTEN)]
    bands: Annotated[
        Mapping[Any, Number | Iterable[Number]] | Texts | None, Option("--tramo COL=CORTE…", Trait.WATCHED)
    ]
    reference: Annotated[
        Mapping[Any, object] | Texts | None, Option("--referencia COL=VALOR…", Trait.WATCHED)
    ]
    grade: Annotated[Name | None, Option("--grado COL", Trait.COLUMN | Trait.AS_WRITTEN | Trait.TWO_CLASSES)]
    date: Annotated[Name | None, Option("--fecha COL", Trait.COMMON | Trait.COLUMN | Trait.AS_WRITTEN)]
    period: Annotated[str | None, Option("--periodo PERIODO")]
    maturity: Annotated[str | None, Option("--maduracion PLAZO", Trait.DESIGN | Trait.WATCHED)]
    features: Annotated[
        Names | None, Option("--variable COL…", Trait.COLUMN | Trait.INHERITED | Trait.NO_ENGINE)
    ]
    min_cell: Annotated[Number | None, Option("--minimo-celda N")]


class _Audit(TypedDict, total=False):
    criteria: Annotated[Texts | None, Option("--criterio REGLA…", Trait.COMMON | Trait.WATCHED)]
    warning_criteria: Annotated[Texts | None, Option("--criterio-aviso REGLA…", Trait.WATCHED)]
    previous_report: Annotated[File | None, Option("--informe-anterior INFORME", Trait.COMMON | Trait.PATH)]
    history_folder: Annotated[
        File | None,
        Option("--historial CARPETA", Trait.PATH | Trait.PRESENTATION | Trait.NOT_STORED | Trait.NOT_ON_PAGE),
    ]


class _Reader(TypedDict, total=False):
    context: Annotated[
        File | Mapping[str, object] | None,
        Option("--contexto NOMBRE", Trait.COMMON | Trait.TOML_PATH | Trait.PRESENTATION),
    ]
    names: Annotated[Mapping[Any, str] | Texts | None, Option("--nombre COL=TEXTO…", Trait.PRESENTATION)]
    unit: Annotated[Mapping[str, str] | Texts | None, Option("--unidad [COL=]U…", Trait.TWO_CLASSES)]
    summary_only: Annotated[bool | None, Option("--solo-resumen", Trait.NOT_STORED)]
    omit: Annotated[Texts | None, Option("--omitir SECCION…", Trait.PRESENTATION)]
    locale: Annotated[str | None, Option("--formato-regional REGIÓN")]


class _Document(TypedDict, total=False):
    title: Annotated[str | None, Option("--titulo TEXTO", Trait.PRESENTATION)]
    organisation: Annotated[str | None, Option("--organizacion TEXTO", Trait.PRESENTATION)]
    logo: Annotated[File | None, Option("--logo FICHERO", Trait.PATH | Trait.PRESENTATION)]
    accent: Annotated[str | None, Option("--color COLOR", Trait.PRESENTATION)]
    model_version: Annotated[str | None, Option("--version-modelo TEXTO", Trait.PRESENTATION)]
    intended_use: Annotated[Texts | None, Option("--uso-previsto TEXTO", Trait.PRESENTATION | Trait.PROSE)]
    data_origin: Annotated[Texts | None, Option("--origen-datos TEXTO", Trait.PRESENTATION | Trait.PROSE)]
    limitations: Annotated[Texts | None, Option("--limitaciones TEXTO", Trait.PRESENTATION | Trait.PROSE)]
    conclusions: Annotated[Texts | None, Option("--conclusiones TEXTO", Trait.PRESENTATION | Trait.PROSE)]
    signers: Annotated[Texts | None, Option("--firmante CARGO…", Trait.PRESENTATION)]
    templates: Annotated[
        File | None,
        Option(
            "--plantillas CARPETA", Trait.PATH | Trait.PRESENTATION | Trait.NOT_STORED | Trait.NOT_ON_PAGE
        ),
    ]


class Keywords(_Columns, _Values, _Rows, _Costs, _Rule, _Limits, _Slices, _Audit, _Reader, _Document):
    """The keywords of `evaluate`. None is the same as leaving one out."""


def _declared_in(group: type) -> tuple[Option, ...]:
    """Return the options that annotate a group's fields, each with its keyword filled in."""
    return tuple(replace(hint.__metadata__[0], keyword=name) for name, hint in group.__annotations__.items())


GROUPS = {
    "columns": _declared_in(_Columns),
    "values": _declared_in(_Values),
    "rows": _declared_in(_Rows),
    "costs": _declared_in(_Costs),
    "rule": _declared_in(_Rule),
    "limits": _declared_in(_Limits),
    "slices": _declared_in(_Slices),
    "audit": _declared_in(_Audit),
    "reader": _declared_in(_Reader),
    "document": _declared_in(_Document),
}
OPTIONS = {option.keyword: option for group in GROUPS.values() for option in group}


@cache
def help_texts() -> dict[str, Any]:
    """Load the Spanish help of the commands, the groups of options and the options."""
    return tomllib.loads((files("informe.templates") / "help.toml").read_text(encoding="utf-8"))


@cache
def keywords_with(traits: Trait) -> tuple[str, ...]:
    """Return the keywords of the options that have any of these traits."""
    return tuple(keyword for keyword, option in OPTIONS.items() if option.traits & traits)
