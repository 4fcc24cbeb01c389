"""A rule decides the report's own rows exactly as the report counted them, and any row as it did there."""

import json

import numpy as np
import pandas as pd
import pytest
from samples import DATA, ROOT, class_probabilities, generated, refused
from scipy.special import logit

import informe
from informe.cli import main
from informe.metrics.confusion import Confusion

COSTS = {"cost_fp": 5, "cost_fn": 20}
REVIEW = COSTS | {"cost_review": 1}
BY_CASE = {"cost_fp": 25, "cost_fn": "importe", "rule": "por-caso"}
LEVELS = ["bajo", "medio", "alto", "grave"]
NAMES = ["gato", "pato", "ave"]
MATRIX = {0: {0: 0, 1: 4, 2: 9}, 1: {0: 2, 1: -1, 2: 3}, 2: {0: 20, 1: 6, 2: 0}}
NAMED_MATRIX = {NAMES[real]: {NAMES[k]: cost for k, cost in row.items()} for real, row in MATRIX.items()}
DEAR_MISS = {
    real: {said: 0 if said == real else 1 + 999 * (real == 2) for said in range(3)} for real in range(3)
}


def two_classes(seed, size=600):
    random = np.random.default_rng(seed)
    frame = pd.DataFrame(generated(size, seed), index=random.permutation(size) + 7)
    m = frame["m"]
    return frame.assign(
        backwards=(1 - m).round(4),
        points=(850 - 550 * m).round(),
        z=logit(m),
        level=np.array(LEVELS)[(m * 4).astype(int)],
        said=np.where(m > 0.4, "sí", "no"),
        denied=np.where(m > 0.4, 0, 1),
        hedged=np.select([m > 0.5, m > 0.3], ["1", "duda"], "0"),
        sureness=np.where(m > 0.4, m, 1 - m),
        p_0=(1 - m).round(4),
        p_1=m,
        vector=[[round(1 - p, 4), p] for p in m],
        importe=random.lognormal(4, 1.5, size).round(2),
        alarma=random.integers(10, 60, size),
    )


def three_classes(seed, size=600):
    frame = pd.DataFrame(class_probabilities(3, size, seed))
    shares = frame[["p_0", "p_1", "p_2"]].to_numpy()
    frame = frame.assign(**{f"z_{k}": np.log(shares[:, k]) + 3 for k in range(3)})
    return frame.assign(vector=shares.tolist(), animal=np.array(NAMES)[frame["real"]])


BINARY = {
    "half": {"models": "m"},
    "youden": {"models": "points", "lower_is_positive": "points"},
    "threshold": {"models": "m", **COSTS},
    "second model": {"models": ["said", "m"], "cost_fp": 1, "cost_fn": 9},
    "low flags": {"models": "points", "lower_is_positive": "points", **COSTS},
    "inverted": {"models": "backwards", **COSTS},
    "logit": {"models": "z", "kinds": {"z": "logit"}, **COSTS},
    "ordered": {"models": "level", "order": {"level": LEVELS}, **COSTS},
    "label": {"models": "said", **COSTS},
    "inverted label": {"models": "denied", **COSTS},
    "third label": {"confirmed": "answers_are_no_class", "models": "hedged"},
    "own labels": {"models": "said", "confidence": "sureness"},
    "confidence": {"models": "said", "confidence": "sureness", **COSTS},
    "pattern": {"models": "p_{clase}", **COSTS},
    "vector": {"models": "vector", **COSTS},
    "other positive": {"models": "p_{clase}", "positive": 0, **COSTS},
    "keep": {"models": "m", "threshold": 0.21, **COSTS},
    "nobody": {"models": "said", "cost_fp": 1000, "cost_fn": 1},
    "everybody": {"models": "said", "cost_fp": 1, "cost_fn": 1000},
    "limit": {"models": "m", "capacity": 0.1, **COSTS},
    "cost column": {"models": "m", "cost_fp": 25, "cost_fn": "importe", "cost_tn": -2},
    "review": {"models": "m", "cost_tp": 2, **REVIEW},
    "review, inverted": {"models": "backwards", **REVIEW},
    "review, low flags": {
        "models": "points",
        "lower_is_positive": "points",
        "review_capacity": 0.2,
        **REVIEW,
    },
    "review all": {"models": "said", **COSTS, "cost_review": 0.01},
    "by case": {"models": "m", **BY_CASE},
    "by case, low flags": {"models": "points", "lower_is_positive": "points", **BY_CASE},
    "by ratio": {"models": "m", **BY_CASE, "cost_fp": "alarma"},
}
CLASSES = {
    "label": {"models": "pred"},
    "likeliest": {"models": "p_{clase}"},
    "cheapest": {"models": ["pred", "p_{clase}"], "cost_matrix": MATRIX},
    "constant": {"models": "pred", "cost_matrix": DEAR_MISS},
    "logits": {"models": "z_{clase}", "kinds": {"z_{clase}": "logit"}, "cost_matrix": MATRIX},
    "vector": {"models": "vector", "class_order": NAMES, "cost_matrix": NAMED_MATRIX, "truth": "animal"},
    "indexes": {"models": "pred", "class_order": NAMES, "truth": "animal"},
    "indexed columns": {"models": "p_{clase}", "class_order": NAMES, "truth": "animal"},
    "ordered": {"models": "p_{clase}", "order": {"real": [2, 0, 1]}, "cost_matrix": MATRIX},
    "review": {"models": "p_{clase}", "cost_matrix": MATRIX, "cost_review": 1.5},
    "review all": {"models": "p_{clase}", "cost_matrix": MATRIX, "cost_review": 0.001},
}


def matrix_of(decisions, positive):
    flagged, cleared = decisions == "positive", decisions == "negative"
    tp, fp = (flagged & positive).sum(), (flagged & ~positive).sum()
    return Confusion(tp=tp, fp=fp, fn=(cleared & positive).sum(), tn=(cleared & ~positive).sum())


def assert_rows_are_decided_alone(report, rows, decisions):
    for k in (0, 1, 2):
        assert report.decide(rows.iloc[[k]]).to_dict() == decisions.iloc[[k]].to_dict()


def assert_costs_add_up(report, frame, rule, folder):
    report.save(folder / "informe.json")
    frame.to_parquet(folder / "datos.parquet")
    files = [str(folder / name) for name in ("informe.json", "datos.parquet", "salida.parquet")]
    assert main(["aplicar", files[0], files[1], "-o", files[2]]) == 0
    written = pd.read_parquet(files[2])
    assert written["resultado"].notna().all()
    if rule.cost_per_case is None:
        assert "coste" not in written
    else:
        assert written["coste"].mean(skipna=False) == pytest.approx(rule.cost_per_case, rel=1e-9)


@pytest.mark.parametrize(("seed", "kind"), list(enumerate(BINARY)))
@pytest.mark.slow
def test_two_classes_are_decided_as_the_report_counted_them(seed, kind, tmp_path):
    frame = two_classes(seed)
    report = informe.evaluate(frame, truth="real", **BINARY[kind])
    rule = report.results.recommendation or report.results.models[0].shown
    rows = frame.drop(columns="real")
    decisions = report.decide(rows)

    assert decisions.index.equals(frame.index)
    positive = frame["real"] == BINARY[kind].get("positive", 1)
    assert matrix_of(decisions, positive) == rule.confusion
    is_wrong = decisions == np.where(positive, "negative", "positive")
    assert set(report.mistakes(frame).index) == set(frame.index[is_wrong])
    assert (decisions == "review").any() == kind.startswith("review")
    assert bool(rule.steps) == kind.startswith("by ")
    assert rule.inverted == ("inverted" in kind)
    assert (rule.model is None) == (kind in ("nobody", "everybody", "review all"))
    assert_rows_are_decided_alone(report, rows, decisions)
    assert_costs_add_up(report, frame, rule, tmp_path)


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(15))
def test_any_rule_on_few_tied_scores_reproduces_its_matrix(seed):
    random = np.random.default_rng(seed)
    frame = two_classes(seed, size=int(random.integers(30, 200)))
    frame["m"] = (frame[random.choice(["m", "backwards"])] * random.choice([2, 5, 50])).round() - 1
    options = {"cost_fp": random.choice([2, 20]), "cost_fn": random.choice([3, 90]), "kinds": "m=puntuacion"}
    options |= [{}, {"cost_review": random.choice([0, 0.5, 1.5])}, BY_CASE][seed % 3]
    options |= [{}, {"capacity": 0.3}, {"threshold": 0}, {"lower_is_positive": "m"}][random.integers(4)]
    report = informe.evaluate(frame, truth="real", models="m", **options)
    decisions, rule = report.decide(frame), report.results.recommendation
    assert matrix_of(decisions, frame["real"] == 1) == rule.confusion
    assert len(report.mistakes(frame)) == rule.confusion.fp + rule.confusion.fn
    assert (decisions == "review").sum() == (rule.review.n if rule.review else 0)


@pytest.mark.slow
@pytest.mark.parametrize(("seed", "kind"), list(enumerate(CLASSES)))
def test_several_classes_are_decided_as_the_report_counted_them(seed, kind, tmp_path):
    frame, options = three_classes(seed), {"truth": "real"} | CLASSES[kind]
    report = informe.evaluate(frame, **options)
    rule = report.results.recommendation
    rows, real = frame.drop(columns=["real", "animal"]), frame[options["truth"]].astype(str)
    decisions = report.decide(rows)

    reviewed = decisions == "review"
    assert reviewed.sum() == (rule.review.n if rule and rule.review else 0)
    assert reviewed.any() == kind.startswith("review")
    assert set(report.mistakes(frame).index) == set(frame.index[~reviewed & (decisions != real)])
    if kind in ("constant", "review all"):
        assert set(decisions) == {rule.predicted_class or "review"}
    else:
        model = report.results.model(rule.model) if rule else report.results.models[0]
        said = decisions.where(~reviewed, real)
        counted = {a: {b: ((real == a) & (said == b)).sum() for b in row} for a, row in model.matrix.items()}
        assert counted == model.matrix
    assert_rows_are_decided_alone(report, rows, decisions)
    assert_costs_add_up(report, frame, rule or model, tmp_path)


def report_with(**options):
    return informe.evaluate(two_classes(0), truth="real", **options)


def test_only_the_rules_own_column_is_needed():
    frame = two_classes(0).assign(w=1.5, zona="a")
    options = {"cost_fp": 25, "cost_fn": "importe", "weight": "w", "groups": "level", "where": "zona=a"}
    report = informe.evaluate(frame, truth="real", models=["m", "said"], **options)
    assert report.decide({"m": [0.0, 1.0]}).tolist() == ["negative", "positive"]


def test_a_row_without_its_score_or_its_amount_has_no_decision():
    rows = {"m": [None, 0.99, 0.99], "importe": [10, None, 5000]}
    assert report_with(models="m", **BY_CASE).decide(rows).isna().tolist() == [True, True, False]


@pytest.mark.parametrize("kind", ["label", "cheapest", "logits"])
def test_a_row_without_its_class_or_probabilities_has_no_decision(kind):
    frame = three_classes(0)
    report = informe.evaluate(frame, truth="real", **CLASSES[kind])
    rows = frame.head(2).assign(pred=[None, 1], p_1=[None, 0.5], z_1=[None, 0.5])
    assert report.decide(rows).isna().tolist() == [True, False]


def test_no_rows_get_no_decisions():
    assert report_with(models="m").decide(two_classes(0).head(0)).empty


def test_a_lone_row_without_its_vector_has_no_decision():
    assert report_with(**BINARY["vector"]).decide({"vector": [None]}).isna().all()


@pytest.mark.slow
@pytest.mark.parametrize(
    ("cases", "options"),
    [(two_classes, BINARY[kind]) for kind in ("review", "by case", "own labels", "low flags")]
    + [(three_classes, CLASSES["review"])],
)
def test_an_audit_without_outcomes_decides_as_the_earlier_report(cases, options, tmp_path):
    earlier = informe.evaluate(cases(0), truth="real", **options)
    earlier.save(tmp_path / "anterior.json")
    rows = cases(1).drop(columns="real")
    audit = informe.evaluate(rows, truth="real", previous_report=tmp_path / "anterior.json", **options)
    assert audit.decide(rows).equals(earlier.decide(rows))


def test_series_in_a_dict_keep_their_index():
    decisions = report_with(models="m").decide({"m": pd.Series([0.9, 0.1], index=["b", "a"])})
    assert decisions.to_dict() == {"b": "positive", "a": "negative"}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("kind", "rows", "cause"),
    [
        ("half", {"m": [35]}, "«35» no es una probabilidad"),
        ("half", {"otro": [0.3]}, "ninguna columna «m»"),
        ("label", {"said": ["sí", "quizá"]}, "fila 2: «quizá» es una etiqueta desconocida"),
        ("half", {"m": [[0.2, 0.8]]}, "varios números"),
        ("ordered", {"level": ["enorme"]}, "«enorme»"),
        ("low flags", {"points": np.linspace(0, 1, 30)}, "de 0 a 1"),
        ("low flags", {"points": np.arange(30)}, "lejos"),
        ("logit", {"z": np.linspace(0, 1, 30)}, "logits"),
        ("by case", {"m": [0.3]}, "ninguna columna «importe»"),
    ],
)
def test_a_column_that_means_something_else_is_refused(kind, rows, cause):
    report = report_with(**BINARY[kind])
    with refused(cause):
        report.decide(rows)


def test_an_extreme_score_is_still_decided():
    assert report_with(**BINARY["low flags"]).decide({"points": [120]}).tolist() == ["positive"]


def test_limits_that_no_rule_meets_leave_nothing_to_apply():
    report = report_with(models="m", capacity=0.01, min_sensitivity=0.99, **COSTS)
    with refused("límites"):
        report.decide({"m": [0.5]})


def test_edited_results_decide_nothing(tmp_path, capsys):
    document = json.loads(report_with(models="m", **COSTS).to_json())
    document["recommendation"]["threshold"] = 0.9
    (path := tmp_path / "informe.json").write_text(json.dumps(document))
    with refused("modificado"):
        informe.load(path).decide({"m": [0.5]})
    assert main(["aplicar", str(path), "datos.csv", "-o", str(tmp_path / "salida.csv")]) == 2
    assert "modificado" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["informe.json", "informe.pdf", "anterior.json"])
def test_a_report_of_schema_1_decides(name):
    report = informe.load(ROOT / "tests" / "stored" / "schema-1" / name)
    assert report.decide({"riesgo": [0.39, 0.4]}).tolist() == ["negative", "positive"]


@pytest.mark.parametrize(("options", "flag"), [(REVIEW, "--coste-revision"), (BY_CASE, "--regla")])
def test_an_engine_is_refused_for_the_rules_that_need_rows(options, flag):
    with refused(f"{flag} no se puede usar con el motor"):
        informe.evaluate(DATA / "fraude_sintetico.csv", truth="fraude", engine="duckdb", **options)


def test_review_among_classes_needs_probabilities():
    with refused("--coste-revision.*--probabilidades"):
        informe.evaluate(three_classes(0), truth="real", models="pred", cost_matrix=MATRIX, cost_review=1)


@pytest.mark.parametrize("name", ["review", "Revisión"])
def test_a_class_that_reads_as_review_is_refused(name):
    classes = ["a", "b", name]
    matrix = {real: {said: int(real != said) for said in classes} for real in classes}
    options = {"models": "p_{clase}", "class_order": classes, "cost_matrix": matrix}
    with refused(f"«{name}»"):
        informe.evaluate(three_classes(0), truth="real", cost_review=0.2, **options)
