"""What an earlier report settles about these data: the classes, and the rules in use."""

from dataclasses import replace

import numpy as np

from informe.cases import Classifier, Scorer
from informe.errors import InputError
from informe.messages import listed, quoted
from informe.reading.dataset import Dataset
from informe.reading.roles.costs import cost_columns, have_same_amounts
from informe.reading.roles.evidence import USUAL_NAMES
from informe.reading.roles.orders import keys_of
from informe.reading.table import loose
from informe.reading.values.labels import Labels, in_order, key_of
from informe.results.audit import Earlier, changed_settings
from informe.settings.validation import Settings


def with_earlier_truth(dataset: Dataset, settings: Settings, earlier: Earlier | None) -> Settings:
    """The settings, with the earlier report's truth column where they and the data name none."""
    if earlier is None:
        return settings
    has_usual = any(loose(name) in USUAL_NAMES for name in dataset.header)
    if settings.truth or (has_usual and not dataset.has(earlier.truth_column)):
        return settings
    return settings.model_copy(update={"truth": earlier.truth_column})


def with_earlier_classes(
    truth: Labels, name: str, asked: str | None, earlier: Earlier
) -> tuple[Labels, str | None]:
    """The truth, with a place for the classes that are yet to occur, and the key of the positive one."""
    known = Labels({key_of(label): label for label in earlier.classes}, np.empty(0, dtype=np.int64))
    positive = None if earlier.positive is None else key_of(earlier.positive)
    if asked is not None and _key_among(known, asked) != positive:
        before = f"era {quoted(earlier.positive)}" if positive else "no había una"
        raise InputError(
            f"La clase positiva es {quoted(asked)}, y en el informe anterior {before}: no se pueden "
            "comparar. Revise --positivo o quite --informe-anterior."
        )
    truth = truth.in_terms_of(known)
    if (new := truth.spellings.keys() - known.spellings.keys()) and len(known.keys) == 2:
        raise InputError(
            f"La columna {quoted(name)} contiene "
            f"{listed(truth.spellings[key] for key in sorted(new))}, y las "
            f"clases del informe anterior eran {listed(earlier.classes)}. Escríbalas igual, o vacíe la "
            "celda de los casos que aún no tienen resultado."
        )
    spellings = known.spellings | truth.spellings
    keys = in_order(spellings)
    return Labels({key: spellings[key] for key in keys}, truth.positions_in(keys)), positive


def _key_among(known: Labels, label: str) -> str:
    """`sí` is the class that the earlier report wrote as `1`."""
    alone = Labels({key_of(label): label}, np.zeros(1, np.int64))
    return alone.in_terms_of(known).keys[0]


def with_earlier_rule(model: Scorer, earlier: Earlier, settings: Settings) -> Scorer:
    """An audit judges the rule in use."""
    before = earlier.model(model.name)
    if before is not None and keys_of(before.levels) != keys_of(model.levels):
        had = f"tenía el --orden {quoted(','.join(before.levels))}" if before.levels else "no tenía --orden"
        raise InputError(
            f"En el informe anterior, {quoted(model.name)} {had}, y con otra escala no se pueden comparar "
            "sus puntuaciones. Use la misma, o quite --informe-anterior."
        )
    if before is None or model.threshold is not None or model.kind == "label":
        return model
    if before.threshold is None and before.rule is None:
        return model
    if before.lower_is_positive != model.lower_is_positive:
        raise InputError(
            f"En el informe anterior, {quoted(model.name)} "
            f"{'llevaba' if before.lower_is_positive else 'no llevaba'} "
            "--menor-es-positivo, así que su umbral no sirve ahora. Use la misma opción, o dé otro --umbral."
        )
    threshold = None if before.threshold is None else model.direction.turned(before.threshold)
    model = replace(model, threshold=threshold, inherits_threshold=True)
    if before.rule is None:
        return model
    if before.rule.steps:
        _refuse_other_amounts(model.name, earlier.watched, settings)
    elif settings.cost_fp is not None and settings.cost_review is None:
        raise InputError(
            f"En el informe anterior, {quoted(model.name)} enviaba casos a revisión, y sin --coste-revision "
            "no se sabe lo que cuesta esa regla. Indíquelo o, para juzgar otra, dé un --umbral."
        )
    return replace(model, inherited=before.rule.cutoffs(lower_is_positive=model.lower_is_positive))


def _refuse_other_amounts(model: str, before: Settings, now: Settings) -> None:
    if have_same_amounts(before, now):
        return
    columns = cost_columns(before)
    if len(columns) == 1:
        basis, remedy = f"de la columna {quoted(columns[0])}", "Indíquela como única columna de costes"
    else:
        basis, remedy = "de la razón entre sus costes", "Indique los mismos costes que entonces"
    raise InputError(
        f"En el informe anterior, el umbral de {quoted(model)} dependía, en cada caso, {basis} "
        f"(--regla por-caso). {remedy} (--coste-fn, --coste-fp) o, para juzgar otra regla, dé un --umbral."
    )


def with_earlier_review(model: Classifier, earlier: Earlier, settings: Settings) -> Classifier:
    """With more than two classes, the rule is a cost matrix and the expected cost from which it reviews."""
    before = earlier.model(model.name)
    if before is None or before.kind == "label" or model.probabilities is None:
        return model
    same_matrix = "cost_matrix" not in changed_settings(earlier.watched, settings)
    if before.rule is None or before.rule.review is None:
        return replace(model, inherits_rule=same_matrix and settings.cost_review is not None)
    reviewed = f"En el informe anterior, {quoted(model.name)} enviaba casos a revisión"
    if not same_matrix:
        raise InputError(
            f"{reviewed} según su coste esperado, y esa regla solo vale con la misma --matriz-costes. "
            "Indique la de entonces o, para elegir otra regla, quite --informe-anterior."
        )
    if settings.cost_review is None:
        raise InputError(
            f"{reviewed}, y sin --coste-revision no se sabe lo que cuesta esa regla. Indíquelo o, para "
            "juzgar el modelo sin revisión, quite --informe-anterior."
        )
    return replace(model, inherits_rule=True, review_from=before.rule.review.threshold)
