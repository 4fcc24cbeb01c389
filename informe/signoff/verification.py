"""Checks that a report follows from its data. It is untrusted: only the caller gives files or a query."""

import hashlib
import os
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal

from informe.deliverable import Report
from informe.errors import InputError
from informe.files.disk import opened_file, read_bytes
from informe.files.pdf import Digests, Seal, digests_of, is_signed, seal_in
from informe.reading.formats.databases.batches import DatabaseError
from informe.reading.formats.databases.query import with_query
from informe.reading.formats.sources import paths_in
from informe.records import Record
from informe.report.pdf import PangoMissingError, to_pdf
from informe.report.signature_fields import signature_fields
from informe.results import Results
from informe.results.data import DataFile
from informe.results.provenance import versions
from informe.results.storage import Stored, StoredSummary, read_report
from informe.settings.validation import Settings
from informe.signoff.recomputation import other_release, recompute
from informe.signoff.revisions import annotated_pages, differing_pages, letters_by_page
from informe.signoff.signatures import Signature, signatures_in
from informe.wording.templating import plain_macro

Outcome = Literal["passed", "failed", "unchecked", "note", "seal_only"]
_FIRST_SEALED = (0, 2, 0)  # no release before it wrote a seal


class Verification(Record):
    """The result of verifying a report: each check as a sentence in Spanish, by its outcome."""

    passed: tuple[str, ...]
    failed: tuple[str, ...]
    unchecked: tuple[str, ...]
    notes: tuple[str, ...] = ()  # what a reader should know, and is no fault
    pages_by_seal_only: bool = False  # an earlier release printed them, so they were not printed again

    @property
    def holds(self) -> bool:
        """Whether everything was checked, and nothing failed."""
        return not (self.failed or self.unchecked)


class _Check(Record):
    outcome: Outcome
    sentence: str


def _check(outcome: Outcome, macro: str, *facts: object) -> _Check:
    """Make a check whose sentence is this macro of `verification.j2`, given these facts."""
    return _Check(outcome, plain_macro(Settings(), "text/verification.j2", macro, *facts))


def verify(
    report: str | os.PathLike[str],
    data: Any = None,
    truth_file: str | os.PathLike[str] | None = None,
    query: str | None = None,
) -> Verification:
    """Compute a stored report, JSON or PDF, again from its data, given as `evaluate` takes them."""
    stored = read_report(Path(report))
    data = with_query(data, query)
    for path in (*paths_in(data), *paths_in(truth_file)):
        if str(path) != "-" and not os.path.exists(path):  # noqa: PTH110
            read_bytes(path)  # a mistyped name is bad usage, not a failed verification
    if isinstance(stored, StoredSummary):
        checks = list(_summary_checks(stored))
    else:
        checks = list(_report_checks(stored, data, truth_file))

    def sentences(outcome: Outcome) -> tuple[str, ...]:
        return tuple(check.sentence for check in checks if check.outcome == outcome)

    notes = sentences("note") + sentences("seal_only")
    by_seal_only = bool(sentences("seal_only"))
    return Verification(sentences("passed"), sentences("failed"), sentences("unchecked"), notes, by_seal_only)


def _summary_checks(stored: StoredSummary) -> Iterator[_Check]:
    """Check a summary's PDF. It carries no results, so only its seal and signatures can be checked."""
    yield _check("unchecked", "only_summary", stored.mark.report_id)
    if seal := seal_in(stored.pdf, stored.name):
        yield from _against_seal(digests_of(stored.pdf, stored.name), seal)
    else:
        yield _check("unchecked", "no_seal")
    yield from _annotation_checks(stored.pdf, stored.name)
    yield from _signature_checks(stored.pdf, stored.mark.signers)


def _report_checks(stored: Stored, data: Any, truth_file: Any) -> Iterator[_Check]:
    """Check a full report: its id, its data and figures and, in a PDF, its pages and signatures."""
    if stored.is_intact:
        yield _check("passed", "intact", stored.document["report_id"])
    else:
        yield _check("failed", "edited")
    try:
        results = stored.results()
    except InputError as error:
        yield _check("failed", "damaged", error)
        return
    if data is None:
        yield _check("unchecked", "no_data")
    else:
        yield from _against_data(stored, results, data, truth_file)
    if stored.pdf:
        yield from _page_checks(stored.pdf, stored.name, results)
        yield from _signature_checks(stored.pdf, results.settings.signers)


def _against_data(stored: Stored, results: Results, data: Any, truth_file: Any) -> Iterator[_Check]:
    """Check that these are the report's data, and that its figures follow from them.

    Another release may read or compute in another way. So its data also match by their files' hashes, and a
    figure that differs on matching data is not a failure: it is left for that release to confirm.
    """
    if results.data.join and truth_file is None:
        data, truth_file = _split_off_truth_file(paths_in(data), results.data.join.file)
    release = other_release(results)
    try:
        again = recompute(results, stored.document, data, os.fspath(truth_file) if truth_file else None)
    except DatabaseError:
        raise
    except InputError as error:
        paths = [*paths_in(data), *paths_in(truth_file)]
        if release and paths and sorted(map(_file_hash, paths)) == results.data.file_hashes:
            yield _check("passed", "same_files")
            yield _check("unchecked", "unreadable_by_this_release", error, release)
        else:
            yield _check("failed", "unreadable", error)
        return

    data_match = again.same_cases or (release is not None and again.same_files)
    if data_match and (results.data.database or again.data.database):
        yield _check("passed", "same_rows")
    elif data_match:
        yield _check("passed", "same_files" if again.same_files else "same_cases")
    else:
        yield _check("failed", "other_cases", results.data, again.data, again.same_files)
    if not again.differences:
        yield _check("passed", "same_figures", release)
    elif release and data_match:
        yield _check("unchecked", "unconfirmed_figures", again.differences, release)
    else:
        yield _check("failed", "other_figures", again.differences, release)


def _split_off_truth_file(paths: Sequence[Path], truth: DataFile) -> tuple[list[Path], Path]:
    """Find the file of outcomes among the data, by its name or its hash. Return the others, and that one."""
    if len(paths) > 1:
        for path in paths:
            if path.name == truth.name or _file_hash(path) == truth.sha256:
                return [other for other in paths if other != path], path
    raise InputError("report_needs_truth_file", file=truth.name)


def _file_hash(path: Path) -> str:
    """Return a file's SHA-256, or nothing for a folder or a stream."""
    if not os.path.isfile(path):  # noqa: PTH113
        return ""
    with opened_file(path) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _page_checks(pdf: bytes, name: str, results: Results) -> Iterator[_Check]:
    """Check the pages against their seal and, if this release made them, against a fresh print."""
    seal, release = seal_in(pdf, name), other_release(results)
    if seal:
        yield from _against_seal(digests_of(pdf, name), seal)
    if seal or release is None:
        yield from _annotation_checks(pdf, name)

    if results.provenance.own_templates:
        yield _check("unchecked", "own_templates")
    elif release is None:
        yield _against_fresh_print(pdf, name, results, seal)
    elif seal and _FIRST_SEALED <= _version_numbers(release) < _version_numbers(versions()["informe"]):
        yield _check("seal_only", "not_printed_again", release)
    else:
        yield _check("unchecked", "other_version", "informe", release)


def _version_numbers(release: str) -> tuple[int, ...]:
    """Return the three numbers of a release, or none if the text does not start with them."""
    parts = re.match(r"(\d{1,4})\.(\d{1,4})\.(\d{1,4})", release)
    return tuple(map(int, parts.groups())) if parts else ()


def _against_seal(digests: Digests, seal: Seal) -> Iterator[_Check]:
    """Compare the digests of a PDF's pages, fonts and results with those in its seal."""
    if digests == seal.digests:
        yield _check("passed", "sealed")
    if changed := differing_pages(digests.pages, seal.digests.pages):
        yield _check("failed", "unsealed_pages", changed)
    elif digests.fonts != seal.digests.fonts:
        yield _check("failed", "unsealed_fonts")
    if digests.results != seal.digests.results:
        yield _check("failed", "unsealed_results")


def _annotation_checks(pdf: bytes, name: str) -> Iterator[_Check]:
    """Fail if a note or a form field has been laid over a page."""
    if annotated := annotated_pages(pdf, name):
        yield _check("failed", "annotated", annotated)


def _against_fresh_print(pdf: bytes, name: str, results: Results, seal: Seal | None) -> _Check:
    """Print the results again and compare the pages.

    Whoever edits a page can take its digest again, but cannot make the results print it. A difference that
    this machine's libraries or fonts may explain is left unchecked.
    """
    try:
        printed = to_pdf(Report(results).to_html(), results)
    except PangoMissingError as error:
        return _check("unchecked", "no_pango", error)
    except Exception:  # results edited by hand may lack what a page needs
        return _check("failed", "unprintable")
    digests, expected = digests_of(pdf, name), digests_of(printed.content, name)
    redrawn = differing_pages(digests.pages, expected.pages)
    if not redrawn and digests.fonts == expected.fonts:
        return _check("passed", "same_pages")

    made_with = results.provenance.versions
    for library in ("weasyprint", "matplotlib"):  # they may lay the same things out in another way
        if made_with.get(library) != versions()[library]:
            return _check("unchecked", "other_version", library, made_with.get(library))
    if not redrawn:
        return _check("unchecked", "other_font_files")
    if not printed.is_portable:
        return _check("unchecked", "other_fonts", redrawn)
    if reworded := differing_pages(letters_by_page(pdf, name), letters_by_page(printed.content, name)):
        return _check("failed", "other_pages", reworded)
    fresh_seal = seal_in(printed.content, name)
    if seal and (fresh_seal is None or fresh_seal.typesetter != seal.typesetter):
        return _check("unchecked", "other_typesetter", redrawn)
    return _check("failed", "other_drawings", redrawn)


def _signature_checks(pdf: bytes, signers: Sequence[str]) -> Iterator[_Check]:
    """Check that each signature still covers what the PDF says."""
    try:
        signatures = signatures_in(pdf) if is_signed(pdf) else []
    except ModuleNotFoundError:
        yield _check("unchecked", "no_pyhanko")
        return
    if is_signed(pdf) and not signatures:
        yield _check("failed", "unreadable_signature")
        return
    roles = {field.name: field.role for field in signature_fields(signers)}
    for signature in signatures:
        role = roles.get(signature.field)
        if signature.is_broken:
            yield _check("failed", "broken_signature", signature, role)
        elif signature.weakness:
            yield _check("failed", "weak_signature", signature, role)
        elif signature.holds:
            yield _check("passed", "signed", signature, role)
        else:
            yield _check("unchecked", "unknown_change", signature, role)
        if signature.is_visible and role is None:
            yield _check("note", "stray_stamp", signature)
    yield from _role_notes(roles, [each for each in signatures if each.timestamp is None])


def _role_notes(roles: dict[str, str], signatures: Sequence[Signature]) -> Iterator[_Check]:
    """Point out each empty field, and any certificate that signed several. `roles` are by field name."""
    by_field = {signature.field: signature for signature in signatures}
    by_certificate = defaultdict(list)
    for field, role in roles.items():
        if field in by_field:
            by_certificate[by_field[field].certificate].append(field)
        else:
            yield _check("note", "empty_field", role)
    for fields in by_certificate.values():
        if len(fields) > 1:
            yield _check("note", "one_certificate", by_field[fields[0]], [roles[field] for field in fields])
