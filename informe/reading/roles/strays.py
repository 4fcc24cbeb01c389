"""Labels that may be no class, and the questions about them.

Each distinct label is a class, another spelling of one, or no data. The settings and a few safe rules settle
nearly all of them as the columns are read. A stray is one for which a second reading is reasonable, and
would change the figures. The models' columns are evidence, so the questions wait until they are read.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np

from informe.errors import Choice, InputError
from informe.maxima import MOST_CLASSES
from informe.messages import Message
from informe.questions import ask
from informe.reading.dataset import Dataset
from informe.reading.roles.guesses import TruthColumn
from informe.reading.roles.models import Family, ModelColumn, columns_like, find_patterns
from informe.reading.values import vocabulary
from informe.reading.values.labels import Labels, comparing_labels, label_key, labels, undecorated
from informe.records import Record
from informe.settings.notation import possible_numbers
from informe.settings.validation import Settings

_MUCH_RARER = 5  # a spelling is much rarer than another that has this many times its cases
_MOST_BESIDE_A_PAIR = 8  # among more values than these, a yes and a no are two classes like the rest
_ANOMALY_MAJORITY = 0.9  # the share of 1, in a column of 1 and -1, from which it may mean «normal»
_FAITHFUL = 0.8  # the share of each spelling that a model repeats, if it tells them apart
_MOST_SINGLED_OUT = 4  # strays that each get a choice of their own


class LabelReview(Record, eq=False):
    """The truth's labels, with all that the models, the settings and an earlier report say about them."""

    dataset: Dataset
    settings: Settings
    truth: TruthColumn
    models: Sequence[ModelColumn]
    known: Sequence[str] = ()  # the classes of an earlier report

    def ask_about_truth(self) -> None:
        """Raise the first open question about the true classes, if there is one."""
        self._ask_about_merged_spellings()
        self._ask_about_strays()
        self._ask_about_anomaly_signs()

    def ask_about_answers(self) -> None:
        """Ask about a model's answers that are neither of the truth's two classes.

        With more classes there is nothing to ask: such an answer is an error, or is one of the rest.
        """
        classes = self.truth.labels.spellings
        if len(classes) != 2:
            return
        columns: list[str] = []
        strays: dict[str, str | None] = {}
        for model in self.models:
            if isinstance(model.values, Labels) and model.values.spellings.keys() - classes.keys():
                sizes = model.values.sizes(self.truth.counts)
                own = {
                    text: classes.get(vocabulary.nearest_class(key, classes) or "")
                    for key, text in model.values.spellings.items()
                    if key not in classes and sizes[key]
                }
                columns += [model.name] if own else []
                strays |= own
        if strays:
            names = list(classes.values())
            choices = list(remedies(strays, names, self.settings, are_answers=True))
            if all(map(possible_numbers, [*names, *strays])) and not self.settings.confidence:
                kinds = {**self.settings.kinds, **dict.fromkeys(columns, "puntuacion")}
                choices.append(Choice({"kinds": kinds}, Message("answers_are_scores")))
            question = InputError(
                "answers_are_no_class", choices, columns=columns, labels=list(strays), classes=names
            )
            ask(question, self.settings.confirmed)

    @cached_property
    def _sizes(self) -> dict[str, int]:
        """The number of cases of each value of the truth that has any."""
        return {key: size for key, size in self.truth.labels.sizes(self.truth.counts).items() if size}

    @cached_property
    def _predicted(self) -> set[str]:
        """The values that some model answers, or has a column of probabilities for."""
        keys: set[str] = set()
        for model in self.models:
            if isinstance(model.values, Labels | Family):
                keys |= model.values.spellings.keys()
        used = [name for model in self.models for name in model.columns]
        if any(columns_like(used, each) for each in find_patterns(self.dataset.header, self.truth.labels)):
            keys |= set(self.truth.labels.keys)
        return keys

    @cached_property
    def _declared(self) -> set[str]:
        """The values that the settings or the earlier report treat as classes."""
        settings = self.settings
        matrix = settings.cost_matrix if isinstance(settings.cost_matrix, dict) else ()
        named = [*self.known, *settings.class_order, *settings.order.get(self.truth.name, ()), *matrix]
        return set(map(self.truth.labels.key_of, [*named, *filter(None, [settings.positive])]))

    def _ask_about_strays(self) -> None:
        """Ask about the true values that look like no class, unless something vouches for them."""
        spellings = self.truth.labels.spellings
        if len(spellings) <= 2 or len(self._sizes) <= 2:
            return
        reasons = {
            key: reason
            for key in self._sizes
            if (reason := self._doubt_about(key)) and key not in self._declared | self._predicted
        }
        if not reasons:
            return
        classes = {key: text for key, text in spellings.items() if key not in reasons}
        strays = {
            spellings[key]: classes.get(vocabulary.nearest_class(key, classes) or "") for key in reasons
        }
        values = [
            Message("stray_value", label=spellings[key], cases=self._sizes[key], reason=reason)
            for key, reason in reasons.items()
        ]
        choices = remedies(strays, list(classes.values()), self.settings)
        question = InputError("values_may_be_no_class", choices, column=self.truth.name, strays=values)
        ask(question, self.settings.confirmed)

    def _doubt_about(self, key: str) -> Message | None:
        """Return the reason why a true value may be no class, if there is one."""
        sizes, spellings = self._sizes, self.truth.labels.spellings
        if vocabulary.is_word_for_no_outcome(key):
            return Message("stray_is_no_outcome")
        if (plain := undecorated(key)) != key and plain in sizes and len(plain) > 2:  # A' need not be A
            return Message("stray_is_a_typo", label=spellings[plain])
        for other, size in sizes.items():
            if size >= _MUCH_RARER * sizes[key] and vocabulary.is_misspelling(key, other):
                return Message("stray_is_a_typo", label=spellings[other])
        if self._pair and key not in self._pair and not vocabulary.is_neutral(key):
            return Message("stray_is_beside_a_pair", pair=[spellings[each] for each in self._pair])
        is_code = key not in self._pair and key in vocabulary.codes_among(sizes)
        return Message("stray_is_a_code") if is_code else None

    @cached_property
    def _pair(self) -> Sequence[str]:
        """The no and the yes, if the truth is such a pair with a few other values."""
        sizes = self._sizes
        if len(sizes) > 2 + _MOST_BESIDE_A_PAIR:
            return ()
        if sizes.keys() == {"-1", "0", "1"} and "-1" in self._predicted:
            return ("-1", "1")
        if sizes.keys() == {"0", "1", "2"} and 2 * sizes["2"] < min(sizes["0"], sizes["1"]):
            return ("0", "1")  # with more cases, the 2 is taken for the third of three classes
        no, yes = vocabulary.yes_and_no_among(sizes) or ([], [])
        return no + yes

    def _ask_about_merged_spellings(self) -> None:
        """Ask before merging true labels, such as `a` and `A`, that may be different classes."""
        truth = self.truth.labels
        if self.settings.exact_labels or not truth.variants:
            return
        no, yes = vocabulary.yes_and_no_among(truth.keys) or ([], [])
        keys = truth.variants.keys() - {*no, *yes}
        if not keys or not (written := self._as_written(self.truth.name)):
            return
        groups = [
            [written.spellings[each] for each in rivals]
            for key in truth.keys
            if key in keys and len(rivals := self._rival_spellings(key, written)) > 1
            if len(key) <= 2 or key.isdecimal() or self._are_told_apart(rivals, written)
        ]
        if groups:
            choice = Choice({"exact_labels": True}, Message("spellings_are_classes"))
            question = InputError("spellings_may_be_classes", [choice], column=self.truth.name, groups=groups)
            ask(question, self.settings.confirmed)

    def _as_written(self, name: str) -> Labels | None:
        """Read a column with each spelling as a label of its own."""
        with comparing_labels(exactly=True):
            return labels([table.stored(name) for table in self.dataset.tables], 8 * MOST_CLASSES)

    def _rival_spellings(self, key: str, written: Labels) -> list[str]:
        """Return the spellings of a class that share a file, except those rare enough to be slips."""
        own = {each: k + 1 for k, each in enumerate(written.spellings) if label_key(each) == key}
        start, counts = 0, self.truth.counts
        for table in self.dataset.tables:
            rows = slice(start, start := start + len(table.rows))
            weights = None if counts is None else counts[rows]
            sizes = np.bincount(written.codes[rows] + 1, weights, len(written.spellings) + 1)
            most = max((sizes[k] for k in own.values()), default=0)
            if len(rivals := [each for each, k in own.items() if _MUCH_RARER * sizes[k] > most]) > 1:
                return rivals
        return []

    def _are_told_apart(self, rivals: Sequence[str], written: Labels) -> bool:
        """Tell whether a model answers each of these spellings where the truth has it, as with two classes.

        That shows nothing if every class has several spellings: the rows may come from two sources.
        """
        if len(self.truth.labels.variants) == len(self.truth.labels.keys) > 1:
            return False
        real, counts = written.positions_in(rivals), self.truth.counts
        for model in self.models:
            if isinstance(model.values, Labels) and (answers := self._as_written(model.name)):
                said = answers.positions_in(rivals)
                both = (real >= 0) & (said >= 0)
                cases, hits = (
                    np.bincount(real[rows], None if counts is None else counts[rows], len(rivals))
                    for rows in (both, both & (real == said))
                )
                if (hits >= np.maximum(_FAITHFUL * cases, _MUCH_RARER)).all():
                    return True
        return False

    def _ask_about_anomaly_signs(self) -> None:
        """Ask which class is positive if 1 is nearly all of a column of 1 and -1, as in anomaly detection."""
        spellings = self.truth.labels.spellings
        if self.settings.positive or self.known or spellings.keys() != {"-1", "1"}:
            return
        if self._sizes.get("1", 0) / max(sum(self._sizes.values()), 1) >= _ANOMALY_MAJORITY:
            choices = [Choice({"positive": key}, Message("positive_is", label=key)) for key in ("-1", "1")]
            ask(
                InputError("positive_may_be_minus_one", choices, column=self.truth.name),
                self.settings.confirmed,
            )


def remedies(
    strays: Mapping[str, str | None], classes: Collection[str], settings: Settings, are_answers: bool = False
) -> Iterator[Choice]:
    """Yield the ways to settle these strays, the likeliest first.

    `strays` maps each one to the class that it seems to misspell, or to None.
    """

    def reading(meanings: Mapping[str, str | None]) -> Choice:
        blanks = [text for text, label in meanings.items() if label is None]
        aliases = {text: label for text, label in meanings.items() if label is not None}
        options: dict[str, object] = {"missing": [*settings.missing, *blanks]} if blanks else {}
        options |= {"aliases": settings.aliases | aliases} if aliases else {}
        by_class = {label: [text for text in aliases if aliases[text] == label] for label in aliases.values()}
        return Choice(
            options, Message("strays_mean", blanks=blanks, by_class=by_class, are_answers=are_answers)
        )

    readings: list[Mapping[str, str | None]] = [strays, dict.fromkeys(strays)]
    if len(classes) == 2:
        readings += [{text: near or label for text, near in strays.items()} for label in classes]
    if 1 < len(strays) <= _MOST_SINGLED_OUT:  # the others are then asked about again
        readings += [{text: near} for text, near in strays.items()]
    yield from (reading(each) for k, each in enumerate(readings) if each not in readings[:k])
