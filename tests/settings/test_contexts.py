import pytest
from samples import figures, from_matrix, text

import informe
from informe.settings.contexts import STOCK

COSTS = {"cost_fp": 1, "cost_fn": 4}
STORIES = {
    "fraude": "operaciones, 200 son fraude|detecta 160, deja pasar 40 y da 1 falsa alarma.",
    "salud": "pacientes, 200 tienen la enfermedad|señale a los pacientes|detecta a 160, deja pasar a 40",
    "pronostico": "pacientes, 200 tendrán el evento|señale a los pacientes|evento no previsto",
    "credito": "solicitudes, 200 acabarían en impago|evita 160, deja pasar 40 y causa 1 rechazo indebido.",
    "justicia": "señale a las personas acusadas|causa 1 condena injusta.|culpable absuelto",
    "reincidencia": "personas, 200 reinciden|reincidencia no prevista|señalamiento",
    "personal": "candidaturas, 200 son idóneas|encuentra 160, pierde 40 y hace 1 selección fallida.",
    "campaña": "clientes, 200 responderían|alcanza a 160, pierde a 40 y hace 1 envío inútil.",
}


def report(context, **options):
    return from_matrix(160, 1, 40, 799, context=context, summary_only=True, **options)


@pytest.mark.parametrize("name", STOCK)
@pytest.mark.slow
def test_page_one_speaks_in_the_fields_words(name):
    words = text(report(name, **COSTS), "#summary")
    assert [phrase for phrase in STORIES[name].split("|") if phrase not in words] == []
    assert "caso" not in words
    assert ("Afecta a personas" in words) == (name not in ("fraude", "campaña"))


@pytest.mark.parametrize("name", STOCK)
def test_a_context_changes_no_figure_and_invents_no_cost(name):
    assert figures(report(name)) == figures(report(None))
    assert report(name).results.recommendation is None


@pytest.mark.slow
def test_the_body_says_what_each_error_means_and_what_to_watch():
    whole = from_matrix(160, 1, 40, 799, context="Crédito")
    assert "Se niega el crédito a quien habría pagado" in text(whole, "#matrices")
    assert "Tasa de falsas omisiones. Es la morosidad" in text(whole, "#indicators")
    assert "repita el informe con los resultados por grupos" in text(whole, "#indicators")


def test_a_users_own_context_is_text_and_travels_in_the_results(tmp_path):
    own = tmp_path / "piezas.toml"
    written = """Base = "fraude"
    caso = { singular = "<b>pieza", plural = "<b>piezas", "género" = "f" }
    "señalar" = "apartarla"
    """
    own.write_bytes(written.encode("cp1252"))
    report(own).save(tmp_path / "i.json")
    own.unlink()
    words = text(informe.load(tmp_path / "i.json", summary_only=True))
    assert "Señalar una <b>pieza es apartarla." in words
    assert "200 son fraude" in words


@pytest.mark.parametrize(
    ("context", "cause"),
    [
        ("frade", "¿Quería decir «fraude»?"),
        ("../terms", "No existe el contexto"),
        ("no-existe.toml", "no existe"),
        ({"cazo": 1}, "¿Quería decir «caso»?"),
        ({"coste_fp": 5}, "no existe la clave «coste_fp»"),
        ({"detecta": "x" * 61}, "«detecta» es demasiado largo"),
        ({"indicadores": {"VPP": "x" * 401}}, "«indicadores.VPP» es demasiado largo"),
        ({"caso": "pieza"}, "debe tener la forma"),
        ({"caso": {"singular": "a", "plural": "b"}}, "falta la clave «caso.genero»"),
        ({"caso": {"singular": "a", "plural": "b", "genero": "x"}}, '"m" o "f"'),
        ({"indicadores": {"auc": "Importa."}}, "no es un indicador"),
        ({"indicadores": [["nada", "Importa."]]}, "indicadores"),
    ],
)
def test_a_faulty_context_is_refused_with_its_cause(context, cause):
    with pytest.raises(informe.InputError) as refusal:
        report(context)
    assert cause in str(refusal.value)
