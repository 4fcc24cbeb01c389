"""Codes, typos, blanks and repeats in clean data give the right figures, or a question that leads there."""

import numpy as np
import pytest

import informe

CLASSES = [("sí", "no"), ("1", "0"), ("maligno", "benigno"), ("factura", "envío", "soporte")]
NO_OUTCOME = ["9", "-1", "99", "pendiente", "Desconocido", "NS/NC", "", "NA"]
DECORATIONS = ["{}.", '"{}"', "**{}**", " {} "]
SIZE = 150
MOST_QUESTIONS = 3  # about the rows, the truth and the model


def misspelt(word, random):
    at = random.integers(1, len(word))
    return word[: at + 1] + word[at:]


def some(rows, random):
    """Take a few of the rows that are still clean, or none."""
    return [next(rows) for _ in range(random.choice([0, 2, 3, 4]))]


def sprinkle_truth(real, rows, random):
    """Return the truth's cells, with codes, typos and capitals. A case that loses its outcome gets None."""
    cells = list(real)
    for code in random.choice(NO_OUTCOME, 2, replace=False):
        for k in some(rows, random):
            cells[k], real[k] = str(code), None
    for k in some(rows, random):
        cells[k] = misspelt(real[k], random) if real[k].isalpha() else real[k] + ".0"
    for k in some(rows, random):
        cells[k] = real[k].upper()
    return cells


def sprinkle_model(said, gives_labels, rows, random):
    """Return the model's cells, with blanks, codes and decoration. A case that loses its answer gets None."""
    cells = list(said)
    for blank in (None, "no lo sé" if gives_labels else float(random.choice([-1, -999, 99]))):
        for k in some(rows, random):
            cells[k], said[k] = blank, None
    for k in some(rows, random) if gives_labels else ():
        cells[k] = str(random.choice(DECORATIONS)).format(said[k])
    return cells


def sprinkled(seed):
    """Return dirty data, the call, the clean truth and prediction of each case, and the model's kind."""
    random = np.random.default_rng(seed)
    classes = CLASSES[seed % len(CLASSES)]
    gives_labels = random.random() < 0.5
    real = [str(label) for label in random.permutation(np.resize(classes, SIZE))]
    if gives_labels:
        said = [label if random.random() < 0.8 else str(random.choice(classes)) for label in real]
    else:
        said = [round(random.uniform(0.01, 0.7) + 0.29 * (label == classes[0]), 2) for label in real]
    rows = iter(random.permutation(SIZE))
    cells = {"id": list(range(SIZE)), "real": sprinkle_truth(real, rows, random)}
    cells["pred"] = sprinkle_model(said, gives_labels, rows, random)
    cases = list(zip(real, said, strict=True))
    if random.random() < 0.25:  # the same cases again, for a second model that errs in other rows
        other = list(cells["pred"])
        clean = list(rows)
        for k, source in zip(clean, random.permutation(clean), strict=True):
            other[k] = said[source]
        cells = {"id": cells["id"] * 2, "real": cells["real"] * 2, "pred": cells["pred"] + other}
        cells["modelo"] = ["a"] * SIZE + ["b"] * SIZE
    else:  # a repeated row is one more case, of which the report warns
        repeated = some(rows, random)
        cases += [cases[k] for k in repeated]
        cells = {name: values + [values[k] for k in repeated] for name, values in cells.items()}
    positive = {} if gives_labels and len(classes) > 2 else {"positive": classes[0]}
    return cells, {"truth": "real", "models": "pred", "id": "id"} | positive, cases, gives_labels


def brute_force(cases, positive, gives_labels):
    """Count the cases and the accuracy of labels, or the AUC of scores over every pair."""
    known = [(real, said) for real, said in cases if real is not None]
    if gives_labels:
        return len(known), sum(real == said for real, said in known) / len(known)
    highs, lows = (
        [s for r, s in known if s is not None and (r == positive) == side] for side in (True, False)
    )
    wins = [(high > low) + (high == low) / 2 for high in highs for low in lows]
    return len(highs) + len(lows), sum(wins) / len(wins)


def endings(data, call, gives_labels, questions=MOST_QUESTIONS):
    """Yield the figures of the call or, if it asks, those to which each alternative leads."""
    try:
        results = informe.evaluate(data, **call).results.model_dump()
    except informe.InputError as asked:
        for alternative in asked.alternatives if questions else ():
            yield from endings(data, call | alternative, gives_labels, questions - 1)
    else:
        model = results["models"][0]
        yield (
            results["data"]["n"],
            (model["indicators"]["accuracy"] if gives_labels else model["auc"])["value"],
        )


@pytest.mark.parametrize("seed", range(40))
@pytest.mark.slow
def test_dirty_data_give_the_right_figures_or_a_question_that_leads_to_them(seed):
    data, call, cases, gives_labels = sprinkled(seed)
    right = pytest.approx(brute_force(cases, call.get("positive"), gives_labels))
    assert any(figures == right for figures in endings(data, call, gives_labels))
