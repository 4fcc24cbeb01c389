"""The truth: its column, its classes, and which of them is the positive one."""

from informe.errors import InputError, listed, quoted, suggestion
from informe.limits import MOST_CLASSES
from informe.reading.dataset import Dataset
from informe.reading.labels import MAYBE_EMPTY, NO, YES, Labels, key_of
from informe.typed import folded

USUAL_NAMES = frozenset(
    {"real", "clase real", "valor real", "etiqueta real", "y real", "observado", "observada", "verdad"}
    | {"y true", "ytrue", "y test", "y", "target", "truth", "ground truth", "true label", "actual"}
    | {"observed", "obs", "label", "class", "clase", "etiqueta", "outcome", "objetivo"}
)


def has_usual_name(name: str) -> bool:
    return folded(name.replace("_", " ")) in USUAL_NAMES


def truth_column(dataset: Dataset, asked: str | None) -> str:
    if asked is not None:
        return dataset.name(asked)
    usual = [name for name in dataset.header if has_usual_name(name)]
    if len(usual) != 1:
        raise InputError(
            f"No se sabe qué columna de {dataset.title} tiene la clase real. Indíquela con --real: "
            f"puede ser {listed(usual or filter(None, dataset.header), 'o', most=30)}."
        )
    return usual[0]


def read_truth(dataset: Dataset, name: str, positive: str | None) -> Labels:
    found = dataset.labels(name)
    if found is None or len(found.spellings.keys() - MAYBE_EMPTY) > MOST_CLASSES:
        raise InputError(
            f"La columna {quoted(name)} de {dataset.title} tiene más de {MOST_CLASSES} valores distintos, "
            "que es el máximo de clases. Indique con --real la columna de la clase observada."
        )
    return found.without(MAYBE_EMPTY - {key_of(positive)} if positive else MAYBE_EMPTY)


def positive_class(truth: Labels, name: str, asked: str | None) -> str | None:
    """The key of the positive class; None if there are more than two and none was asked for."""
    classes = truth.spellings
    if len(classes) < 2:
        holds = f"solo tiene la clase {listed(classes.values())}" if classes else "no tiene ninguna clase"
        raise InputError(
            f"En las filas completas, la columna {quoted(name)} {holds}. Para evaluar un modelo hacen "
            "falta casos de dos clases al menos: revise los datos, o indique otra columna con --real."
        )
    if asked is not None:
        if key_of(asked) not in classes:
            raise InputError(
                f"La clase {quoted(asked)} no aparece en la columna {quoted(name)}."
                f"{suggestion(asked, classes.values())} En --positivo puede poner "
                f"{listed(classes.values(), 'o')}."
            )
        return key_of(asked)
    if len(classes) > 2:
        return None
    if (obvious := obvious_positive(truth)) is None:
        raise InputError(
            f"No se sabe cuál es la clase positiva de la columna {quoted(name)}, es decir, la que se "
            f"quiere detectar. Indíquela con --positivo: {listed(classes.values(), 'o')}."
        )
    return obvious


def obvious_positive(truth: Labels) -> str | None:
    """Of two classes, the yes where the other is a no, or `fraude` beside `no fraude`."""
    if len(truth.keys) != 2:
        return None
    for yes, no in (truth.keys, truth.keys[::-1]):
        denials = {f"{word}{gap}{yes}" for word in ("no", "not", "non", "sin") for gap in " _-"}
        if (yes in YES and no in NO) or no in denials:
            return yes
    return None
