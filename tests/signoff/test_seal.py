"""Archived PDFs depend on the digests being taken the same way for ever."""

from samples import ROOT

from informe.files.pdf import SEAL_VERSION, digests_of


def test_the_digests_of_a_stored_pdf_never_change():
    """Pinned when version 1 was defined. If this fails, mend the code and not the values."""
    found = digests_of((ROOT / "tests/stored/schema-1/informe.pdf").read_bytes(), "")
    assert SEAL_VERSION == 1
    assert found.pages[3] == "87e529f015cc989ab2a52ce79470eab15a0712ac0fceca2f8525e32be08f97a6"
    assert found.fonts == "1edee0740241c99a6469dad100b23c8849e5c11c031861147200293825c4479a"
    assert found.results == "3bcb3e959988a7571cfdc352f57a281e3c86af3c8fd70c263375941283c63008"
