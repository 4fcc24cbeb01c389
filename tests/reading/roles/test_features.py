"""The model's inputs are read as people save them, and stay with their rows."""

import numpy as np
import pandas as pd
import pytest

import informe
from informe.cases import LabelFeature
from informe.cli import main
from informe.pipeline import analyse
from informe.reading.assembly import read_dataset
from informe.reading.rows import read_data, shaped_dataset
from informe.settings.validation import validated

SIZE = 300
ROLES = {"truth": "real", "models": "p"}


@pytest.fixture(scope="module")
def loans():
    random = np.random.default_rng(5)
    p = random.integers(1, 10, SIZE) / 10  # so that many rows differ only in their inputs
    return pd.DataFrame(
        {
            "real": (random.random(SIZE) < p).astype(int),
            "p": p,
            "edad": np.where(random.random(SIZE) < 0.1, np.nan, random.integers(18, 80, SIZE)),
            "canal": random.choice(["web", "oficina", None], SIZE),
        }
    )


def read(data, **options):
    settings = validated(ROLES | options)
    return read_dataset(shaped_dataset(read_data(data, settings), settings), settings)


def cells_of(feature):
    if isinstance(feature, LabelFeature):
        return [feature.levels[code] for code in feature.codes]
    return ["" if np.isnan(value) else value for value in feature.values]


def rows_of(cases):
    return list(zip(cases.models[0].scores, *map(cells_of, cases.features), strict=True))


def sorted_rows(rows):
    return sorted(tuple(cell if isinstance(cell, str) else f"{cell:g}" for cell in row) for row in rows)


def assert_holds(cases, frame):
    expected = frame[["p", "edad", "canal"]].astype(object).where(frame.notna(), "").itertuples(index=False)
    assert sorted_rows(rows_of(cases)) == sorted_rows(expected)


def refusal_of(data, **options):
    with pytest.raises(informe.InputError) as refusal:
        read(data, **options)
    assert str(refusal.value)
    return refusal.value


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.234,5", "0,25", "NA", "<0,01"], {1234.5, 0.25, "", 0.0099}),
        (["12 %", "7,5 %", "", "-"], {0.12, 0.075, ""}),
        (["Teléfono", "Teléfono", " TELEFONO", "n/a"], {"Teléfono", ""}),
        (["Web", "web.", "«Web»", "S.A."], {"Web", "S.A."}),
        (["1", "2", "3", "4 o más"], {"1", "2", "3", "4 o más"}),
        (["<50", "≥50", "<50", None], {"<50", "≥50", ""}),
        (["+", "-", "+", None], {"+", "-", ""}),
        ([True, False, True, None], {"True", "False", ""}),
        ([None] * 4, {""}),
    ],
)
def test_an_input_is_read_as_people_write_it(loans, cells, expected):
    (feature,) = read(loans.assign(x=cells * (SIZE // 4)), features="x").cases.features
    assert set(cells_of(feature)) == expected


def test_a_word_among_many_numbers_is_refused_until_it_is_declared_missing(loans):
    data = loans.assign(edad=loans.edad.astype(object).where(loans.edad.notna(), "no consta"))
    refusal = refusal_of(data, features="edad")
    assert refusal.alternatives == [{"missing": ["edad=no consta"]}]
    assert_holds(read(data, features=["edad", "canal"], **refusal.alternatives[0]).cases, loans)


@pytest.mark.slow
def test_the_star_leaves_out_what_is_no_input_and_says_why(loans, tmp_path, capsys):
    random, rows = np.random.default_rng(1), np.arange(SIZE)
    kept = {
        "num_hijos": rows % 4,
        "ingresos": random.choice(10**6, SIZE, replace=False),
        "cod_oficina": rows % 30,
        "sueldo": 40_000 + 100 * (rows % 50),
    }
    left_out = {
        "cliente": (5000 + 2 * random.permutation(SIZE), "id"),
        "id_titular": (rows // 2, "id"),
        "ref": ([f"A-{k}" for k in rows], "id"),
        "motivo": ([f"llamó {k} veces" for k in rows], "text"),
        "alta": ([f"{1 + k % 9}/03/2024" for k in rows], "date"),
        "fecha_baja": (20240101 + rows % 28, "date"),
        "vence": (45_300 + rows % 90, "date"),
        "vacia": (None, "empty"),
        "pais": ("ES", "constant"),
        "estado": (np.where(loans.real, "mora", "al día"), "outcome"),
        "acierto": (loans.real == (loans.p > 0.5), "outcome"),
        "saldo": ([f"{k % 50}" if k else "ver nota" for k in rows], "unreadable"),
    }
    data = loans.assign(**kept, **{name: cells for name, (cells, _) in left_out.items()}, zona=rows % 2)
    data.to_csv(tmp_path / "a.csv", index=False)
    options = ["--real", "real", "--modelo", "p", "--grupo", "zona", "--variable", "*"]
    main(["generar", str(tmp_path / "a.csv"), *options, "-o", str(tmp_path / "a.json")])
    for found in (
        informe.load(tmp_path / "a.json").results.data,
        read(data, features="*", groups="zona").data,
    ):
        assert found.features == ("edad", "canal", *kept)
        assert {each.column: each.reason for each in found.left_out} == {
            name: reason for name, (_, reason) in left_out.items()
        }
    assert "«alta», «fecha_baja» y «vence» son fechas;" in " ".join(capsys.readouterr().out.split())


@pytest.mark.parametrize(("columns", "is_offered"), [(["edad", "id"], True), (["id", "fecha"], False)])
def test_the_terminal_offers_the_option_only_for_columns_that_could_serve(
    loans, columns, is_offered, tmp_path, capsys
):
    loans.assign(id=range(SIZE), fecha="2024-01-31")[["real", "p", *columns]].to_csv(
        tmp_path / "a.csv", index=False
    )
    main(["generar", str(tmp_path / "a.csv"), "--modelo", "p", "-o", str(tmp_path / "a.json")])
    assert ("--variable" in capsys.readouterr().out) == is_offered


@pytest.mark.slow
def test_what_cannot_be_an_input_is_refused(loans):
    assert refusal_of(loans, features="real").code == "feature_is_judged"
    assert refusal_of(loans, features="p").code == "feature_is_judged"
    assert "1e300" in str(refusal_of(loans.assign(x=-1e308), features="x"))
    varied = pd.concat([loans] * 4).assign(x=[f"a{k}" for k in range(4 * SIZE)])
    assert refusal_of(varied, features="x").code == "feature_too_varied"
    wide = {"real": loans.real, "p": loans.p} | {f"x{k}": loans.edad + k for k in range(200)}
    assert len(read(wide, features="*").cases.features) == 200
    assert refusal_of(wide | {"canal": loans.canal}, features="*").code == "too_many_features"


def test_an_engine_refuses_inputs_by_name(loans, tmp_path):
    loans.to_csv(tmp_path / "a.csv", index=False)
    with pytest.raises(informe.InputError, match="features"):
        informe.evaluate(tmp_path / "a.csv", engine="duckdb", features="*", **ROLES)


def test_a_named_input_is_never_guessed_to_be_a_model(loans):
    data = loans[["real", "p"]].assign(score_buro=1 - loans.p / 2)
    assert len(read(data, models=None).cases.models) == 2
    assert [model.name for model in read(data, models=None, features="score_buro").cases.models] == ["p"]


def test_inputs_follow_the_rows_that_are_filtered_split_unjudged_or_waiting(loans):
    rows = np.arange(SIZE)
    data = loans.assign(
        real=loans.real.where(rows % 7 > 0),
        parte=np.where(rows % 3, "test", "train"),
        vale=rows % 11 > 0,
        dia=np.where(rows % 5, "2024-01-15", "2024-03-15"),
    )
    options = {"where": {"vale": True}, "partition": {"parte": "test"}, "date": "dia", "maturity": "1m"}
    reading, data = read(data, features=["edad", "canal"], **options), data[data.vale]
    test = data[data.parte == "test"]
    assert_holds(reading.cases, test[test.real.notna() & (test.dia < "2024-02")])
    assert_holds(reading.waiting.cases, test[test.real.isna() | (test.dia > "2024-02")])
    assert_holds(reading.partitions[0].scored, data[data.parte == "train"])


def test_inputs_follow_the_rows_of_stacked_models(loans):
    first = loans.assign(id=range(SIZE), modelo="a")
    long = pd.concat([first, first.assign(modelo="b", p=1 - loans.p).sample(frac=1, random_state=1)])
    assert_holds(read(long, model_column="modelo", id="id", features="*").cases, loans)


@pytest.mark.parametrize("options", [{}, {"subject": "x"}, {"count": "x"}, {"cost_fp": 2, "cost_fn": "x"}])
def test_the_order_of_the_rows_changes_nothing(loans, options):
    data = loans.assign(x=1 + np.arange(SIZE) // (2 if "subject" in options else 100))
    one, other = (read(each, features="*", **options) for each in (data, data.sample(frac=1, random_state=2)))
    assert rows_of(one.cases) == rows_of(other.cases)
    assert one.data.fingerprint == other.data.fingerprint


def test_naming_inputs_moves_no_recommendation(loans):
    data, options = loans.assign(x=np.arange(SIZE) // 2), {"subject": "x", "cost_fp": 1, "cost_fn": 3}
    plain, named = (
        analyse(data, validated(ROLES | options | {"features": each}), None, None)[1] for each in (None, "*")
    )
    assert named.recommendation == plain.recommendation


def test_counted_rows_have_the_fingerprint_of_the_rows_that_they_stand_for(loans):
    counted = loans.assign(n=1 + np.arange(SIZE) % 3)
    expanded = loans.loc[loans.index.repeat(counted.n), ::-1]
    assert (
        read(counted, count="n", features="*").data.fingerprint
        == read(expanded, features="*").data.fingerprint
    )


@pytest.mark.parametrize(("column", "value"), [("edad", 99), ("canal", "agente")])
@pytest.mark.slow
def test_verification_notices_an_edited_input_only_if_it_was_named(loans, column, value, tmp_path):
    edited = loans.copy()
    edited.loc[0, column] = value
    informe.evaluate(loans, features="*", **ROLES).save(tmp_path / "a.json")
    assert informe.verify(tmp_path / "a.json", loans).holds
    assert not informe.verify(tmp_path / "a.json", edited).holds
    assert read(edited).data.fingerprint == read(loans).data.fingerprint


@pytest.mark.slow
def test_an_audit_inherits_the_columns_that_the_star_took(loans, tmp_path):
    informe.evaluate(loans[:150], features="*", **ROLES).save(tmp_path / "a.json")
    later, audit = (
        loans[150:].assign(nueva=np.arange(150) % 3),
        ROLES | {"previous_report": tmp_path / "a.json"},
    )
    report = informe.evaluate(later, **audit)
    assert report.results.data.features == ("edad", "canal")
    report.save(tmp_path / "b.json")
    assert informe.verify(tmp_path / "b.json", later).holds
    assert informe.evaluate(later, features="*", **audit).results.data.features == ("edad", "canal", "nueva")
    assert informe.evaluate(later, features="", **audit).results.data.features == ()
