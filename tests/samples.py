"""The bundled samples, and generated data, for tests of the whole product."""

import re
from contextlib import contextmanager
from copy import copy
from functools import lru_cache
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pytest
from bs4 import BeautifulSoup

import informe
from informe.messages import speaking_to
from informe.signoff.recomputation import differences

ROOT = Path(__file__).parent.parent
DATA = ROOT / "sample_data"
SAMPLES = {
    "cancer": (
        "cancer_de_mama.csv",
        {"truth": "diagnostico", "positive": "maligno", "cost_fp": 1, "cost_fn": 20},
    ),
    "fraud": ("fraude_sintetico.csv", {"truth": "fraude", "cost_fp": 5, "cost_fn": 120, "currency": "EUR"}),
    "pressure": ("tension_sintetica.csv", {"truth": "hipertension"}),
    "iris": ("iris.csv", {"count": "casos"}),
    "three": ("tres_clasificadores.csv", {"models": ["A", "B", "C"], "cost_fp": 1, "cost_fn": 1}),
}
IRIS_COSTS = {
    "virginica": {"virginica": 0, "versicolor": 8, "setosa": 9},
    "versicolor": {"virginica": 2, "versicolor": 0, "setosa": 3},
    "setosa": {"virginica": 1, "versicolor": 1, "setosa": 0},
}


def sample(name, **changes):
    file_name, options = SAMPLES[name]
    return informe.evaluate(DATA / file_name, **(options | changes))


def generated(size=400, seed=0, prevalence=0.3, **separations):
    """Calibrated probabilities, each model separating the classes by so many standard deviations."""
    random = np.random.default_rng(seed)
    real = random.random(size) < prevalence
    columns = {"real": real.astype(int)}
    for name, d in (separations or {"m": 1.5}).items():
        signal = random.normal(d * real)
        log_odds = np.log(prevalence / (1 - prevalence)) + (abs(d) or 1) * (signal - d / 2)
        columns[name] = (1 / (1 + np.exp(-log_odds))).round(4).clip(1e-4, 1 - 1e-4)
    return columns


def class_probabilities(classes, size=500, seed=0):
    """Two models of many classes, one as a column for each, with groups and dates."""
    random = np.random.default_rng(seed)
    real = random.integers(0, classes, size)
    odds = np.exp(random.normal(2 * np.eye(classes)[real]).round())
    shares = odds / odds.sum(axis=1, keepdims=True)
    columns = {"real": real, "pred": np.where(random.random(size) < 0.4, real, 0)}
    columns |= {"g": random.choice(["a", "b"], size), "f": random.choice(["2024-05", "2025-01"], size)}
    return columns | {f"p_{k}": shares[:, k] for k in range(classes)}


def from_matrix(tp, fp, fn, tn, **options):
    table = {"real": [1, 0, 1, 0], "m": [1, 1, 0, 0], "n": [tp, fp, fn, tn]}
    return informe.evaluate(table, models="m", count="n", **options)


def figures(report):
    """The results without what says where they came from."""
    return report.results.model_dump(
        mode="json", exclude={"report_id", "provenance", "settings", "data", "notices"}
    )


def differing(report, expected):
    """The figures that differ by more than the order of a sum."""
    return list(differences(figures(report), figures(expected), (), both_ways=True))


def codes(report):
    return {notice.code for notice in report.results.notices}


def undrawn(report):
    """The page without its charts, which take most of the time. Their captions stay."""
    fresh = copy(report)
    vars(fresh).pop("_page", None)
    with patch("informe.report.figures.gallery.finish_drawing", return_value=""):
        return fresh.to_html()


@lru_cache(maxsize=8)  # a test often reads several parts of one page
def _parsed(report, drawn):
    return BeautifulSoup(report.to_html() if drawn else undrawn(report), "html.parser")


def text(report, selector="body", drawn=False):
    """What the page says, with plain spaces. The words inside its charts are there only if `drawn`."""
    found = _parsed(report, drawn).select(selector)
    return re.sub(r"\s+", " ", " ".join(part.get_text() for part in found))


def on_terminal(message):
    """Word an error or a message as the command line does."""
    with speaking_to("terminal"):
        return str(message)


@contextmanager
def refused(match=""):
    """Expect bad input. Inside the block and in `match`, messages are worded as on the command line."""
    with speaking_to("terminal"), pytest.raises(informe.InputError, match=match or None) as refusal:
        yield refusal
