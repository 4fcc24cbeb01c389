"""Stored results against those that their data give today, and the releases' corrections between them."""

import math
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from informe.errors import InputError
from informe.options import Trait
from informe.pipeline import analyse
from informe.reading.table import loose
from informe.reading.values.labels import NO, YES, key_of
from informe.results import Results
from informe.results.data import Data
from informe.results.identity import Document
from informe.results.provenance import versions
from informe.settings.criteria import criterion
from informe.settings.validation import Settings, check_together

# MERGED: Where stored results differ from those computed again.


@dataclass(frozen=True)
class Difference:
    key: str  # models[bosque].auc.value
    route: str  # the same without the user's names, models[].auc.value; a notice keeps its code
    stored: Any
    computed: Any

    def is_under(self, keys: Collection[str]) -> bool:
        """A key covers all that it holds. In it, `[]` is any item of a list and `*` is any one key."""
        for key in keys:
            pattern = re.escape(key).replace(r"\[\]", r"\[\w*\]").replace(r"\*", r"\w+")
            if re.match(rf"{pattern}($|[.\[])", self.route):
                return True
        return False


def differences(stored: Any, computed: Any, skipped: Collection[str], both_ways: bool) -> list[Difference]:
    """Unless `both_ways`, a key that the stored results never had is no difference, at any depth."""
    found = _within(Difference("", "", stored, computed), both_ways)
    return [each for each in found if not each.is_under(skipped)]


def _within(pair: Difference, both_ways: bool) -> Iterator[Difference]:
    stored, computed = pair.stored, pair.computed
    if stored == computed:
        return
    if isinstance(stored, dict) and isinstance(computed, dict):
        parts = _by_key(pair, both_ways)
    elif pair.route == "notices":
        parts = _by_code(pair)
    elif isinstance(stored, list) and isinstance(computed, list) and len(stored) == len(computed):
        parts = _by_position(pair)
    else:
        if not _same(stored, computed):
            yield pair
        return
    for part in parts:
        yield from _within(part, both_ways)


def _by_key(pair: Difference, both_ways: bool) -> Iterator[Difference]:
    def under(name: str, stored: Any, computed: Any) -> Difference:
        dot = "." if pair.key else ""
        return Difference(f"{pair.key}{dot}{name}", f"{pair.route}{dot}{name}", stored, computed)

    respelt = {_meaning(name): value for name, value in pair.computed.items()}
    for name, value in pair.stored.items():
        yield under(name, value, pair.computed.get(name, respelt.get(_meaning(name))))
    if both_ways:
        known = set(map(_meaning, pair.stored))
        for name, value in pair.computed.items():
            if _meaning(name) not in known and value not in (None, [], {}):
                yield under(name, None, value)


def _by_position(pair: Difference) -> Iterator[Difference]:
    for k, (stored, computed) in enumerate(zip(pair.stored, pair.computed, strict=True)):
        name = stored.get("name", k) if isinstance(stored, dict) else k
        yield Difference(f"{pair.key}[{name}]", f"{pair.route}[]", stored, computed)


def _by_code(pair: Difference) -> Iterator[Difference]:
    """So that a notice which only one side has is named, and does not hide the others."""
    for code in dict.fromkeys(notice["code"] for notice in (*pair.stored, *pair.computed)):
        stored = [notice for notice in pair.stored if notice["code"] == code]
        computed = [notice for notice in pair.computed if notice["code"] == code]
        key = f"{pair.key}[{code}]"
        if len(stored) != len(computed):
            yield Difference(key, key, stored, computed)
        else:
            yield from (Difference(key, key, a, b) for a, b in zip(stored, computed, strict=True))


def _same(a: Any, b: Any) -> bool:
    if isinstance(a, str) and isinstance(b, str):
        return _meaning(a) == _meaning(b)
    if isinstance(a, int | float) and isinstance(b, float):  # a JSON tool may have written 1.0 as 1
        return math.isclose(a, b, rel_tol=1e-8, abs_tol=1e-12)  # processors add in different orders
    return bool(a == b)


def _meaning(text: str) -> str:
    """A re-saved file may write `Sí` as `SI` or `True`, also where a notice quotes it."""
    if "«" in text:
        return re.sub("«([^«»]*)»", lambda name: _meaning(name[1]), text)
    key = key_of(text)
    if key in YES:
        return "1"
    return "0" if key in NO else loose(key)


_SLICES = ("models[].groups[]", "models[].periods[]", "recommendation.groups[]")


def _bounds(*estimates: str) -> list[str]:
    return [f"{key}.{end}" for key in estimates for end in ("low", "high")]


# The keys whose values each release corrects. In a report made before it, a difference there is named as a
# correction, and does not fail. A key is written as `Difference.is_under` reads it: "verdict",
# "criteria[].state", "models[].indicators.*.low", "notices[few_cases]".
CORRECTIONS: dict[str, tuple[str, ...]] = {
    "0.2.0": (
        # A criterion is judged at the prevalence given, by a safer interval, and under its own doubts.
        "criteria[].estimate",
        "criteria[].state",
        "criteria[].basis",
        "verdict",
        # No interval has zero width.
        *_bounds("models[].auc", "models[].gini", "models[].inverse.auc", "models[].classes[].auc"),
        *_bounds("comparisons[].auc_difference", "models[].drift.psi"),
        *_bounds("models[].calibration.brier", "models[].calibration.log_loss"),
        *_bounds("models[].drift.auc_change", "models[].drift.auc_change_since_origin"),
        *_bounds(*(f"{slices}.auc" for slices in _SLICES)),
        # A cost's interval allows for large amounts, and a fee that every case pays changes nothing.
        *_bounds(*(f"{slices}.cost_per_case" for slices in _SLICES)),
        *_bounds("models[].drift.changes.cost_per_case.now", "models[].drift.changes.cost_per_case.change"),
        *_bounds("recommendation.expected_cost_per_case", "recommendation.saving_per_case"),
        *_bounds("recommendation.challenger.*"),
        "models[].cost",  # it was null with more than two classes
        "recommendation.nearly_as_cheap",
        "models[].drift.is_near_cheapest",
        "notices[costs_concentrated]",
        # What the columns are taken for.
        "notices[looks_repeated]",
        "notices[looks_like_confidence]",
        "notices[miscalibrated]",  # with more than two classes too
        "data.unused_columns",
        "models[].threshold_source",
        # Small groups are tested exactly, and back-tests allow for the prevalence given.
        *(f"{slices}.{key}" for slices in _SLICES for key in ("stands_out", "back_test")),
    ),
}

_NOT_COMPUTED = (
    "schema_version",
    "report_id",
    "provenance",
    "settings",
    "previous",
    "data.files",
    "data.join.file",
)
_LOST_IN_SAVING = ("data.unused_columns", "data.date_order", "data.shape", "notices[columns_ignored]")
_WORDING = ("notices[].text", "criteria[].reason", "recommended_criteria[].reason")


@dataclass(frozen=True)
class Recomputation:
    data: Data  # as read now
    same_files: bool
    same_cases: bool
    corrected: list[Difference]
    unexplained: list[Difference]


def is_of_this_release(results: Results) -> bool:
    return release_of(results) == versions()["informe"]


def is_of_earlier_release(results: Results, since: str) -> bool:
    return _numbers(since) <= _numbers(release_of(results) or "") < _numbers(versions()["informe"])


def release_of(results: Results) -> str | None:
    return results.provenance.versions.get("informe")


def recomputed(results: Results, document: Document, data: Any, truth_file: str | None) -> Recomputation:
    """`document` is the JSON of `results`. Raises InputError if the data cannot be read with its settings."""
    again, roles_were_named = _computed_again(results, data, truth_file)
    same_files = bool(_digests(results.data)) and _digests(results.data) == _digests(again.data)
    same_cases = results.data.fingerprint == again.data.fingerprint

    skipped = [*_NOT_COMPUTED]
    if not same_files:
        skipped += _LOST_IN_SAVING
    if roles_were_named:
        skipped.append("notices[columns_ignored]")
    if not is_of_this_release(results) or results.provenance.own_templates:
        skipped += _WORDING
    if is_of_this_release(results):
        found = differences(
            results.model_dump(mode="json"), again.model_dump(mode="json"), skipped, both_ways=True
        )
        found += _misread_settings(results.settings)
    else:  # only the document tells which keys the report had
        found = differences(document, again.model_dump(mode="json"), skipped, both_ways=False)
    found.sort(key=lambda each: each.route.count("["))  # the headline figures before the points of a curve

    # With other cases, nothing shows that a difference comes from a correction.
    keys = _corrected_since(release_of(results)) if same_cases else []
    corrected = [each for each in found if each.is_under(keys)]
    unexplained = [each for each in found if not each.is_under(keys)]
    if roles_were_named:
        corrected.insert(0, Difference("models", "models", ", ".join(m.name for m in results.models), None))
    return Recomputation(again.data, same_files, same_cases, corrected, unexplained)


def _computed_again(results: Results, data: Any, truth_file: str | None) -> tuple[Results, bool]:
    """And whether it had to be told the columns that an earlier release guessed, and this one does not."""
    settings = results.settings.model_copy(update={"truth_file": truth_file})
    check_together(settings)
    if not is_of_this_release(results):
        if settings.confidence and results.models[0].threshold_source == "half":
            # Today it is shown at the file's labels. Excusing all that follows would excuse a forgery too.
            settings = settings.model_copy(update={"threshold": {results.models[0].name: 0.5}})
        with suppress(InputError):
            again = _analysed(results, data, settings)
            if again.data.fingerprint == results.data.fingerprint:
                return again, False
        with suppress(InputError):
            again = _analysed(results, data, _with_its_guesses(settings, results))
            if again.data.fingerprint == results.data.fingerprint:
                return again, True
    return _analysed(results, data, settings), False


def _with_its_guesses(settings: Settings, results: Results) -> Settings:
    sheets = [file.sheet for file in results.data.files]
    guessed = {"truth": results.data.truth_column, "sheet": sheets[0] if sheets else None}
    models = tuple(model.name for model in results.models)
    return settings.model_copy(update={**guessed, "models": models, "probabilities": ()})


def _analysed(results: Results, data: Any, settings: Settings) -> Results:
    earlier = results.previous
    try:
        return analyse(data, settings, earlier, results.logo)
    except InputError:
        if not settings.flags(Trait.FILE_FORM):
            raise
        # The file may have been saved again in another form.
        return analyse(data, settings.without(Trait.FILE_FORM), earlier, results.logo)


def _misread_settings(settings: Settings) -> list[Difference]:
    """Where the stock words, or the meaning of a criterion, are not those that this release gives."""
    meanings = dict(settings.meanings)
    for rule in settings.criteria:
        with suppress(ValueError):  # a name that the glossary has lost keeps its stored meaning
            meanings[rule] = criterion(rule)
    context = settings.context.with_todays_stock() if settings.context else None
    today = settings.model_copy(update={"meanings": meanings, "context": context})
    stored, expected = ({"settings": each.model_dump(mode="json")} for each in (settings, today))
    return differences(stored, expected, (), both_ways=True)


def _digests(data: Data) -> list[str]:
    files = [*data.files, data.join.file] if data.join else data.files
    return sorted(file.sha256 for file in files)


def _corrected_since(release: str | None) -> list[str]:
    made_with = _numbers(release or "")
    if not made_with:
        return []
    return [key for later, keys in CORRECTIONS.items() if _numbers(later) > made_with for key in keys]


def _numbers(release: str) -> tuple[int, ...]:
    """Empty if it is no release's number."""
    parts = re.match(r"(\d{1,4})\.(\d{1,4})\.(\d{1,4})", release)
    return tuple(map(int, parts.groups())) if parts else ()
