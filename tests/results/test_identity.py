"""The id ignores the last bits of the figures, and yet any edit changes it."""

import json
import math

import numpy as np
import pandas as pd
import pytest
from samples import generated

import informe
from informe.cases import BinaryCases, Scorer
from informe.results.identity import figures_checksum, report_id


@pytest.fixture(scope="module")
def text(tmp_path_factory):
    first = tmp_path_factory.mktemp("chain") / "antes.json"
    options = {"models": "m", "cost_fp": 1, "cost_fn": 4.5, "criteria": "auc>=0,7"}
    informe.evaluate(generated(), **options).save(first)
    return informe.evaluate(generated(seed=1), previous_report=first, **options).to_json()


def id_if_computed(document):
    """Return the id that these figures would get from a processor that had computed them."""
    document["provenance"]["figures_checksum"] = figures_checksum(document)
    return report_id(document)


@pytest.mark.parametrize("error", [-1e-14, 1e-14])
def test_rounding_errors_in_an_audit_and_in_what_it_copies_leave_the_id(text, error):
    exact = json.loads(text)
    noisy = json.loads(text, parse_float=lambda digits: float(digits) * (1 + error) + error / 100)
    noisy["settings"] = exact["settings"]
    assert noisy["previous"] != exact["previous"]
    assert report_id(noisy) != exact["report_id"]
    assert id_if_computed(noisy) == exact["report_id"]


@pytest.mark.parametrize(
    "figure", [0.0, 0.125, 0.5, 1.0, -1.0, 0.1234565, 2.5, 2.0**20, 5e6, 1e9 + 0.5, 2.0**40]
)
def test_round_figures_are_on_no_boundary(text, figure):
    document, ids = json.loads(text), set()
    for near in (math.nextafter(figure, -math.inf), figure, math.nextafter(figure, math.inf)):
        document["models"][0]["auc"]["low"] = near
        ids.add(id_if_computed(document))
    assert len(ids) == 1


def test_an_edit_to_the_last_bit_is_caught(text, tmp_path):
    document = json.loads(text)
    auc = document["models"][0]["auc"]
    auc["value"] = math.nextafter(auc["value"], 1)
    (path := tmp_path / "editado.json").write_text(json.dumps(document))
    assert "se han modificado" in informe.verify(path).failed[0]
    assert informe.load(path).results.report_id != document["report_id"]


def test_dropping_the_checksum_changes_the_id(text):
    document = json.loads(text)
    del document["provenance"]["figures_checksum"]
    assert report_id(document) != document["report_id"]


@pytest.mark.parametrize(
    ("part", "key", "before", "after"),
    [
        ("data", "n", 800_000_000_000, 800_000_000_001),
        ("settings", "cost_fn", 4.5, 4.500000001),
        ("recommendation", "threshold", 0.25, 0.250001),
    ],
)
def test_a_new_checksum_hides_no_edit_to_a_count_a_setting_or_a_sixth_digit(text, part, key, before, after):
    document = json.loads(text)
    ids = {id_if_computed(document | {part: document[part] | {key: value}}) for value in (before, after)}
    assert len(ids) == 2


def test_a_tool_that_writes_whole_floats_as_integers_leaves_the_id(text):
    document = json.loads(text, parse_float=lambda x: int(float(x)) if float(x).is_integer() else float(x))
    assert report_id(document) == document["report_id"]


def test_subjects_with_identical_rows_are_numbered_whatever_the_order_of_the_file():
    """Among so many, some subject's two equal rows hash to the same sum as another's only row."""
    subjects = np.arange(1000)
    frame = pd.DataFrame({"real": subjects % 3 // 2, "m": (subjects + 1) / 1001, "s": subjects})
    frame = pd.concat([frame, frame[500:]])
    first, second = (informe.evaluate(rows, models="m", subject="s").results for rows in (frame, frame[::-1]))
    assert (first.data.fingerprint, first.report_id) == (second.data.fingerprint, second.report_id)


def test_subjects_that_differ_only_in_an_amount_have_one_order_whatever_their_names():
    model, amounts = Scorer("m", "score", np.zeros(6)), np.arange(6.0)
    first, second = (
        BinaryCases(np.zeros(6, dtype=bool), (model,), subjects=names, amounts=amounts).in_order()
        for names in (np.arange(6), np.arange(6)[::-1])
    )
    assert first.amounts.tolist() == second.amounts.tolist()
