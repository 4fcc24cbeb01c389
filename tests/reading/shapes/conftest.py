import pytest

import informe


@pytest.fixture
def saved(tmp_path):
    def save(text, name="datos.csv"):
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return save


@pytest.fixture
def remedies():
    """Return a function that gives the alternatives of the refusal that a call must meet."""

    def proposed(data, **options):
        with pytest.raises(informe.InputError) as refusal:
            informe.evaluate(data, **options)
        return refusal.value.alternatives

    return proposed
