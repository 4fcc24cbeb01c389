import pytest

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
        ("real,a,b\n0,3,40\n1,9,70", {"models": ["a", "b"], "threshold": 5}, ["COL=T"]),
        ("real,a,b\n0,3.5,40\n1,9.5,70", {}, ["--modelo a --modelo b"]),
        ("real,m\na,0.1\nb,0.5\nc,0.9", {}, ["--positivo", "3 clases"]),
        ("real,m\na,a\nb,a\nc,c", {"cost_fp": 1, "cost_fn": 2}, ["--positivo"]),
    ],
)
def test_doubtful_data_are_refused_with_the_cause_and_the_remedy(content, options, words, tmp_path):
    (tmp_path / "datos.csv").write_text(content, encoding="utf-8")
    with pytest.raises(informe.InputError) as refusal:
        informe.evaluate(tmp_path / "datos.csv", **options)
    assert [word for word in words if word not in str(refusal.value)] == []
