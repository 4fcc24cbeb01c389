"""Stored results do not depend on today's glossary, validators or wording, and are still not trusted."""

import json

import pytest
from samples import generated, text

import informe
from informe.results.identity import report_id, wording_checksum
from informe.settings import contexts, criteria

DATA = generated(200)
OWN_CONTEXT = {"base": "fraude", "detecta": "descubre"}


def report(**options):
    usual = {"models": "m", "criteria": "recuerdo>=10%", "context": OWN_CONTEXT, "title": "Pagos"}
    return informe.evaluate(DATA, **usual | options)


@pytest.fixture(scope="module")
def written():
    return report().to_json()


@pytest.fixture
def stored(written):
    return json.loads(written)


def saved(document, folder):
    (folder / "i.json").write_text(json.dumps(document))
    return folder / "i.json"


def forget_the_synonym(monkeypatch):
    names = {name: key for name, key in criteria._names().items() if name != "recuerdo"}
    monkeypatch.setattr(criteria, "_names", lambda: names)
    with pytest.raises(informe.InputError, match="ninguna medida llamada"):
        report()


def as_schema_1(document):
    del document["provenance"]["wording_checksum"]
    del document["settings"]["meanings"], document["previous"]["watched"]["meanings"]
    del document["settings"]["context"]["base"], document["settings"]["context"]["own"]
    document["schema_version"], document["provenance"]["versions"]["informe"] = 1, "0.1.0"
    document["report_id"] = report_id(document)
    return document


@pytest.mark.parametrize("schema", [1, 2])
@pytest.mark.parametrize("rule", ["recuerdo>=10%", "sensibilidad>=0,1", "recuerdo>=20%"])
@pytest.mark.slow
def test_an_audit_outlives_a_synonym_that_it_used(schema, rule, stored, tmp_path, monkeypatch):
    audit = json.loads(report(criteria=rule, previous_report=saved(stored, tmp_path)).to_json())
    path = saved(as_schema_1(audit) if schema == 1 else audit, tmp_path)
    forget_the_synonym(monkeypatch)

    assert informe.load(path).results.report_id == audit["report_id"]
    assert informe.verify(path, DATA).holds
    following = report(criteria="sensibilidad>=10%", previous_report=path).results
    assert following.changed_settings == (("criteria",) if rule == "recuerdo>=20%" else ())


@pytest.mark.slow
def test_a_report_prints_though_todays_validators_would_refuse_it(stored, tmp_path, monkeypatch):
    forget_the_synonym(monkeypatch)
    stored["settings"].update(title="Largo " * 50, currency="ZZZ")
    page = text(informe.load(saved(stored, tmp_path)))
    assert "Largo " * 50 in page
    assert stored["criteria"][0]["reason"] in page


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("accent", "red}</style>"),
        ("locale", "es_ZZ"),
        ("locale", "../es_ES"),
        ("currency", ""),
        ("prevalence", 0),
        ("volume", 10**400),
        ("cost_fp", float("inf")),
        ("decimal", "|"),
        ("criteria", ["auc>0"]),
    ],
    ids=lambda value: str(value)[:12],
)
@pytest.mark.slow
def test_a_setting_that_would_harm_a_page_is_refused(key, value, stored, tmp_path):
    stored["settings"][key] = value
    with pytest.raises(informe.InputError, match=f"dañados en «(settings.)?{key}"):
        informe.load(saved(stored, tmp_path))


def test_rewording_the_product_leaves_the_id(stored, monkeypatch):
    stock = contexts._stock
    monkeypatch.setattr(contexts, "_stock", lambda name: stock(name) | {"deja_pasar": "pierde"})
    monkeypatch.setattr("informe.analysis.notices.plain_macro", lambda *_, **__: "Otro aviso.")
    monkeypatch.setattr("informe.analysis.criteria.plain_macro", lambda *_: "Otra razón.")
    again = report().results
    assert (again.notices[0].text, again.criteria[0].reason) == ("Otro aviso.", "Otra razón.")
    assert again.settings.context.misses == "pierde"
    assert again.report_id == stored["report_id"]


@pytest.mark.parametrize(
    "change",
    [
        {"title": "Cobros"},
        {"context": OWN_CONTEXT | {"detecta": "halla"}},
        {"context": OWN_CONTEXT | {"base": "campaña"}},
    ],
)
def test_the_users_text_and_choices_change_the_id(change, stored):
    assert report(**change).results.report_id != stored["report_id"]


SENTENCES = {
    "notice": lambda r: r["notices"][0].update(text="Todo en orden."),
    "reason": lambda r: r["criteria"][0].update(reason="Todo en orden."),
    "stock word": lambda r: r["settings"]["context"].update(misses="cura"),
}


@pytest.mark.parametrize("sentence", SENTENCES)
def test_an_edited_sentence_cannot_pass_under_the_original_id(sentence, stored, tmp_path):
    SENTENCES[sentence](stored)
    path = saved(stored, tmp_path)
    assert informe.load(path).results.report_id != stored["report_id"]
    assert "se han modificado" in informe.verify(path).failed[0]

    informe.load(path).save(tmp_path / "otra-vez.json")
    assert informe.load(tmp_path / "otra-vez.json").results.report_id != stored["report_id"]


def test_results_without_their_checksum_are_damaged(stored, tmp_path):
    del stored["provenance"]["wording_checksum"]
    with pytest.raises(informe.InputError, match="wording_checksum"):
        informe.load(saved(stored, tmp_path))


def test_sentences_from_own_templates_go_into_the_id(stored):
    def id_with(sentence):
        stored["notices"][0]["text"] = sentence
        stored["provenance"].update(own_templates=True)
        stored["provenance"].update(wording_checksum=wording_checksum(stored))
        return report_id(stored)

    assert id_with("Una.") != id_with("Otra.")
