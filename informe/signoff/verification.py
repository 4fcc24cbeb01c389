"""Whether a report follows from its data. The report is untrusted: only the caller names files."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from informe.deliverable import Report
from informe.errors import InputError
from informe.files.disk import read_bytes
from informe.files.pdf import Digests, Seal, digests_of, is_signed, seal_in
from informe.messages import quoted
from informe.reading.formats.sources import paths_in
from informe.report.pdf import PangoMissingError, Printed, to_pdf
from informe.report.signature_fields import signature_fields
from informe.results import Results
from informe.results.data import DataFile
from informe.results.provenance import versions
from informe.results.storage import Stored, StoredSummary, read_report
from informe.settings.validation import Settings
from informe.signoff.measurements import as_read_then
from informe.signoff.recomputation import (
    Recomputation,
    is_of_earlier_release,
    is_of_this_release,
    recomputed,
    release_of,
)
from informe.signoff.revisions import annotated_pages, differing, letters_by_page
from informe.signoff.signatures import Signature, signatures_in
from informe.wording.templating import plain_macro

Outcome = Literal["passed", "failed", "unchecked", "note", "seal_only"]
_FIRST_SEALED = "0.2.0"  # no release before it wrote a seal


@dataclass(frozen=True)
class Verification:
    """Each check as a sentence in Spanish, by its outcome."""

    passed: tuple[str, ...]
    failed: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...] = ()  # what a reader should know, and is no fault
    pages_by_seal_only: bool = False  # an earlier release printed them, so they were not printed again

    @property
    def holds(self) -> bool:
        """Everything was checked, and nothing failed."""
        return not (self.failed or self.unchecked)


@dataclass(frozen=True)
class _Check:
    outcome: Outcome
    sentence: str


def _check(outcome: Outcome, macro: str, *facts: object) -> _Check:
    return _Check(outcome, plain_macro(Settings(), "text/verification.j2", macro, *facts))


def verify(
    report: str | os.PathLike[str], data: Any = None, truth_file: str | os.PathLike[str] | None = None
) -> Verification:
    """Compute a stored report, JSON or PDF, again from its data, given as `evaluate` takes them."""
    stored = read_report(Path(report))
    for path in (*paths_in(data), *paths_in(truth_file)):
        if str(path) != "-" and not os.path.exists(path):  # noqa: PTH110
            read_bytes(path)  # a mistyped name is bad usage, not a failed verification
    if isinstance(stored, StoredSummary):
        checks = list(_summary_checks(stored))
    else:
        checks = list(_checks(stored, data, truth_file))

    def sentences(outcome: Outcome) -> tuple[str, ...]:
        return tuple(check.sentence for check in checks if check.outcome == outcome)

    notes = sentences("note") + sentences("seal_only")
    by_seal_only = bool(sentences("seal_only"))
    return Verification(sentences("passed"), sentences("failed"), sentences("unchecked"), notes, by_seal_only)


def _summary_checks(stored: StoredSummary) -> Iterator[_Check]:
    yield _check("unchecked", "only_summary", stored.mark.report_id)
    if seal := seal_in(stored.pdf, stored.name):
        yield from _against_seal(digests_of(stored.pdf, stored.name), seal)
    else:
        yield _check("unchecked", "no_seal")
    yield from _annotations(stored.pdf, stored.name)
    yield from _signatures(stored.pdf, stored.mark.signers)


def _checks(stored: Stored, data: Any, truth_file: Any) -> Iterator[_Check]:
    if stored.is_intact:
        yield _check("passed", "intact", stored.document["report_id"])
    else:
        yield _check("failed", "edited")
    try:
        results = stored.results()
    except InputError as error:
        yield _Check("failed", str(error))
        return
    if data is None:
        yield _check("unchecked", "no_data")
    else:
        yield from _against_data(stored, results, data, truth_file)
    if stored.pdf:
        yield from _pages(stored.pdf, stored.name, results)
        yield from _signatures(stored.pdf, results.settings.signers)


def _against_data(stored: Stored, results: Results, data: Any, truth_file: Any) -> Iterator[_Check]:
    if results.data.join and truth_file is None:
        data, truth_file = _truth_set_apart(paths_in(data), results.data.join.file)
    then = as_read_then(results, stored.document)
    try:
        again = recomputed(then.results, then.document, data, os.fspath(truth_file) if truth_file else None)
    except InputError as error:
        yield _check("failed", "unreadable", str(error))
        return
    if again.same_cases:
        yield _check("passed", "same_files" if again.same_files else "same_cases")
    else:
        yield _check("failed", "other_cases", results.data, again.data, again.same_files)
    yield from _figures(results, replace(again, corrected=[*then.corrected, *again.corrected]))


def _truth_set_apart(paths: Sequence[Path], truth: DataFile) -> tuple[list[Path], Path]:
    """The truth's file may be given among the data."""
    if len(paths) > 1:
        for path in paths:
            if path.name == truth.name or hashlib.sha256(read_bytes(path)).hexdigest() == truth.sha256:
                return [other for other in paths if other != path], path
    raise InputError(
        f"El informe tomó la clase real de {quoted(truth.name)}. Indique ese fichero con --fichero-real."
    )


def _figures(results: Results, again: Recomputation) -> Iterator[_Check]:
    if again.corrected:
        yield _check("unchecked", "corrected_figures", again.corrected, release_of(results))
    if again.unexplained:
        other_release = None if is_of_this_release(results) else release_of(results)
        yield _check("failed", "other_figures", again.unexplained, other_release)
    else:
        yield _check("passed", "same_but_corrected" if again.corrected else "same_figures")


def _pages(pdf: bytes, name: str, results: Results) -> Iterator[_Check]:
    seal = seal_in(pdf, name)
    if seal:
        yield from _against_seal(digests_of(pdf, name), seal)
    if seal or is_of_this_release(results):
        yield from _annotations(pdf, name)

    if results.provenance.own_templates:
        yield _check("unchecked", "own_templates")
    elif is_of_this_release(results):
        yield _against_fresh_print(pdf, name, results, seal)
    elif seal and is_of_earlier_release(results, since=_FIRST_SEALED):
        yield _check("seal_only", "not_printed_again", release_of(results))
    else:
        yield _check("unchecked", "other_version", "informe", release_of(results))


def _against_seal(found: Digests, seal: Seal) -> Iterator[_Check]:
    if found == seal.digests:
        yield _check("passed", "sealed")
    if changed := differing(found.pages, seal.digests.pages):
        yield _check("failed", "unsealed_pages", changed)
    elif found.fonts != seal.digests.fonts:
        yield _check("failed", "unsealed_fonts")
    if found.results != seal.digests.results:
        yield _check("failed", "unsealed_results")


def _annotations(pdf: bytes, name: str) -> Iterator[_Check]:
    if annotated := annotated_pages(pdf, name):
        yield _check("failed", "annotated", annotated)


def _against_fresh_print(pdf: bytes, name: str, results: Results, seal: Seal | None) -> _Check:
    """Whoever edits a page can take its digest again, but cannot make the results print it."""
    try:
        printed = to_pdf(Report(results).to_html(), results)
    except PangoMissingError as error:
        return _check("unchecked", "no_pango", str(error))
    except Exception:  # results edited by hand may lack what a page needs
        return _check("failed", "unprintable")
    found, expected = digests_of(pdf, name), digests_of(printed.content, name)
    redrawn = differing(found.pages, expected.pages)
    if not redrawn and found.fonts == expected.fonts:
        return _check("passed", "same_pages")

    made_with = results.provenance.versions
    for library in ("weasyprint", "matplotlib"):  # they may lay the same things out in another way
        if made_with.get(library) != versions()[library]:
            return _check("unchecked", "other_version", library, made_with.get(library))
    if not redrawn:
        return _check("unchecked", "other_font_files")
    if not printed.is_portable:
        return _check("unchecked", "other_fonts", redrawn)
    if reworded := differing(letters_by_page(pdf, name), letters_by_page(printed.content, name)):
        return _check("failed", "other_pages", reworded)
    if seal and not _is_set_alike(seal, printed):
        return _check("unchecked", "other_typesetter", redrawn)
    return _check("failed", "other_drawings", redrawn)


def _is_set_alike(seal: Seal, printed: Printed) -> bool:
    ours = seal_in(printed.content, "")
    return ours is not None and ours.typesetter == seal.typesetter


def _signatures(pdf: bytes, signers: Sequence[str]) -> Iterator[_Check]:
    try:
        found = signatures_in(pdf) if is_signed(pdf) else []
    except ModuleNotFoundError:
        yield _check("unchecked", "no_pyhanko")
        return
    if is_signed(pdf) and not found:
        yield _check("failed", "unreadable_signature")
        return
    roles = {field.name: field.role for field in signature_fields(signers)}
    for signature in found:
        role = roles.get(signature.field)
        if signature.is_broken:
            yield _check("failed", "broken_signature", signature, role)
        elif signature.holds:
            yield _check("passed", "signed", signature, role)
        else:
            yield _check("unchecked", "unknown_change", signature, role)
        if signature.is_visible and role is None:
            yield _check("note", "stray_stamp", signature)
    yield from _roles(roles, found)


def _roles(roles: dict[str, str], found: Sequence[Signature]) -> Iterator[_Check]:
    """`roles` are by the name of their field."""
    by_field = {signature.field: signature for signature in found}
    by_certificate = defaultdict(list)
    for field, role in roles.items():
        if field in by_field:
            by_certificate[by_field[field].certificate].append(field)
        else:
            yield _check("note", "empty_field", role)
    for fields in by_certificate.values():
        if len(fields) > 1:
            yield _check("note", "one_certificate", by_field[fields[0]], [roles[field] for field in fields])
