"""Data that cannot be trusted are refused with the cause, and with choices that work."""

import pytest
from samples import on_terminal, refused

import informe


@pytest.mark.parametrize(
    ("content", "options", "words"),
    [
        ("real,m\n0,0.1\n1,0.9", {"models": "n"}, ["datos.csv", "«n»", "«m»"]),
        ("a,m\n0,0.1\n1,0.9", {}, ["--real", "«a»"]),
        ("real,m\n1,0.1\n1,0.9", {}, ["«real»", "solo tiene la clase «1»"]),
        ("real,m\n0,\n1,0.9\n1,0.8", {}, ["«real»", "filas completas"]),
        ("real,m\nrojo,0.1\nazul,0.9", {}, ["--positivo", "rojo", "azul"]),
        ("real,m\nrojo,0.1\nazul,0.9", {"positive": "roja"}, ["roja", "¿Quería decir «rojo»?"]),
        ("real,m\n0,0.1\n1,medio\n1,0.9", {"models": "m"}, ["«m»", "fila 3", "medio"]),
        ("real,m\n0,0.1\n1,-inf", {"models": "m"}, ["fila 3", "infinito"]),
        ("real,m\n0,\n1,", {"models": "m"}, ["«m»", "vacía"]),
        ("real,m,n\n0,0.1,4\n1,0.9,-2", {"count": "n"}, ["«n»", "fila 3", "-2"]),
        ("real,m,n\n0,0.1,4\n1,0.9,2.5", {"count": "n"}, ["2.5", "enteros"]),
        ("real,m,n\n0,0.1,4\n1,0.9,1e16", {"count": "n"}, ["máximo"]),
        ("real,m\n0,0.1\n1,0.9", {"models": "real"}, ["«real»", "--modelo"]),
        ("real,m\n0,0.1\n1,0.9", {"threshold": 50}, ["--umbral", "50%"]),
        ("real,m\n0,0.1\n1,0.9", {"threshold": "n=0,5"}, ["--umbral", "«n»"]),
        ("real,m\n0,1\n1,0", {"threshold": 0.5}, ["Sobra --umbral"]),
        ("real,a,b\n0,3,40\n1,9,70", {"models": ["a", "b"], "threshold": 5}, ["COL=VALOR"]),
        ("real,a,b\n0,3.5,40\n1,9.5,70", {}, ["--modelo a --modelo b"]),
        ("real,m\na,0.1\nb,0.5\nc,0.9", {}, ["--positivo", "3 clases"]),
        ("", {}, ["datos.csv", "vacío"]),
        ("real,m\n", {}, ["datos.csv", "ningún caso"]),
        ("PAR1\0\0", {}, ["Parquet", "no se puede leer"]),
        ("PK\3\4", {}, ["libro", "dañado"]),
        ("%PDF-1.7", {}, ["no es una tabla"]),
        ("real;m\n0;1.250\n1;2.125", {"models": "m"}, ["fila 2", "1.250", "--decimal"]),
        ("real;m;n\n0;0;1.000\n1;1;2.000", {"count": "n"}, ["«n»", "--decimal"]),
        ("real;m\n0;0.25\n1;0.5\n1;812.300.417", {"models": "m"}, ["fila 4", "812.300.417"]),
        ("real;m\n0;0.25\n1;0.5\n0;0.1\n1;812", {"models": "m"}, ["fila 5", "812", "--tipo"]),
        ("real;m\n0;20 %\n1;80", {"models": "m"}, ["fila 3", "%"]),
        ("id,m,real\n1,0,25,0\n2,0,75,1", {}, ["fila 2", "4 valores"]),
        ('real,m,nota\n0,0.1,a\n1,0.9,"b\n0,0.2,c\n1,0.7,d\n', {}, ["fila 3", "comillas"]),
        ("real,a,b\n" + "0,0.1,0.2\n1,0.8,0.9\n" * 5 + "1,0.7,mal", {}, ["«b»", "fila 12"]),
        ("real,m,m\n0,0.1,0.2\n1,0.8,0.9", {"models": "m"}, ["2 columnas"]),
        ("real,m\nsano,S\nmalo,M", {"positive": "malo", "models": "m"}, ["«M»", "«malo»"]),
        (
            "real,m\nsano,sano\nmalo,mal",
            {"positive": "malo"},
            ["responde a veces «mal»", "--equivale mal=malo"],
        ),
        ("real,m\n1,0.9\nNA,0.2", {}, ["solo tiene la clase"]),
        ("real,p_0\n0,0.9\n1,0.2", {"probabilities": "p_{clase}"}, ["falta «p_1»"]),
        ("real,m\n0,0.1\n1,0.9", {"where": "real=2"}, ["--filtro", "«0» y «1»"]),
        ("real,m\n0,0.1\n1,0.9", {"sheet": "a"}, ["Sobra --hoja"]),
        pytest.param(
            "real,m\n" + "".join(f"{k}.5,1\n" for k in range(9000)), {}, ["100", "--real"], id="amounts"
        ),
        pytest.param(
            "real," + ",".join(f"m{k}x" for k in range(51)) + "\n0" + ",.1" * 51 + "\n1" + ",.8" * 51,
            {},
            ["51 modelos"],
            id="wide",
        ),
        ("real,m\na,a\nb,a\nc,c", {"cost_fp": 1, "cost_fn": 2}, ["--positivo"]),
    ],
)
def test_doubtful_data_are_refused_with_the_cause_and_the_remedy(content, options, words, tmp_path):
    (tmp_path / "datos.csv").write_text(content, encoding="utf-8")
    with refused() as refusal:
        informe.evaluate(tmp_path / "datos.csv", **options)
    assert [word for word in words if word not in on_terminal(refusal.value)] == []


SCORES = [0.1, 0.9, 0.4, 0.6, 0.2, 0.7]
COLOURS = {"real": ["rojo", "azul"] * 3, "m": SCORES}
LETTERS = {"real": list("abcabc"), "m": SCORES}
ANIMALS = ["gato", "pato, ánade", "perro"] * 2
PARTS = ["ajuste"] * 2 + ["prueba"] * 4


@pytest.mark.parametrize(
    ("code", "data", "options", "offered"),
    [
        ("ambiguous_truth", {"baja": [0, 1] * 3, "m": SCORES}, {}, 1),
        ("ambiguous_positive", COLOURS, {}, 2),
        ("unknown_positive", COLOURS, {"positive": "roja"}, 2),
        ("ambiguous_models", {"real": [0, 1] * 3, "m": SCORES}, {"criteria": "auc>=0,5"}, 1),
        ("scores_need_two_classes", LETTERS, {}, 3),
        ("option_needs_two_classes", LETTERS, {"cost_fp": 1, "cost_fn": 2}, 3),
        (
            "answers_are_no_class",
            COLOURS | {"m": ["rojo", "asul"] * 3},
            {"positive": "azul", "models": "m"},
            3,
        ),
        ("predictions_are_indexes", {"real": ANIMALS, "m": [0, 1, 2, 0, 2, 2]}, {"models": "m"}, 1),
        (
            "columns_named_by_index",
            {"real": ANIMALS, "p0": [0.2] * 6, "p1": [0.3] * 6, "p2": [0.5] * 6},
            {"probabilities": "p{clase}"},
            1,
        ),
        ("unknown_partition", COLOURS | {"parte": PARTS}, {"positive": "azul", "partition": "parte=x"}, 2),
    ],
)
@pytest.mark.slow
def test_every_alternative_settles_its_refusal(code, data, options, offered):
    with refused() as refusal:
        informe.evaluate(data, **options)
    assert (refusal.value.code, len(refusal.value.alternatives)) == (code, offered)
    for alternative in refusal.value.alternatives:
        assert informe.evaluate(data, **options | alternative).results.models


def test_a_refusal_inside_another_keeps_its_code_and_its_facts():
    data = {"real": [0, 1, 1, 1, 1, 1], "m": SCORES, "parte": PARTS}
    with refused("partición «prueba».*solo tiene la clase «1»") as refusal:
        informe.evaluate(data, partition="parte=prueba")
    reason = refusal.value.facts["reason"]
    assert (reason.code, reason.facts["classes"]) == ("too_few_classes", ["1"])
