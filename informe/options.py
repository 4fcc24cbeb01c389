"""Every option, declared once for the command line, the settings file and `evaluate`.

A declaration gives the keyword, what Python callers may pass, and the `Option`. What the value becomes once
it is read is its field in `Settings`. Nothing heavy is imported here, so that `--help` answers at once.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from enum import Flag, auto
from os import PathLike
from typing import Annotated, Any, Protocol, TypedDict


class Trait(Flag):
    """What the rest of the product needs to know of an option."""

    NONE = 0
    COLUMN = auto()  # its text names columns, for something other than a model
    AS_WRITTEN = auto()  # the cells of those columns are not numbers: 1.10 is not 1.1
    PATH = auto()  # its text names a file or a folder
    TOML_PATH = auto()  # the same, but only if it ends in .toml
    FILE_FORM = auto()  # describes how the data were saved, and not the cases
    NO_ENGINE = auto()  # an engine, which returns only counts, refuses it
    DESIGN = auto()  # says how the rows were sampled: an engine refuses it, but it must not be left out
    TWO_CLASSES = auto()  # means nothing with more
    BY_ROW = auto()  # asks for a rule that is chosen from the rows themselves, so an engine refuses it
    LIMIT = auto()  # bounds the rules that may be recommended
    WATCHED = auto()  # an audit says when it changes
    PRICE = auto()  # watched too, and costs cannot be compared across a change
    PRESENTATION = auto()  # bears on no figure, so the annex does not list it
    NOT_STORED = auto()  # only chooses how the results are printed this time


@dataclass(frozen=True)
class Option:
    usage: str  # the flag, what follows it, and … if it may be repeated
    example: str  # a value, in TOML
    help: str
    traits: Trait = Trait.NONE
    keyword: str = ""  # filled in with the name under which it is declared

    @property
    def flag(self) -> str:
        return self.usage.split()[0]

    @property
    def key(self) -> str:
        """Its name in informe.toml."""
        return self.flag.removeprefix("--").replace("-", "_")

    @property
    def metavar(self) -> str:
        return self.usage.partition(" ")[2].removesuffix("…")

    @property
    def repeated(self) -> bool:
        return self.usage.endswith("…")

    def names_a_path(self, value: object) -> bool:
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
    truth: Annotated[
        Name | None,
        Option(
            "--real COL",
            '"fraude"',
            "columna con la clase observada, o un patrón como real_{clase} si hay una de 0 y 1 por clase",
            Trait.COLUMN,
        ),
    ]
    positive: Annotated[
        object,
        Option(
            "--positivo VALOR",
            '"sí"',
            "clase que se quiere detectar; si hay más de dos, se compara con todas las demás",
        ),
    ]
    models: Annotated[
        Names | None,
        Option(
            "--modelo COL…",
            '["bosque", "logistica"]',
            "columna de puntuaciones, de clases predichas o de vectores de probabilidades, o un patrón como "
            "p_{clase}; se valida el modelo que se nombre primero",
        ),
    ]
    probabilities: Annotated[
        Texts | None,
        Option(
            "--probabilidades PATRÓN…",
            '["p_{clase}"]',
            "modelo con una columna por clase: el nombre de esas columnas, con {clase} en lugar de la clase",
        ),
    ]
    confidence: Annotated[
        Name | None,
        Option(
            "--columna-confianza COL",
            '"confianza"',
            "columna con la confianza del modelo en la clase que predice",
            Trait.COLUMN,
        ),
    ]
    kinds: Annotated[
        Mapping[str, str] | Texts | None,
        Option(
            "--tipo COL=TIPO…",
            '{ bosque = "puntuacion" }',
            "corrige el tipo de un modelo: etiqueta, probabilidad, puntuacion o logit",
        ),
    ]
    class_order: Annotated[
        str | Iterable[object] | None,
        Option(
            "--clases A,B,C",
            '["gato", "pato", "perro"]',
            "clase de cada índice 0, 1, 2…, si las predicciones, las columnas o los vectores usan índices",
            Trait.NO_ENGINE,
        ),
    ]
    order: Annotated[
        Mapping[Any, str | Iterable[object]] | Texts | None,
        Option(
            "--orden COL=A,B,C…",
            '{ riesgo = ["bajo", "medio", "alto"] }',
            "etiquetas de una columna, de menor a mayor: convierte un modelo en una puntuación, y ordena "
            "clases, grupos, grados o particiones",
            Trait.COLUMN | Trait.AS_WRITTEN,
        ),
    ]
    matrix_rows: Annotated[
        str | None,
        Option(
            "--filas-matriz QUÉ",
            '"real"',
            "si los datos son una matriz de confusión, qué son sus filas: real o prediccion",
            Trait.NO_ENGINE | Trait.FILE_FORM,
        ),
    ]
    lower_is_positive: Annotated[
        Names | None,
        Option(
            "--menor-es-positivo COL…",
            '["solvencia"]',
            "modelo en el que una puntuación baja indica un positivo",
            Trait.TWO_CLASSES,
        ),
    ]
    threshold: Annotated[
        Number | Mapping[str, Number] | Iterable[Number] | None,
        Option(
            "--umbral [COL=]T…",
            "0.5",
            "punto de corte en uso: se señalan los casos que lo alcanzan; con --orden, es una etiqueta",
            Trait.TWO_CLASSES,
        ),
    ]


class _Rows(TypedDict, total=False):
    count: Annotated[
        Name | None,
        Option(
            "--recuento COL", '"casos"', "columna que dice cuántos casos representa cada fila", Trait.COLUMN
        ),
    ]
    weight: Annotated[
        Name | None,
        Option(
            "--peso COL",
            '"peso"',
            "columna con el peso de muestreo de cada fila, de cero en adelante",
            Trait.COLUMN | Trait.DESIGN,
        ),
    ]
    subject: Annotated[
        Name | None,
        Option(
            "--sujeto COL",
            '"cliente"',
            "columna con el cliente, paciente o documento, si uno mismo puede tener varias filas",
            Trait.COLUMN | Trait.AS_WRITTEN | Trait.DESIGN,
        ),
    ]
    id: Annotated[
        Name | None,
        Option(
            "--id COL",
            '"expediente"',
            "columna que identifica cada caso",
            Trait.COLUMN | Trait.AS_WRITTEN | Trait.NO_ENGINE,
        ),
    ]
    truth_file: Annotated[
        File | None,
        Option(
            "--fichero-real FICHERO",
            '"resultados.csv"',
            "otro fichero con la clase observada, que se une por el identificador",
            Trait.PATH | Trait.NO_ENGINE,
        ),
    ]
    where: Annotated[
        Mapping[str, object] | Texts | None,
        Option(
            "--filtro COL=VALOR…",
            '{ particion = "prueba" }',
            'usa solo las filas con ese valor, o las que cumplen una comparación como "edad>=50" o '
            '"fecha<2026-07-01"',
            Trait.COLUMN | Trait.AS_WRITTEN,
        ),
    ]
    partition: Annotated[
        Mapping[Any, object] | str | None,
        Option(
            "--particion COL=VALOR",
            '{ muestra = "posterior" }',
            "el informe trata de las filas con ese valor, y las compara con las de cada uno de los demás",
            Trait.COLUMN | Trait.AS_WRITTEN | Trait.DESIGN,
        ),
    ]
    sample: Annotated[
        str | None,
        Option(
            "--muestra TIPO",
            '"prueba"',
            "relación de los datos con el ajuste del modelo: entrenamiento, prueba o externa",
        ),
    ]
    sheet: Annotated[
        Name | None,
        Option(
            "--hoja NOMBRE",
            '"Datos"',
            "hoja del libro de Excel o de OpenDocument",
            Trait.NO_ENGINE | Trait.FILE_FORM,
        ),
    ]
    decimal: Annotated[
        str | None,
        Option(
            "--decimal SIGNO",
            '"coma"',
            "signo decimal de los datos, si no se deduce de ellos: coma o punto",
            Trait.FILE_FORM,
        ),
    ]
    engine: Annotated[
        str | None,
        Option(
            "--motor duckdb",
            '"duckdb"',
            "lee los datos sin cargarlos en memoria, para ficheros o carpetas Parquet o CSV muy grandes",
        ),
    ]


class _Costs(TypedDict, total=False):
    cost_fp: Annotated[
        Number | None,
        Option(
            "--coste-fp COSTE",
            "5",
            "coste de una falsa alarma (falso positivo): un número o una columna",
            Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES,
        ),
    ]
    cost_fn: Annotated[
        Number | None,
        Option(
            "--coste-fn COSTE",
            "120",
            "coste de un positivo no detectado (falso negativo): un número o una columna",
            Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES,
        ),
    ]
    cost_tp: Annotated[
        Number | None,
        Option(
            "--coste-vp COSTE",
            "0",
            "coste de un positivo detectado; una ganancia es un coste negativo",
            Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES,
        ),
    ]
    cost_tn: Annotated[
        Number | None,
        Option(
            "--coste-vn COSTE",
            "0",
            "coste de un negativo sin señalar",
            Trait.COLUMN | Trait.PRICE | Trait.TWO_CLASSES,
        ),
    ]
    cost_matrix: Annotated[
        File | Mapping[Any, Mapping[Any, Number]] | Frame | None,
        Option(
            "--matriz-costes FICHERO",
            '"costes.csv"',
            "costes con varias clases: las reales en la primera columna y las predichas en la cabecera",
            Trait.PATH | Trait.PRICE,
        ),
    ]
    currency: Annotated[
        str | None,
        Option(
            "--moneda CÓDIGO",
            '"EUR"',
            "moneda de los costes, como EUR o MXN; sin ella, los costes son relativos",
            Trait.PRICE,
        ),
    ]
    prevalence: Annotated[
        Number | None,
        Option(
            "--prevalencia P",
            '"2%"',
            "proporción de positivos allí donde se usará el modelo",
            Trait.PRICE | Trait.TWO_CLASSES,
        ),
    ]
    volume: Annotated[
        Number | None, Option("--volumen N", "250000", "casos al año, para calcular los costes anuales")
    ]


class _Rule(TypedDict, total=False):
    rule: Annotated[
        str | None,
        Option(
            "--regla TIPO",
            '"por-caso"',
            "regla que se recomienda: umbral (uno solo para todos los casos, si no se indica) o por-caso "
            "(el umbral depende de los costes de cada caso)",
            Trait.WATCHED | Trait.TWO_CLASSES | Trait.BY_ROW,
        ),
    ]
    cost_review: Annotated[
        Number | None,
        Option(
            "--coste-revision COSTE",
            "8",
            "coste de que una persona revise un caso dudoso; se supone que acierta",
            Trait.PRICE | Trait.BY_ROW,
        ),
    ]


class _Limits(TypedDict, total=False):
    capacity: Annotated[
        Number | None,
        Option(
            "--capacidad P",
            '"10%"',
            "proporción máxima de casos que se pueden señalar",
            Trait.LIMIT | Trait.WATCHED | Trait.TWO_CLASSES,
        ),
    ]
    review_capacity: Annotated[
        Number | None,
        Option(
            "--capacidad-revision P",
            '"5%"',
            "proporción máxima de casos que se pueden enviar a revisión",
            Trait.LIMIT | Trait.WATCHED | Trait.BY_ROW,
        ),
    ]
    min_sensitivity: Annotated[
        Number | None,
        Option(
            "--sensibilidad-minima P",
            '"95%"',
            "proporción de los positivos que hay que detectar",
            Trait.LIMIT | Trait.WATCHED | Trait.TWO_CLASSES,
        ),
    ]
    min_specificity: Annotated[
        Number | None,
        Option(
            "--especificidad-minima P",
            '"90%"',
            "proporción de los negativos que hay que dejar sin señalar",
            Trait.LIMIT | Trait.WATCHED | Trait.TWO_CLASSES,
        ),
    ]


class _Slices(TypedDict, total=False):
    groups: Annotated[
        Names | None,
        Option(
            "--grupo COL…",
            '["region"]',
            "columna por cuyos valores se desglosan los resultados",
            Trait.COLUMN | Trait.AS_WRITTEN,
        ),
    ]
    bands: Annotated[
        Mapping[Any, Number | Iterable[Number]] | Texts | None,
        Option(
            "--tramo COL=CORTE…",
            "{ edad = [40, 65] }",
            "valor en el que empieza un tramo de un --grupo numérico; se repite para cada corte",
            Trait.WATCHED,
        ),
    ]
    reference: Annotated[
        Mapping[Any, object] | Texts | None,
        Option(
            "--referencia COL=VALOR…",
            '{ region = "Norte" }',
            "grupo con el que se comparan los demás de esa columna; si no se indica, el más numeroso",
            Trait.WATCHED,
        ),
    ]
    grade: Annotated[
        Name | None,
        Option(
            "--grado COL",
            '"grado"',
            "columna con el grado de calificación, para contrastar en cada uno las probabilidades del modelo",
            Trait.COLUMN | Trait.AS_WRITTEN | Trait.TWO_CLASSES,
        ),
    ]
    date: Annotated[
        Name | None,
        Option(
            "--fecha COL",
            '"fecha"',
            "columna con la fecha de cada caso, para ver la evolución",
            Trait.COLUMN | Trait.AS_WRITTEN,
        ),
    ]
    period: Annotated[
        str | None,
        Option(
            "--periodo PERIODO",
            '"trimestre"',
            "cómo se agrupan las fechas: mes (si no se indica), trimestre o año",
        ),
    ]


class _Audit(TypedDict, total=False):
    criteria: Annotated[
        Texts | None,
        Option(
            "--criterio REGLA…",
            '["auc>=0,75", "sensibilidad>=80%"]',
            'criterio de aceptación, fijado de antemano, como "auc>=0,75"; decide el código de salida',
            Trait.WATCHED,
        ),
    ]
    previous_report: Annotated[
        File | None,
        Option(
            "--informe-anterior INFORME",
            '"anterior.json"',
            "informe del periodo anterior, en JSON o en PDF, con el que se compara este",
            Trait.PATH,
        ),
    ]


class _Reader(TypedDict, total=False):
    context: Annotated[
        File | Mapping[str, object] | None,
        Option(
            "--contexto NOMBRE",
            '"fraude"',
            "vocabulario del informe: fraude, salud, pronostico, credito, justicia, reincidencia, personal, "
            "campaña o un fichero .toml propio",
            Trait.TOML_PATH | Trait.PRESENTATION,
        ),
    ]
    names: Annotated[
        Mapping[Any, str] | Texts | None,
        Option(
            "--nombre COL=TEXTO…",
            '{ bosque = "Bosque aleatorio" }',
            "nombre con el que el informe se refiere a un modelo, en vez del de su columna",
            Trait.PRESENTATION,
        ),
    ]
    unit: Annotated[
        Mapping[str, str] | Texts | None,
        Option(
            "--unidad [COL=]U…",
            '"mmHg"',
            "unidad de una columna que es una medición, como mmHg; con ella no se lee como probabilidad",
            Trait.TWO_CLASSES,
        ),
    ]
    summary_only: Annotated[
        bool | None,
        Option(
            "--solo-resumen",
            "true",
            "escribe solo el resumen, con las conclusiones y las firmas, sin adjuntar los resultados",
            Trait.NOT_STORED,
        ),
    ]
    omit: Annotated[
        Texts | None,
        Option(
            "--omitir SECCION…",
            '["Glosario", "Otros umbrales"]',
            "quita de las páginas el apartado que lleva ese título; el informe dice cuáles faltan",
            Trait.PRESENTATION,
        ),
    ]
    locale: Annotated[
        str | None,
        Option(
            "--formato-regional REGIÓN",
            '"es_MX"',
            "cómo se escriben los números y las fechas; si no se indica, es_ES",
        ),
    ]


class _Document(TypedDict, total=False):
    title: Annotated[
        str | None,
        Option(
            "--titulo TEXTO", '"Validación del modelo de fraude"', "título del informe", Trait.PRESENTATION
        ),
    ]
    organisation: Annotated[
        str | None,
        Option(
            "--organizacion TEXTO", '"Dirección de Riesgos"', "quién emite el informe", Trait.PRESENTATION
        ),
    ]
    logo: Annotated[
        File | None,
        Option(
            "--logo FICHERO", '"logo.png"', "logotipo, en PNG, JPEG o SVG", Trait.PATH | Trait.PRESENTATION
        ),
    ]
    accent: Annotated[
        str | None,
        Option("--color COLOR", '"#12395b"', "color de los títulos, en hexadecimal", Trait.PRESENTATION),
    ]
    model_version: Annotated[
        str | None,
        Option("--version-modelo TEXTO", '"2.1"', "versión del modelo que se valida", Trait.PRESENTATION),
    ]
    intended_use: Annotated[
        Texts | None,
        Option(
            "--uso-previsto TEXTO",
            '"Priorizar revisiones."',
            "para qué se usará el modelo",
            Trait.PRESENTATION,
        ),
    ]
    data_origin: Annotated[
        Texts | None,
        Option("--origen-datos TEXTO", '"Pagos de 2025."', "de dónde proceden los datos", Trait.PRESENTATION),
    ]
    limitations: Annotated[
        Texts | None,
        Option(
            "--limitaciones TEXTO",
            '"No cubre pagos en divisa."',
            "limitaciones conocidas",
            Trait.PRESENTATION,
        ),
    ]
    conclusions: Annotated[
        Texts | None,
        Option("--conclusiones TEXTO", '"Pendientes."', "conclusiones de quien valida", Trait.PRESENTATION),
    ]
    signers: Annotated[
        Texts | None,
        Option(
            "--firmante CARGO…",
            '["Validación", "Dirección de Riesgos"]',
            "cargo de quien firma; cada uno tiene su campo de firma en el PDF",
            Trait.PRESENTATION,
        ),
    ]
    templates: Annotated[
        File | None,
        Option(
            "--plantillas CARPETA",
            '"plantillas"',
            "carpeta con plantillas u hojas de estilo que sustituyen a las incluidas",
            Trait.PATH | Trait.PRESENTATION | Trait.NOT_STORED,
        ),
    ]


class Keywords(_Columns, _Rows, _Costs, _Rule, _Limits, _Slices, _Audit, _Reader, _Document):
    """The keywords of `evaluate`. None is the same as leaving one out."""


def _declared_in(group: type) -> tuple[Option, ...]:
    return tuple(replace(hint.__metadata__[0], keyword=name) for name, hint in group.__annotations__.items())


GROUPS = {
    "La clase real y los modelos": _declared_in(_Columns),
    "Qué filas se leen, y cómo": _declared_in(_Rows),
    "Cuánto cuesta equivocarse": _declared_in(_Costs),
    "Qué tipo de regla se busca": _declared_in(_Rule),
    "Límites que debe respetar la regla": _declared_in(_Limits),
    "Desgloses": _declared_in(_Slices),
    "Validación y auditoría": _declared_in(_Audit),
    "Para quien lo lee": _declared_in(_Reader),
    "El documento que se firma": _declared_in(_Document),
}
OPTIONS = {option.keyword: option for group in GROUPS.values() for option in group}


def keywords_with(traits: Trait) -> tuple[str, ...]:
    """Those of the options that have any of these traits."""
    return tuple(keyword for keyword, option in OPTIONS.items() if option.traits & traits)


def cost_flag(cell: str) -> str:
    """The flag that prices a cell of the matrix: `tp` has --coste-vp."""
    return OPTIONS[f"cost_{cell}"].flag
