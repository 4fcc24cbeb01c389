import re
import shlex

import pytest
from samples import on_terminal

import informe
from informe.options import OPTIONS


@pytest.fixture
def saved(tmp_path):
    def save(text, name="datos.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def remedies():
    """Each flag that a refusal proposes with its value, as the keywords that stand for it."""
    keywords = {option.flag: keyword for keyword, option in OPTIONS.items()}

    def proposed(data, **options):
        with pytest.raises(informe.InputError) as refusal:
            informe.evaluate(data, **options)
        found = re.findall(r"(--[a-z-]+)[ =]('[^']+'|[^\s;]+?)(?=[.;](?:\s|$))", on_terminal(refusal.value))
        return [{keywords[flag]: shlex.split(value)[0]} for flag, value in found]

    return proposed
