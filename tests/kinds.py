"""A report of every kind, made once."""

import os
from functools import cache
from tempfile import TemporaryDirectory

import numpy as np
from bs4 import BeautifulSoup
from samples import DATA, IRIS_COSTS, SAMPLES, class_probabilities, from_matrix, generated, sample, undrawn

import informe

EVERY_PAGE = bool(os.environ.get("EVERY_PAGE"))
COSTS = {"cost_fp": 1, "cost_fn": 4}
CREDIT = {
    "truth": "impago",
    "models": "pd",
    "weight": "peso",
    "subject": "cliente",
    "partition": "muestra=posterior",
    "grade": "grado",
    "order": "grado=A,B,C,D,E,F,G",
    "context": "credito",
    **COSTS,
}
CLASS_COSTS = {0: {0: 0, 1: 1, 2: 1}, 1: {0: 3, 1: 0, 2: 1}, 2: {0: 30, 1: 20, 2: 0}}


def many_classes(count, size=3000, **options):
    random = np.random.default_rng(count)
    real = random.integers(0, count, size)
    said = np.where(random.random(size) < 0.7, real, random.integers(0, count, size))
    columns = {"real": real, "m": said}
    return informe.evaluate({k: [f"categoría {c}" for c in v] for k, v in columns.items()}, **options)


def a_hundred_classes():
    names = [f"categoría {k}" for k in range(100)]
    costs = {real: {said: (real != said) * (1 + k % 3) for said in names} for k, real in enumerate(names)}
    return many_classes(100, cost_matrix=costs)


TWELVE = {f"modelo de nombre bastante largo {k}": k / 4 - 0.75 for k in range(12)}
ODD_NAMES = [
    "<script>alert(1)</script>",
    "{{ 7*7 }}",
    "$x^2$ \\frac",
    "_a",
    "=1+1",
    "αβγ Жук",
    "W" * 200,
]


def odd_names():
    data = generated(**dict.fromkeys(ODD_NAMES, 1.2))
    data["real"] = np.where(data["real"], "</style><b>sí", "M" * 200)
    return informe.evaluate(data, positive="</style><b>sí", **COSTS)


def audited(data, **options):
    with TemporaryDirectory() as folder:
        informe.evaluate(generated(m=2, viejo=1), **COSTS).save(f"{folder}/antes.json")
        options |= {"criteria": ["auc>=0,9", "fnr<50%", "coste<=9", "psi<0,1"], "cost_fp": 1, "cost_fn": 6}
        options |= {"title": "Título muy largo " * 11, "organisation": "Riesgos", "signers": ["A", "B", "C"]}
        return informe.evaluate(
            data, previous_report=f"{folder}/antes.json", conclusions="Ninguna.", **options
        )


def everything_wrong():
    data = generated(120, prevalence=0.2, m=-2, otro=-2, tercero=9) | {"id": [*range(119), 99]}
    data["m"][:30] = np.nan
    options = {"id": "id", "sample": "entrenamiento", "context": "reincidencia", "threshold": 0.5}
    options |= {"criteria": "auc>0,7", "capacity": "60%", "volume": 120_000, "currency": "EUR"}
    return informe.evaluate(data, models=["m", "otro", "tercero"], prevalence="0,5%", **options, **COSTS)


def weak_segment():
    """The agents' cases are positive far more often than their scores say."""
    data, random = generated(3000), np.random.default_rng(1)
    data |= {
        "canal": random.choice(["agente", "web", "oficina"], 3000),
        "edad": random.integers(18, 80, 3000),
    }
    data["real"] |= (data["canal"] == "agente") & (random.random(3000) < 0.4)
    return informe.evaluate(data, models="m", features=["canal", "edad"], **COSTS)


KINDS = {name: lambda name=name: sample(name) for name in SAMPLES} | {
    "twelve models": lambda: informe.evaluate(generated(**TWELVE), **COSTS),
    "twelve cases": lambda: informe.evaluate({"real": [0] * 6 + [1] * 6, "m": range(20, 44, 2)}, **COSTS),
    "constant": lambda: informe.evaluate({"real": [0, 1, 0], "m": [0.4] * 3}, **COSTS),
    "backwards": lambda: informe.evaluate(generated(m=-2), sample="entrenamiento", **COSTS),
    "noise": lambda: informe.evaluate(generated(a=0, b=0)),
    "never flags": lambda: from_matrix(0, 0, 5, 49_995),
    "billions": lambda: from_matrix(3 * 10**10, 9 * 10**9, 10**9, 8 * 10**11, currency="EUR", **COSTS),
    "keep": lambda: sample("fraud", threshold=0.05, volume=250_000),
    "change": lambda: sample("fraud", threshold=0.5, cost_fn="importe", prevalence="0,1%", capacity="1%"),
    "gains": lambda: sample("cancer", cost_tp=-30, cost_tn=0.5, min_sensitivity=0.99, min_specificity=0.5),
    "infeasible": lambda: sample("fraud", capacity=0.01, min_sensitivity=0.99),
    "limit alone": lambda: sample("pressure", min_sensitivity="95%", threshold=140),
    "cost matrix": lambda: sample("iris", cost_matrix=IRIS_COSTS),
    "groups and months": lambda: sample("fraud", groups="region", date="fecha"),
    "odd groups": lambda: informe.evaluate(
        generated(60) | {"g": [*ODD_NAMES, None, "x", "x"] * 6, "f": ["ene-26"] * 60}, groups="g", date="f"
    ),
    "fails in a group": lambda: informe.evaluate(
        generated(600, m=1.5, otro=1) | {"g": [*ODD_NAMES[:2], "x"] * 200},
        models=["m", "otro"],
        threshold=0.5,
        groups="g",
        criteria=["fpr[g]<=1%", "razon_de_señalados[g]>=0,8", "sensibilidad[1]>=90%", "mejora_de_auc>=0"],
    ),
    "class probabilities": lambda: informe.evaluate(
        class_probabilities(10), groups="g", date="f", period="año"
    ),
    "odd names": odd_names,
    "audit": lambda: audited(generated(seed=1, prevalence=0.5, m=0.8, nuevo=1), models=["m", "nuevo"]),
    "no outcomes": lambda: audited(generated(seed=1) | {"real": [None] * 400}, models="m"),
    "odd classes": lambda: informe.evaluate({"real": ODD_NAMES * 2, "<i>m": sorted(ODD_NAMES * 2)}),
    "fraud in its words": lambda: sample(
        "fraud", context="fraude", volume=250_000, threshold=0.5, groups="region"
    ),
    "pressure in its words": lambda: sample("pressure", context="salud", unit="mmHg", threshold=140, **COSTS),
    "grades": lambda: informe.evaluate(
        generated() | {"m": 6 - np.ceil(5 * generated()["m"])},
        lower_is_positive="m",
        context="credito",
        **COSTS,
    ),
    "fails a criterion": lambda: sample(
        "fraud", models="bosque", threshold=0.5, criteria=["sensibilidad>=90%", "auc>=0,7"], context="fraude"
    ),
    "signed off": lambda: sample(
        "cancer",
        models=["arbol", "logistica"],
        names={"arbol": "Árbol vigente"},
        criteria="auc>=0,95",
        conclusions="No apto mientras no se recalibre. " * 12,
        signers="Validación",
        context="salud",
    ),
    "committee": lambda: sample(
        "fraud",
        models=["bosque", "logistica"],
        context="fraude",
        threshold=0.5,
        groups="region",
        date="fecha",
        criteria=["auc>=0,85", "sensibilidad>=70%", "fpr[region]<=10%", "coste<=2"],
        conclusions="Apto, si se revisan las falsas alarmas de cada región. " * 8,
        signers=["Validación", "Auditoría interna"],
        intended_use="Retener pagos sospechosos.",
    ),
    "contest": lambda: informe.evaluate(generated(a=1.5, b=1.6, c=0.4) | {"g": ["x"] * 400}, where="g=x"),
    "class costs": lambda: informe.evaluate(
        class_probabilities(3), probabilities="p_{clase}", cost_matrix=CLASS_COSTS, currency="EUR"
    ),
    "credit": lambda: informe.evaluate(DATA / "credito_sintetico.csv", **CREDIT),
    "rating": lambda: informe.evaluate(
        DATA / "credito_sintetico.csv", **CREDIT | {"models": "grado", "grade": None, "threshold": "E"}
    ),
    "ordered classes": lambda: informe.evaluate(
        class_probabilities(4) | {"w": np.linspace(0.001, 0.004, 500)},
        probabilities="p_{clase}",
        order={"real": [3, 2, 1, 0]},
        weight="w",
    ),
    "review": lambda: informe.evaluate(generated(2000, m=2, otro=1), cost_fp=30, cost_fn=100, cost_review=6),
    "review within limits": lambda: sample(
        "fraud",
        context="fraude",
        threshold=0.5,
        cost_fp=40,
        cost_review=3,
        review_capacity="5%",
        prevalence="1%",
    ),
    "review of all": lambda: informe.evaluate(generated(m=0), cost_review=0.01, **COSTS),
    "review of classes": lambda: informe.evaluate(
        class_probabilities(3), probabilities="p_{clase}", cost_matrix=CLASS_COSTS, cost_review=0.5
    ),
    "by case": lambda: sample("fraud", context="fraude", cost_fn="importe", rule="por-caso"),
    "weak segment": weak_segment,
    "everything wrong": everything_wrong,
    "thirty classes": lambda: many_classes(30),
    "a hundred classes": a_hundred_classes,
}
# These say other things of data whose charts another kind draws.
DRAWN_ONLY_WITH_EVERY_PAGE = {
    "keep",
    "limit alone",
    "fraud in its words",
    "fails a criterion",
    "fails in a group",
    "contest",
    "review within limits",
    "review of classes",
}


@cache
def report_of(kind):
    """Return the report of a kind. It keeps its page, so every check reads the same rendering."""
    return KINDS[kind]()


@cache
def html_of(kind):
    if kind in DRAWN_ONLY_WITH_EVERY_PAGE and not EVERY_PAGE:
        return undrawn(report_of(kind))
    return report_of(kind).to_html()


@cache
def page_of(kind):
    """Return the parsed page of a kind. Tests share it, so one that changes it must copy it first."""
    return BeautifulSoup(html_of(kind), "html.parser")
