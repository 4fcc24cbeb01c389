"""`Report.tables()` and `Report.metrics()`, against docs/python.md, the workbook and scikit-learn."""

import math
import posixpath
import re

import openpyxl
import pytest
from kinds import KINDS, ODD_NAMES, report_of
from samples import ROOT, class_probabilities, generated
from sklearn.metrics import confusion_matrix, recall_score, roc_auc_score

import informe
from informe.report.sheet_columns import COLUMNS
from informe.wording.terms import terms

DOCS = (ROOT / "docs/python.md").read_text(encoding="utf-8")


def promised_tables():
    found = {}
    for name, words in re.findall(
        r"^(\w+) +(.*(?:\n +.*)*)", DOCS.split("## Tables")[1].split("```")[1], re.MULTILINE
    ):
        found[name] = []
        for word in words.split():
            ends = ("", "_low", "_high") if word.endswith("±") else ("",)
            found[name] += found[word] if word.isupper() else [word.rstrip("±") + end for end in ends]
    return {name: columns for name, columns in found.items() if name.islower()}


def promised_metrics():
    patterns = []
    for keys, source in re.findall(r"^\| (`.*`) \| (.*) \|$", DOCS.split("## Metrics")[1], re.MULTILINE):
        columns = "|".join(TABLES.get(source.strip("`"), ()))
        for key in re.findall("`(.*?)`", keys):
            patterns.append(re.sub("MODEL|CLASS", "[^.]+", re.escape(key)).replace("COLUMN", f"({columns})"))
    return patterns


TABLES = promised_tables()
METRICS = promised_metrics()


def mlflow_accepts(key):
    """The rule of mlflow.utils.validation on Windows, where it is strictest, and that of a file's name."""
    is_its_own_path = posixpath.normpath(key) == key and not key.startswith((".", "/"))
    return re.fullmatch(r"[\w./ -]+", key) and is_its_own_path and len(key.encode()) <= 250


def check(report):
    tables, metrics = report.tables(), report.metrics()
    assert {"data", "models", "provenance"} <= tables.keys()
    assert metrics["data.n"] == report.results.data.n
    for name, frame in tables.items():
        assert list(frame.columns) == TABLES[name]
        assert set(map(str, frame.dtypes)) <= {"float64", "string", "boolean", "bool"}
    promised = re.compile("|".join(METRICS))
    for key, value in metrics.items():
        assert promised.fullmatch(key)
        assert mlflow_accepts(key)
        assert type(value) is float
        assert math.isfinite(value)


@pytest.mark.slow
@pytest.mark.parametrize("kind", KINDS)
def test_every_kind_of_report_has_the_keys_that_the_docs_list(kind):
    check(report_of(kind))


@pytest.mark.parametrize("name", ["anterior.json", "informe.json"])
def test_a_report_of_schema_one_has_them_too(name):
    report = informe.load(ROOT / "tests/stored/schema-1" / name)
    check(report)
    assert report.tables()["models"]["auc"][0] == report.results.models[0].auc.value


@pytest.mark.slow
def test_all_that_the_docs_list_exists():
    assert list(TABLES) == list(COLUMNS) == list(terms()["sheets"])
    keys = [key for kind in ("audit", "change", "iris") for key in report_of(kind).metrics()]
    assert [each for each in METRICS if not any(re.fullmatch(each, key) for key in keys)] == []


def test_the_figures_of_many_classes_agree_with_scikit_learn():
    data = class_probabilities(4)
    data["parte"] = ["antes", "ahora"] * 250
    real, said = data["real"][1::2], data["pred"][1::2]
    report = informe.evaluate(data, models="pred", partition="parte=ahora", names={"pred": "Vigente"})
    check(report)
    square = report.tables()["matrices"].pivot(index="real", columns="predicted", values="n")
    assert square.to_numpy().tolist() == confusion_matrix(real, said).tolist()
    found = [report.metrics()[f"models.pred.classes.{k}.sensitivity"] for k in range(4)]
    assert found == pytest.approx(recall_score(real, said, average=None))
    macro = report.metrics()["models.pred.averages.macro.sensitivity"]
    assert macro == pytest.approx(recall_score(real, said, average="macro"))


def test_a_table_has_codes_where_its_sheet_has_words(tmp_path):
    report = report_of("audit")
    report.save(tmp_path / "r.xlsx")
    book, tables = openpyxl.load_workbook(tmp_path / "r.xlsx"), report.tables()
    assert {sheet.title: sheet.max_row - 1 for sheet in book} == {
        terms()["sheets"][name]: len(frame) for name, frame in tables.items()
    }
    assert "not_met" in set(tables["criteria"]["state"])
    assert "no se cumple" in {cell for row in book["Criterios"].values for cell in row}
    assert tables["models"]["is_trivial"].tolist() == tables["models"]["model"].isna().tolist()
    assert tables["history"]["report_id"].iloc[-1] == report.results.report_id


@pytest.mark.slow
def test_no_two_models_share_a_key_whatever_their_names():
    names = ["a b", "a_b", "a/b", "a.b", "../x", "Ñ:1", "%", "?", "trivial", "W" * 199, *ODD_NAMES]
    data = generated(100, **dict.fromkeys(names, 1))
    report = informe.evaluate(data, models=names)
    check(report)
    areas = {key.casefold(): value for key, value in report.metrics().items() if key.endswith(".auc")}
    assert list(areas.values()) == pytest.approx([roc_auc_score(data["real"], data[name]) for name in names])


def test_no_two_classes_share_a_key_whatever_their_names():
    names = ["-1", "1", "<5", ">5", "a.b", "a b", "ж" * 90, "ж" * 91]
    report = informe.evaluate({"real": names * 2, "m": sorted(names * 2)}, models="m")
    check(report)
    keys = [key for key in report.metrics() if ".classes." in key and key.endswith(".sensitivity")]
    assert len(keys) == len(names)
    assert "models.m.classes.-1.sensitivity" in keys
