"""A work reads only its own uploads, and computes each thing once."""

import io
import os
from pathlib import Path

import pytest
from samples import refused
from werkzeug.datastructures import FileStorage

from informe.options import Trait, keywords_with
from informe.reading.formats import content


def upload(name, text=b"real,m\n"):
    return FileStorage(io.BytesIO(text), name)


@pytest.mark.parametrize(
    ("sent", "kept"),
    [
        ("Análisis «marzo» (2).xlsx", "Análisis «marzo» (2).xlsx"),
        ("../../fuera.csv", "fuera.csv"),
        ("C:\\Users\\ana\\datos.csv", "datos.csv"),
        ("..", "_"),
        ("a\0b\n<i>.csv", "a_b__i_.csv"),
        ("NUL.csv", "_NUL.csv"),
        ("ñ" * 300 + ".csv", "ñ" * 98 + ".csv"),
    ],
)
def test_an_upload_keeps_its_name_as_far_as_that_is_harmless(workspace, sent, kept):
    work = workspace.new_work()
    path = work.save(upload(sent))
    assert (path.resolve().parent.parent, path.name, path.read_bytes()) == (work.folder, kept, b"real,m\n")


def test_two_uploads_of_one_name_are_both_kept(workspace):
    work = workspace.new_work()
    paths = [work.save(upload("d.csv", text)) for text in (b"1", b"2")]
    assert [path.read_bytes() for path in paths] == [b"1", b"2"]


def test_a_file_over_the_commands_limit_is_not_kept(workspace, monkeypatch):
    monkeypatch.setattr(content, "MOST_BYTES", 3)
    work = workspace.new_work()
    with refused("d.csv"):
        work.save(upload("d.csv"))
    assert list(work.folder.iterdir()) == []


def test_a_request_over_the_limit_is_refused_in_spanish_by_its_declared_length(client, access):
    length = {"CONTENT_LENGTH": str(3 * 2**30)}
    answer = client.post(f"/{access.key}/verificar", data={"a": "b"}, environ_overrides=length)
    assert answer.status_code == 413
    assert "hasta 2 GB" in answer.text.partition('id="reason"')[2]


@pytest.mark.parametrize("keyword", [*keywords_with(Trait.PATH | Trait.TOML_PATH), "query"])
def test_no_option_names_a_file_that_was_not_uploaded_to_its_work(workspace, tmp_path, keyword):
    work, of_another_tab = workspace.new_work(), workspace.new_work().save(upload("a.toml"))
    for value in (tmp_path / "a.toml", "a.TOML ", ["a.toml"], str(of_another_tab)):
        with refused("solo lee"):
            work.options = {keyword: value}
    assert work.options == {}


def test_an_option_may_name_an_upload_a_table_or_a_stock_context(workspace):
    work = workspace.new_work()
    logo = work.save(upload("logo.png"))
    work.options = {"logo": logo, "cost_matrix": {"a": {"b": 1}}, "context": "salud", "truth_file": None}
    assert work.options == {"logo": str(logo), "cost_matrix": {"a": {"b": 1}}, "context": "salud"}
    with refused("plantillas"):
        work.options = {"templates": logo}


def test_a_call_is_made_again_only_when_the_file_has_been_saved_again(workspace, tmp_path):
    (data := tmp_path / "d.csv").write_text("antes")
    work = workspace.new_work([data])
    assert work.job(Path.read_text, data) is work.job(Path.read_text, data)
    data.write_text("después")
    os.utime(data, (0, 0))
    assert work.compute(Path.read_text, data) == "después"
