import json

import numpy as np
import pandas as pd
import pytest
from samples import generated, refused
from scipy.special import softmax

import informe
from informe.reading.shapes.class_order import better_order

RANDOM = np.random.default_rng(0)
CLASSES = np.array(["gato", "pato", "perro"])
REAL = RANDOM.integers(0, 3, 150)
SHARES = softmax(RANDOM.normal(2 * np.eye(3)[REAL]), axis=1)
ACCURACY = pytest.approx((SHARES.argmax(axis=1) == REAL).mean())
RANKED = [
    sorted(zip(CLASSES.tolist(), row, strict=True), key=lambda pair: -pair[1]) for row in SHARES.tolist()
]


def accuracy(data, **options):
    return informe.evaluate(data, **options).results.models[0].indicators["accuracy"].value


@pytest.mark.parametrize(
    ("data", "options"),
    [
        ({"real": REAL, "v": SHARES[:, [2, 0, 1]]}, {}),
        ({"real": REAL} | {f"p_{k}": SHARES[:, (k + 1) % 3] for k in range(3)}, {}),
        ({"real": CLASSES[REAL], "v": SHARES[:, [1, 0, 2]]}, {"class_order": list(CLASSES)}),
    ],
)
def test_an_order_that_fits_far_better_is_offered(data, options, remedies):
    better, kept = remedies(data, **options)
    assert accuracy(data, **options | better) == ACCURACY
    assert accuracy(data, **options | kept) < 0.5


@pytest.mark.parametrize("classes", [2, 3, 12])
def test_a_useless_model_suggests_no_other_order(classes):
    random = np.random.default_rng(classes)
    for _ in range(100):
        real = random.choice(classes, 100, p=random.dirichlet(np.full(classes, 3)))
        values = random.dirichlet(random.uniform(0.5, 3, classes), 100)
        assert better_order(values, real, list(map(str, range(classes)))) is None


@pytest.mark.parametrize(
    "columns",
    [
        {"v": [[{"label": label, "score": p} for label, p in row] for row in RANKED]},
        {"v": [json.dumps(dict(row)) for row in RANKED]},
        {"v": [str(row) for row in RANKED]},
        {"v": [dict(row[:2]) for row in RANKED]},
        {"labels": [list(dict(row)) for row in RANKED], "v": [list(dict(row).values()) for row in RANKED]},
    ],
    ids=["records", "mapping", "pairs", "all but one", "two lists"],
)
@pytest.mark.slow
def test_probabilities_are_read_by_their_own_labels(columns):
    table = pd.DataFrame({"real": CLASSES[REAL], **columns})
    assert accuracy(table) == ACCURACY
    assert accuracy(table, models="v", class_order=list(CLASSES[::-1])) == ACCURACY


def test_a_top_class_alone_gives_no_probabilities():
    with refused("todas las clases"):
        informe.evaluate({"real": CLASSES[REAL], "v": [str(row[:1]) for row in RANKED]}, models="v")


def test_vectors_sorted_in_each_row_are_questioned():
    with refused("de mayor a menor"):
        informe.evaluate({"real": REAL, "v": -np.sort(-SHARES)})


@pytest.mark.parametrize(
    "text",
    [
        ",0,1\n0,0,1\n1,5,0",
        "real/predicho,0,1\n0,0,1\n1,5,0",
        "predicho\\real,0,1\n0,0,5\n1,1,0",
        ",real_0,real_1\npred_0,0,5\npred_1,1,0",
    ],
)
def test_the_headings_of_a_cost_matrix_say_what_its_rows_are(saved, text):
    settings = informe.evaluate(generated(60), cost_matrix=saved(text)).results.settings
    assert (settings.cost_fp, settings.cost_fn) == (1, 5)


def test_a_cost_matrix_is_offered_no_option_of_the_data(tmp_path, remedies):
    assert remedies(generated(60), cost_matrix=tmp_path) == []


def test_the_name_of_a_frames_index_is_its_corner():
    matrix = pd.DataFrame([[0, 5], [1, 0]]).rename_axis("predicho")
    settings = informe.evaluate(generated(60), cost_matrix=matrix).results.settings
    assert (settings.cost_fp, settings.cost_fn) == (1, 5)


def test_a_pending_outcome_gets_no_probability_of_zero(remedies):
    table = {"real": ["pendiente", *CLASSES[REAL[1:]]], "v": list(map(dict, RANKED))}
    assert remedies(table, models="v")[0] == {"missing": ["pendiente"]}
