"""The truth: its column, its classes, and which of them is the positive one."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from informe.arrays import Floats
from informe.errors import InputError
from informe.maxima import MOST_CLASSES
from informe.messages import listed, quoted, suggestion
from informe.reading.dataset import Dataset
from informe.reading.roles import evidence
from informe.reading.roles.ambiguity import Alternative, AmbiguityError
from informe.reading.roles.evidence import EQUIVOCAL_NAMES, USUAL_NAMES, Says, says
from informe.reading.roles.guesses import is_identifier
from informe.reading.roles.models import columns_like, patterns_in, predicted_labels
from informe.reading.table import loose, meant_by
from informe.reading.values.labels import BOOLEANS, MAYBE_EMPTY, NO, YES, Labels, in_order, key_of, yes_and_no
from informe.settings.validation import Settings

# MERGED: What is taken for granted unless the user says otherwise, and when the data contradict it.
# MERGED:
# MERGED: A column with a usual name is taken for the truth, and a row for a case.

_MOST_PREDICTIONS_TRIED = 10  # against each other column, in search of a pair that the truth only compares
_MOST_CELLS = 20_000  # of a table of counts
_MOST_COLUMNS = 10  # of such a table, where it has more than classes
_FULL = 0.75  # the share of its cells that it then fills


@dataclass(frozen=True, eq=False)
class Survey:
    """The columns that have no role yet, each read in whatever way it can be."""

    dataset: Dataset
    taken: Collection[str]
    models: Collection[str] = ()  # those that the user named

    @cached_property
    def names(self) -> list[str]:
        return [name for name in self.dataset.header if name not in self.taken and self.dataset.has(name)]

    @cached_property
    def labels(self) -> dict[str, Labels]:
        found = {name: self.dataset.labels(name) for name in self.names}
        found_labels = {name: labels.without(MAYBE_EMPTY) for name, labels in found.items() if labels}
        return {name: labels for name, labels in found_labels.items() if len(labels.keys) > 1}

    @cached_property
    def numbers(self) -> dict[str, Floats]:
        found = {}
        for name in self.names:
            try:
                found[name] = self.dataset.numbers(name)
            except InputError:
                continue
        return found

    @cached_property
    def scores(self) -> dict[str, Floats]:
        """The numbers with more than two values, ids and weights apart."""
        return {
            name: values
            for name, values in self.numbers.items()
            if not (name in self.labels and len(self.labels[name].keys) == 2)
            and not (is_identifier(name, values) or says(name, Says.WEIGHT))
        }

    def is_prediction(self, name: str) -> bool:
        return name in self.models or says(name, Says.PREDICTION)

    def source_of(self, name: str, labels: Labels) -> str | None:
        """The score, or the pattern of a score for each class, that these labels follow from."""
        scores = {other: values for other, values in self.scores.items() if other != name}
        if len(labels.keys) == 2:
            return next((n for n, values in scores.items() if evidence.follows_from(labels, values)), None)
        for pattern in patterns_in(scores, labels):
            by_class = {key_of(slot): scores[n] for n, slot in columns_like(scores, pattern).items()}
            columns = [by_class[key] for key in labels.keys if key in by_class]
            if len(columns) == len(labels.keys) and evidence.is_the_likeliest(labels, np.array(columns).T):
                return pattern
        return None

    def possible_truths(self, names: Sequence[str]) -> list[str]:
        """Those with classes that are no prediction, by their name or by a score; the likeliest first."""
        found = [
            name
            for name in reversed(names)
            if self._has_classes(name) and not (self.is_prediction(name) or says(name, Says.HIT))
        ]
        found.sort(key=lambda name: (not says(name, Says.TRUTH), len(self.labels[name].keys)))
        found = found[: 2 * _MOST_PREDICTIONS_TRIED]
        return [n for n in found if says(n, Says.TRUTH) or not self.source_of(n, self.labels[n])] or found

    def _has_classes(self, name: str) -> bool:
        if name not in self.labels:
            return False
        return len(self.labels[name].keys) == 2 or evidence.are_whole(self.numbers.get(name, np.zeros(1)))


def as_truth(name: str) -> Alternative:
    return Alternative(f"la clase real es {quoted(name)}", {"truth": name})


def refuse_doubtful_truth(survey: Survey, name: str, truth: Labels) -> None:
    """For a column that was taken for the truth by its name alone."""
    if loose(name) in EQUIVOCAL_NAMES and len(truth.keys) > 1:
        _refuse_hits(survey, name, truth)
        _refuse_prediction(survey, name, truth)


def _refuse_prediction(survey: Survey, name: str, truth: Labels) -> None:
    rivals = [other for other in survey.labels if _could_be_predicted_by(survey, other, truth)]
    if not rivals or not (source := survey.source_of(name, truth)):
        return
    if rivals := [n for n in survey.possible_truths(rivals) if not survey.source_of(n, survey.labels[n])]:
        raise AmbiguityError(
            f"En {survey.dataset.title}, {quoted(name)} se deduce de {quoted(source)}, así que parece una "
            "predicción. Si aun así es la clase real, indíquela con --real.",
            [as_truth(rival) for rival in rivals],
        )


def _could_be_predicted_by(survey: Survey, name: str, said: Labels) -> bool:
    """It has the same classes or, with other words for them, it clearly goes with them."""
    own = survey.labels[name].in_terms_of(said)
    if survey.is_prediction(name) or len(own.keys) != len(said.keys):
        return False
    known = ((own.codes >= 0) & (said.codes >= 0)).astype(np.float64)
    link = evidence.association((own.codes == 0).astype(np.float64), said.codes == 0, known)
    return set(own.keys) == set(said.keys) or abs(link.z) >= evidence.CLEAR


def _refuse_hits(survey: Survey, name: str, truth: Labels) -> None:
    for real, said in _pairs_compared_by(survey, truth):
        if not _is_singled_out(survey, truth, real, said):
            readings = [(real, said)] if survey.is_prediction(said) else [(real, said), (said, real)]
            raise AmbiguityError(
                f"En {survey.dataset.title}, {quoted(name)} podría decir solo si coinciden "
                f"{listed([real, said])}. Si aun así es la clase real, indíquela con --real.",
                [_as_pair(survey, *reading) for reading in readings],
            )


def _as_pair(survey: Survey, real: str, said: str) -> Alternative:
    if survey.is_prediction(said):
        return as_truth(real)
    return Alternative(as_truth(real).condition, {"truth": real, "models": [said]})


def _pairs_compared_by(survey: Survey, hit: Labels) -> Iterator[tuple[str, str]]:
    labels = survey.labels
    likeliest = sorted(labels, key=lambda name: (not survey.is_prediction(name), says(name, Says.TRUTH)))
    for said in likeliest[:_MOST_PREDICTIONS_TRIED]:
        for real in labels:
            if real == said or survey.is_prediction(real) or says(real, Says.HIT) or says(said, Says.HIT):
                continue
            own, answers = labels[real], labels[said].in_terms_of(labels[real])
            is_comparable = answers.spellings.keys() <= own.spellings.keys()
            if is_comparable and evidence.tells_agreement(hit, own.codes, answers.positions_in(own.keys)):
                yield real, said


def _is_singled_out(survey: Survey, truth: Labels, rival: str, said: str) -> bool:
    """With two classes, each of the three columns tells whether the other two agree."""
    spelt, rival_spelt, answers = (
        {text.lower() for text in labels.spellings.values()}
        for labels in (truth, survey.labels[rival], survey.labels[said])
    )
    if says(rival, Says.TRUTH) or len(rival_spelt) > 2 or (spelt <= BOOLEANS.keys() and spelt != answers):
        return False
    if (spelt == answers) != (rival_spelt == answers):
        return spelt == answers  # a prediction is spelt like the truth
    source = survey.source_of(said, survey.labels[said])
    if source not in survey.scores:
        return False
    own, rivals = (
        evidence.association(survey.scores[source], labels.codes == 0, (labels.codes >= 0).astype(np.float64))
        for labels in (truth, survey.labels[rival])
    )
    return abs(own.z) > abs(rivals.z) + 1


def refuse_table_of_counts(survey: Survey, truth: Labels) -> None:
    """One row for each cell of a cross table, beside whole numbers."""
    if survey.dataset.size > _MOST_CELLS:
        return
    answers = {n: said for n in survey.labels if (said := predicted_labels(survey.dataset, n, truth))}
    found = []
    for name in survey.names:
        is_named = says(name, Says.COUNT)
        if name in survey.models or name in answers or not (answers or is_named):
            continue
        if _has_a_row_per_cell(survey, name, truth, list(answers.values())) and name in survey.numbers:
            values = survey.numbers[name]
            is_other = says(name, Says.PREDICTION, Says.SCORE) or is_identifier(name, values)
            if evidence.are_whole(values) and (values >= 0).all() and (is_named or not is_other):
                found.append(name)
    if found:
        found = [name for name in found if says(name, Says.COUNT)] or found
        raise AmbiguityError(
            f"En {survey.dataset.title} hay una fila por cada combinación de valores, así que parece una "
            f"tabla de recuentos. Si cada fila es un solo caso, quite de los datos {listed(found)}.",
            [Alternative(f"{quoted(name)} es el número de casos", {"count": name}) for name in found],
        )


def _has_a_row_per_cell(survey: Survey, name: str, truth: Labels, answers: Sequence[Labels]) -> bool:
    """Of the confusion matrix or, broken down by groups or scores, of all the other columns."""
    if 0 < len(answers) <= 3 and evidence.share_of_cells([truth, *answers]):
        return True
    if len(survey.dataset.header) > _MOST_COLUMNS:
        return False
    others = [survey.dataset.labels(n) for n in survey.dataset.header if n != name and survey.dataset.has(n)]
    columns = [labels for labels in others if labels]
    return 1 < len(columns) == len(others) and evidence.share_of_cells(columns) >= _FULL


_TO_START_A_CHAIN = (
    " Si aún no hay resultados y quiere un informe de referencia, indique --modelo, --positivo y, si las "
    "clases no son sí y no, su --orden."
)


def truth_column(dataset: Dataset, asked: str | None) -> str:
    """By name alone, so that a header is enough."""
    if asked is not None:
        return dataset.name(asked)
    usual = [name for name in dataset.header if loose(name) in USUAL_NAMES]
    if len(usual) == 1:
        return usual[0]
    cause = f"No se sabe qué columna de {dataset.title} tiene la clase real."
    names = usual or [name for name in dataset.header if name]
    if possible := Survey(dataset, ()).possible_truths(names):
        raise AmbiguityError(cause, [as_truth(name) for name in possible])
    names = [name for name in names if not says(name, Says.PREDICTION)] or names
    raise AmbiguityError(f"{cause} Indíquela con --real: puede ser {listed(names, 'o', most=30)}.")


def settled_truth(dataset: Dataset, settings: Settings, known: Sequence[str] = ()) -> tuple[str, Labels]:
    """The truth's column and its labels, unless it was guessed and the data suggest another."""
    name = truth_column(dataset, settings.truth)
    truth = read_truth(dataset, name, settings, known)
    if settings.truth is None and settings.truth_file is None:
        refuse_doubtful_truth(survey_of(dataset, settings, name), name, truth)
    return name, truth


def survey_of(dataset: Dataset, settings: Settings, truth_name: str) -> Survey:
    models = [name for typed in settings.models for name in meant_by(typed, dataset.header)]
    return Survey(dataset, {truth_name, *map(dataset.name, settings.columns())}, models)


def read_truth(dataset: Dataset, name: str, settings: Settings, known: Sequence[str] = ()) -> Labels:
    """`known` are the classes of an earlier report, which settle what `NA` or `None` means."""
    found = dataset.labels(name)
    if found is None or len(found.spellings.keys() - MAYBE_EMPTY) > MOST_CLASSES:
        raise InputError(
            f"La columna {quoted(name)} de {dataset.title} tiene más de {MOST_CLASSES} valores distintos, "
            "que es el máximo de clases. Indique con --real la columna de la clase observada."
        )
    named = {key_of(settings.positive)} if settings.positive else set()
    doubtful = (MAYBE_EMPTY & found.spellings.keys()) - named - ({"-"} if "+" in found.spellings else set())
    if known:
        return _one_yes_and_one_no(found.without(doubtful - set(map(key_of, known))), named)
    if len(found.keys) == 2 and len(doubtful) == 1 and not found.spellings.keys() & {"0", "1"}:
        return found  # without it there would be one class only
    predicted = {key for key in doubtful if _is_predicted(dataset, name, found, key)}
    return _one_yes_and_one_no(found.without(doubtful - predicted), named)


def _is_predicted(dataset: Dataset, name: str, truth: Labels, key: str) -> bool:
    """`None` is a class if another column answers it as a model would: mostly there, but not only there."""
    classes = truth.spellings.keys() - MAYBE_EMPTY
    if not key.isalpha() or classes <= YES | NO or not any(map(str.isalpha, "".join(classes))):
        return False
    real = truth.among({key})
    for other in dataset.header:
        if (
            other != name
            and dataset.has(other)
            and (found := dataset.labels(other))
            and classes & set(found.keys)
        ):
            said = found.among({key})
            if (said & real).sum() >= real.sum() / 2 and (said != real).any():
                return True
    return False


def _one_yes_and_one_no(truth: Labels, named: set[str]) -> Labels:
    """Typed by several people, a column may mix `sí`, `S` and `1`."""
    sides = yes_and_no(truth.keys)
    if len(truth.keys) <= 2 or not sides or not all(sides):
        return truth
    keys = [max(side, key=lambda key: (key in named, len(key))) for side in sides]
    return truth.in_terms_of(Labels({key: truth.spellings[key] for key in keys}, truth.codes))


def with_awaited_classes(truth: Labels, name: str, settings: Settings) -> Labels:
    """An empty truth starts a chain of audits, if the settings leave nothing to be guessed from it."""
    if truth.spellings or not (settings.positive and settings.models):
        return truth
    classes = settings.order.get(name, ())
    if not classes and key_of(settings.positive) in YES:
        classes = ("0" if key_of(settings.positive) == "1" else "no", settings.positive)
    spellings = {key_of(label): label for label in classes}
    return Labels({key: spellings[key] for key in in_order(spellings)}, truth.codes)


def positive_class(truth: Labels, name: str, asked: str | None) -> str | None:
    """The key of the positive class; None if there are more than two and none was asked for."""
    classes = truth.spellings
    if len(classes) < 2:
        holds = f"solo tiene la clase {listed(classes.values())}" if classes else "no tiene ninguna clase"
        raise InputError(
            f"En las filas completas, la columna {quoted(name)} {holds}. Para evaluar un modelo hacen "
            "falta casos de dos clases al menos: revise los datos, o indique otra columna con --real."
            + ("" if classes else _TO_START_A_CHAIN)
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
        rarer_first = sorted(classes, key=lambda key: int(truth.among({key}).sum()))
        raise AmbiguityError(
            f"No se sabe cuál es la clase positiva de la columna {quoted(name)}.",
            [
                Alternative(f"se quiere detectar {quoted(classes[key])}", {"positive": classes[key]})
                for key in rarer_first
            ],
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
