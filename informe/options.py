"""Every option, declared once for the command line, the settings file and `evaluate`.

Nothing heavy is imported here, so that `--help` answers at once.
"""

from dataclasses import dataclass


@dataclass(frozen=True)
class Option:
    keyword: str
    flag: str
    metavar: str
    help: str
    repeated: bool = False


GROUPS: dict[str, tuple[Option, ...]] = {
    "Qué hay en los datos": (
        Option("truth", "--real", "COL", "columna con la clase observada"),
        Option(
            "positive",
            "--positivo",
            "VALOR",
            "clase que se quiere detectar; si hay más de dos, se compara con todas las demás",
        ),
        Option(
            "models",
            "--modelo",
            "COL",
            "columna de puntuaciones o de clases predichas; la primera es el modelo que se valida",
            repeated=True,
        ),
        Option(
            "lower_is_positive",
            "--menor-es-positivo",
            "COL",
            "modelo en el que una puntuación baja indica un positivo",
            repeated=True,
        ),
        Option(
            "threshold",
            "--umbral",
            "[COL=]T",
            "punto de corte en uso: se señalan los casos que lo alcanzan",
            repeated=True,
        ),
        Option("count", "--recuento", "COL", "columna que dice cuántos casos representa cada fila"),
        Option(
            "sample",
            "--muestra",
            "TIPO",
            "relación de los datos con el ajuste del modelo: entrenamiento, prueba o externa",
        ),
    ),
    "Cuánto cuesta equivocarse": (
        Option("cost_fp", "--coste-fp", "COSTE", "coste de una falsa alarma (falso positivo)"),
        Option("cost_fn", "--coste-fn", "COSTE", "coste de un positivo no detectado (falso negativo)"),
        Option(
            "currency",
            "--moneda",
            "CÓDIGO",
            "moneda de los costes, como EUR o MXN; sin ella, los costes son pesos relativos",
        ),
    ),
}

OPTIONS = {option.keyword: option for group in GROUPS.values() for option in group}
