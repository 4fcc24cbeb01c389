"""The typeface inside a page, and what of it is kept between runs."""

import base64
import io
import re

import pytest
from fontTools.ttLib import TTFont

from informe.report import typeface


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setattr("informe.files.cache.user_cache_path", lambda *_: tmp_path)
    return tmp_path


def test_the_usual_letters_are_cut_once(monkeypatch):
    first = typeface.font_faces("¿Año?")
    monkeypatch.delattr(typeface, "_faces_with")
    assert typeface.font_faces("Otra página") == first


def test_an_unusual_letter_is_embedded_and_leaves_no_trace_in_the_cache(cache):
    faces = re.findall(r'base64,([^"]+)', typeface.font_faces("Barça"))
    assert len(faces) == 2
    for face in faces:
        with TTFont(io.BytesIO(base64.b64decode(face))) as font:
            assert {ord("ç"), ord("ñ")} <= font.getBestCmap().keys()
    assert list(cache.iterdir()) == []
