"""Only the owner's own page is answered."""

import pytest

from informe.web.guard import Access

OWN = "127.0.0.1:8765"


@pytest.mark.parametrize("host", [OWN, "localhost:8765"])
def test_the_key_opens_the_page_under_either_name_of_loopback(client, access, host):
    answer = client.get(f"/{access.key}/estado", headers={"Host": host, "Origin": f"http://{host}"})
    assert answer.status_code == 204


@pytest.mark.parametrize("start", ["", "/", "/ñ", "/{half}", "/{key}0", "/{other}", "/x/{key}"])
@pytest.mark.parametrize("path", ["/", "/estado", "/static/page.js"])
def test_nothing_is_served_without_the_key_and_the_refusal_does_not_tell_it(client, access, start, path):
    start = start.format(key=access.key, half=access.key[:16], other=Access(access.port).key)
    answer = client.get(start + path)
    assert answer.status_code == 403
    assert "informe abrir" in answer.text
    assert access.key not in f"{answer.headers}{answer.text}"


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "otro.example:8765"},
        {"Host": "127.0.0.1:8766"},
        {"Host": "127.0.0.1.otro.example:8765"},
        {"Origin": "http://otro.example"},
        {"Origin": "http://127.0.0.1:8766"},
        {"Origin": "null"},
    ],
)
def test_a_foreign_host_or_origin_is_refused_even_with_the_key(client, access, headers):
    assert client.get(f"/{access.key}/estado", headers=headers).status_code == 403
    assert client.post(f"/{access.key}/verificar", headers=headers).status_code == 403


@pytest.mark.parametrize("path", ["/", "/{key}/verificar", "/{key}/no-existe", "/{key}/static/400.ttf"])
def test_no_answer_may_be_stored_load_from_outside_or_pass_the_key_on(client, access, path):
    headers = client.get(path.format(key=access.key)).headers
    sources = {word for rule in headers["Content-Security-Policy"].split(";") for word in rule.split()[1:]}
    assert sources == {"'none'", "'self'", "data:"}
    assert (headers["Cache-Control"], headers["Referrer-Policy"]) == ("no-store", "same-origin")
    assert "Set-Cookie" not in headers


def test_the_way_back_from_a_cancelled_job_never_leaves_the_page(client, access, workspace):
    form = {"again": f"/{access.key}/verificar", "back": "//otro.example/"}
    page = client.post(f"/{access.key}/{workspace.new_work().id}/cancelar", data=form).text
    assert f'href="/{access.key}/verificar"' in page
    assert "otro.example" not in page


def test_a_work_that_the_server_does_not_know_is_explained(client, access):
    answer = client.get(f"/{access.key}/{'0' * 12}/informe.html")
    assert answer.status_code == 410
    assert "empezar con otro fichero" in answer.text
