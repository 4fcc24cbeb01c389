"""Computes a stored report again from its data, and finds where the two differ.

A report of this release must come out the same in every key. Of another release's report, only the documented
figures that it has are compared.
"""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, get_args

from informe.analysis.notices import notices
from informe.errors import InputError
from informe.messages import Interface, speaking_to
from informe.options import Trait
from informe.pipeline import analyse
from informe.reading.assembly import Reading
from informe.reading.table import normalised_name
from informe.reading.values.labels import NO, YES, label_key
from informe.records import Record
from informe.results import Results
from informe.results.data import Data
from informe.results.documented import documented_figures
from informe.results.identity import JUDGEMENTS, Document
from informe.results.provenance import versions
from informe.settings.criteria import criterion
from informe.settings.validation import Settings, check_together

_NOT_COMPUTED = (
    "report_id",
    "provenance",
    "settings",
    "previous",
    "data.files",
    "data.database",
    "data.join.file",
)
_LOST_IN_SAVING = (
    "data.unused_columns",
    "data.left_out",
    "data.date_order",
    "data.decimal_marks",
    "data.merged",
    "data.blanked",
    "data.shape",
    "notices[columns_ignored]",
    "notices[spellings_merged]",
)


class Difference(Record):
    """The stored and the computed value at one key of the results."""

    key: str  # models[bosque].auc.value
    route: str  # the same without the user's names, models[].auc.value; a notice keeps its code
    stored: Any
    computed: Any

    def is_under(self, routes: Collection[str]) -> bool:
        """Tell whether it is at or inside one of these routes, in which `[]` is any item of a list."""
        patterns = (re.escape(route).replace(r"\[\]", r"\[\w*\]") for route in routes)
        return any(re.match(rf"{pattern}($|[.\[])", self.route) for pattern in patterns)


class Recomputation(Record):
    """How a stored report compares with the one that the given data produce now."""

    data: Data  # as read now
    same_files: bool
    same_cases: bool
    differences: list[Difference]  # the headline figures first, and the points of curves last


def other_release(results: Results) -> str | None:
    """Return the release that made these results, or None if it is the one that is running."""
    release = results.provenance.versions.get("informe")
    return None if release == versions()["informe"] else release


def recompute(results: Results, document: Document, data: Any, truth_file: str | None) -> Recomputation:
    """Compute `results` again with their own settings, and compare. `document` is their JSON as stored.

    Raises InputError if the data cannot be read with those settings.
    """
    reading, again = _analyse_again(results, data, truth_file)
    same_files = bool(results.data.file_hashes) and results.data.file_hashes == again.data.file_hashes
    same_files &= not (results.data.database or again.data.database)  # a query has no hash
    skipped = _NOT_COMPUTED if same_files else (*_NOT_COMPUTED, *_LOST_IN_SAVING)
    if other_release(results):
        stored, computed = documented_figures(document), documented_figures(again.model_dump(mode="json"))
        changed = differences(stored, computed, skipped, both_ways=False)
    else:
        changed = _differences_in_any_key(results, again, reading, skipped)
        changed += _differences_in_settings(results.settings)
    changed.sort(key=lambda each: each.route.count("["))
    return Recomputation(again.data, same_files, results.data.fingerprint == again.data.fingerprint, changed)


def _analyse_again(results: Results, data: Any, truth_file: str | None) -> tuple[Reading, Results]:
    """Analyse the data with the stored settings or, if that fails, without those about the file's form."""
    settings = results.settings.model_copy(update={"truth_file": truth_file})
    check_together(settings)
    try:
        return analyse(data, settings, results.previous, results.logo)
    except InputError:
        if not settings.keywords(Trait.FILE_FORM):
            raise
        # The file may have been saved again in another form.
        return analyse(data, settings.without(Trait.FILE_FORM), results.previous, results.logo)


def _differences_in_any_key(
    results: Results, again: Results, reading: Reading, skipped: Collection[str]
) -> list[Difference]:
    """Compare two results whole. The stored notices may be worded for the terminal or for Python."""
    if results.provenance.own_templates:  # they are never run here, so their sentences cannot be checked
        skipped = [*skipped, *(f"{name}[].reason" for name in JUDGEMENTS)]
        skipped += [] if results.provenance.stock_notices else ["notices[].text"]
    stored, computed = results.model_dump(mode="json"), again.model_dump(mode="json")
    by_wording = []
    for interface in get_args(Interface):
        with speaking_to(interface):
            computed["notices"] = [each.model_dump() for each in notices(reading, again, results.previous)]
        by_wording.append(differences(stored, computed, skipped, both_ways=True))
    return min(by_wording, key=len)


def _differences_in_settings(settings: Settings) -> list[Difference]:
    """Find where the stock words, or the meaning of a criterion, are not those that this release gives."""
    meanings = dict(settings.meanings)
    for rule in (*settings.criteria, *settings.warning_criteria):
        with suppress(ValueError):  # a name that the glossary has lost keeps its stored meaning
            meanings[rule] = criterion(rule)
    context = settings.context.with_current_stock() if settings.context else None
    today = settings.model_copy(update={"meanings": meanings, "context": context})
    stored, expected = ({"settings": each.model_dump(mode="json")} for each in (settings, today))
    return differences(stored, expected, (), both_ways=True)


def differences(stored: Any, computed: Any, skipped: Collection[str], both_ways: bool) -> list[Difference]:
    """List the values that differ between two JSON documents, except under the `skipped` routes.

    Unless `both_ways`, a key that only `computed` has is no difference, at any depth.
    """
    changed = _innermost_differences(Difference("", "", stored, computed), both_ways)
    return [each for each in changed if not each.is_under(skipped)]


def _innermost_differences(pair: Difference, both_ways: bool) -> Iterator[Difference]:
    """Yield the innermost values that differ inside a pair."""
    stored, computed = pair.stored, pair.computed
    if stored == computed:
        return
    if isinstance(stored, dict) and isinstance(computed, dict):
        parts = _pair_by_key(pair, both_ways)
    elif pair.route == "notices":
        parts = _pair_by_code(pair)
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        parts = _pair_by_position(pair)
    else:
        if not _is_same_value(stored, computed):
            yield pair
        return
    for part in parts:
        yield from _innermost_differences(part, both_ways)


def _pair_by_key(pair: Difference, both_ways: bool) -> Iterator[Difference]:
    """Pair the values of two objects by key, even if a class that is a key is now spelt another way."""

    def under(name: str, stored: Any, computed: Any) -> Difference:
        dot = "." if pair.key else ""
        return Difference(f"{pair.key}{dot}{name}", f"{pair.route}{dot}{name}", stored, computed)

    respelt = {_canonical(name): value for name, value in pair.computed.items()}
    for name, value in pair.stored.items():
        yield under(name, value, pair.computed.get(name, respelt.get(_canonical(name))))
    if both_ways:
        known = set(map(_canonical, pair.stored))
        for name, value in pair.computed.items():
            if _canonical(name) not in known and value not in (None, [], {}):
                yield under(name, None, value)


def _pair_by_position(pair: Difference) -> Iterator[Difference]:
    """Pair the items of two lists of one length, under their names if they have any."""
    for k, (stored, computed) in enumerate(zip(pair.stored, pair.computed, strict=True)):
        name = stored.get("name", k) if isinstance(stored, dict) else k
        yield Difference(f"{pair.key}[{name}]", f"{pair.route}[]", stored, computed)


def _pair_by_code(pair: Difference) -> Iterator[Difference]:
    """Pair notices by code, so that one which only one side has is named and does not hide the others."""
    for code in dict.fromkeys(notice["code"] for notice in (*pair.stored, *pair.computed)):
        stored = [notice for notice in pair.stored if notice["code"] == code]
        computed = [notice for notice in pair.computed if notice["code"] == code]
        key = f"{pair.key}[{code}]"
        if len(stored) != len(computed):
            yield Difference(key, key, stored, computed)
        else:
            yield from (Difference(key, key, a, b) for a, b in zip(stored, computed, strict=True))


def _is_same_value(a: Any, b: Any) -> bool:
    """Tell whether two plain values are equal, but for spelling or the rounding of a sum."""
    if isinstance(a, str) and isinstance(b, str):
        return _canonical(a) == _canonical(b)
    if isinstance(a, int | float) and isinstance(b, float):  # a JSON tool may have written 1.0 as 1
        return math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-12)  # processors add in different orders
    return bool(a == b)


def _canonical(text: str) -> str:
    """Reduce a text to one spelling. A file saved again may write `Sí` as `SI` or `True`.

    Names that a notice quotes are reduced one by one.
    """
    if "«" in text:
        return re.sub("«([^«»]*)»", lambda name: _canonical(name[1]), text)
    key = label_key(text)
    if key in YES:
        return "1"
    return "0" if key in NO else normalised_name(key)
