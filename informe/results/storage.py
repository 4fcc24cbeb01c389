"""Results to JSON, and back from a JSON or from the PDF that carries it."""

import json
import os
from dataclasses import dataclass
from pathlib import Path

from pydantic import Field, ValidationError

from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.files.pdf import APPLICATION, ATTACHMENT, opened_pdf, private_note
from informe.maxima import MOST_REPORT_BYTES
from informe.messages import quoted
from informe.results import SCHEMA_VERSION, Results
from informe.results.base import Frozen
from informe.results.identity import Document, lacks_checksum, report_id
from informe.settings.values import Region


class SummaryMark(Frozen):
    """What a summary's PDF carries in place of the results: enough to sign it, and no figure."""

    report_id: str = Field(pattern=r"^[0-9a-f-]{0,14}$")
    locale: Region
    signers: tuple[str, ...]


@dataclass(frozen=True)
class StoredSummary:
    name: str
    pdf: bytes
    mark: SummaryMark


@dataclass(frozen=True)
class Stored:
    """A report as it was found. Nothing in it is trusted."""

    name: str
    document: Document
    pdf: bytes | None
    # Its id is that of its results. That catches an edit, but not a forger who works out the new id.
    is_intact: bool

    def results(self) -> Results:
        try:
            results = Results.model_validate(self.document)
        except ValidationError as invalid:
            raise self._damaged(".".join(map(str, invalid.errors()[0]["loc"]))) from None
        if lacks_checksum(results):
            raise self._damaged("provenance.wording_checksum")
        return results

    def _damaged(self, key: str) -> InputError:
        return InputError(
            f"Los resultados de {quoted(self.name)} están dañados en {quoted(key)}. "
            "Genere de nuevo el informe."
        )


def to_json(results: Results) -> str:
    """Results of an older schema stay in it."""
    return results.model_dump_json(indent=1, exclude_unset=results.schema_version < SCHEMA_VERSION) + "\n"


def summary_mark(results: Results) -> str:
    """As JSON, in ASCII."""
    settings = results.settings
    mark = SummaryMark(report_id=results.report_id, locale=settings.locale, signers=settings.signers)
    return json.dumps(mark.model_dump())


def read_stored(path: Path) -> Stored:
    found = read_report(path)
    if isinstance(found, StoredSummary):
        raise InputError(
            f"{quoted(path.name)} es solo un resumen, y no lleva adjuntos los resultados. Indique el PDF "
            f"completo del informe {found.mark.report_id}, o su JSON."
        )
    return found


def read_report(path: Path) -> Stored | StoredSummary:
    if os.path.isfile(path) and path.stat().st_size > MOST_REPORT_BYTES:  # noqa: PTH113
        raise InputError(f"{quoted(path.name)} ocupa más de {MOST_REPORT_BYTES >> 20} MB: no es un informe.")
    content = read_bytes(path)
    if content.startswith(b"PK") and b"word/document.xml" in content:  # a zip lists its files by name
        raise InputError(
            f"{quoted(path.name)} es un documento de Word: una copia editable, que no lleva los resultados. "
            "Indique el PDF del informe, o su JSON; «informe generar» los escribe con -o informe.pdf y "
            "-o informe.json."
        )
    pdf = content if content.startswith(b"%PDF") else None
    try:
        if pdf:
            carried = _carried_by(pdf, path.name)
            if isinstance(carried, SummaryMark):
                return StoredSummary(path.name, pdf, carried)
            content = carried
        document = json.loads(content)
        version = document["schema_version"]
        if isinstance(version, int) and version > SCHEMA_VERSION:
            raise InputError(
                f"{quoted(path.name)} procede de una versión más reciente de informe. Actualícelo."
            )
        is_intact = document.get("report_id") == report_id(document)
    except InputError:
        raise
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        raise InputError(
            f"{quoted(path.name)} no contiene los resultados de un informe. Indique el PDF o el JSON que "
            "escribió «informe generar»."
        ) from None
    return Stored(path.name, document, pdf, is_intact)


def _carried_by(pdf: bytes, name: str) -> bytes | SummaryMark:
    with opened_pdf(pdf, name) as reader:
        found = reader.attachments.get(ATTACHMENT, [])
        mark = private_note(reader, APPLICATION)
    if mark and not found:
        return SummaryMark.model_validate_json(mark)
    if len(found) != 1:
        raise InputError(
            f"{quoted(name)} no lleva adjuntos los resultados de un informe. Indique el PDF completo, tal "
            "como lo escribió «informe generar», o su JSON."
        )
    return found[0]
