"""The settings that an audit inherits, so that it reads its data as the earlier report did.

They are those with `Trait.INHERITED`. A value given now replaces the earlier one, and the entries of a list
or a mapping are added to the earlier ones. The results store the outcome, and inheriting again changes
nothing in it, which is what lets an audit be verified.
"""

import difflib
import re
from collections.abc import Callable, Sequence
from typing import Any

from informe.errors import Choice, InputError
from informe.messages import Message
from informe.options import OPTIONS, Trait
from informe.questions import ask, confirmable_codes
from informe.reading.dataset import Dataset
from informe.reading.roles.audit import with_earlier_truth
from informe.reading.roles.evidence import USUAL_NAMES, NameHint, name_suggests
from informe.reading.roles.models import SLOT, columns_like
from informe.reading.shapes.pairing import rows_by_column, rows_by_file
from informe.reading.table import Table, matching_names, normalised_name
from informe.records import Record
from informe.results.audit import Earlier
from informe.settings.validation import Settings

_ANOTHER_MODEL = "earlier_of_another_model"
_SCOPED_CODE = re.compile(r"(\w[^<>=]*)=(.+)")  # an entry of `missing` that names its column


def with_all_inherited(settings: Settings, earlier: Earlier | None) -> Settings:
    """Add all that the earlier report offers. This serves to open the data, whose columns are not known."""
    return _merged(settings, _offered(settings, earlier))


def with_inherited(settings: Settings, earlier: Earlier | None, tables: Sequence[Table]) -> Settings:
    """Add the earlier report's settings that apply to these tables.

    What it said of a model or a column that is no longer in use is left out, but its weights and subjects are
    asked for, since figures with and without them cannot be compared.
    """
    if earlier is None or earlier.read_with is None:
        return settings.model_copy(update={"dropped": ()})
    _question_names(settings, earlier.read_with)
    if "positive" in settings.dropped and earlier.positive is not None:
        raise InputError("positive_cannot_be_dropped", positive=earlier.positive)
    columns = _AuditedData(Dataset(tables), settings, earlier)
    offered = _offered(settings, earlier)
    merged = _merged(settings, {key: columns.applicable(key, value) for key, value in offered.items()})
    had = earlier.read_with.keywords(Trait.INHERITED)
    dropped = tuple(key for key in settings.dropped if key in had)
    return merged.model_copy(update={"dropped": dropped, "models": columns.models_for(merged)})


def _offered(settings: Settings, earlier: Earlier | None) -> dict[str, Any]:
    """Return the earlier report's values, by keyword, except those that the user has dropped."""
    if earlier is None or (before := earlier.read_with) is None:
        return {}
    # Having once confirmed a new name says nothing of the next one.
    codes = set(confirmable_codes()) - {_ANOTHER_MODEL}
    before = before.model_copy(update={"confirmed": tuple(filter(codes.__contains__, before.confirmed))})
    kept = (key for key in before.keywords(Trait.INHERITED) if key not in settings.dropped)
    return {key: getattr(before, key) for key in kept}


def _merged(settings: Settings, offered: dict[str, Any]) -> Settings:
    """Lay the settings over the offered values, and record which options took something from those."""
    update = {}
    for keyword, before in offered.items():
        now = value = getattr(settings, keyword)
        if isinstance(now, dict):
            value = now | {key: each for key, each in before.items() if not matching_names(key, list(now))}
        elif isinstance(now, tuple):
            value = tuple(dict.fromkeys((*now, *before)))
        elif not now:
            value = before
        if value != now:
            update[keyword] = value
    inherited = tuple(key for key in OPTIONS if key in (*settings.inherited, *update))
    return settings.model_copy(update=update | {"inherited": inherited})


def _question_names(settings: Settings, before: Settings) -> None:
    """Ask if a model that the chain knows by one name is now given another."""
    for typed, name in settings.names.items():
        for model in matching_names(typed, list(before.names)):
            if normalised_name(name) != normalised_name(before.names[model]):
                question = InputError(_ANOTHER_MODEL, model=model, now=name, before=before.names[model])
                ask(question, settings.confirmed)


class _AuditedData(Record, eq=False):
    """The columns of an audit's data, and the roles that its own settings give them."""

    dataset: Dataset
    settings: Settings  # as given, with nothing inherited
    earlier: Earlier

    def applicable(self, keyword: str, value: Any) -> Any:
        """Return the part of an earlier setting that applies to these data."""
        traits = OPTIONS[keyword].traits
        if keyword == "missing":
            return tuple(filter(None, map(self._missing_code, value)))
        if keyword == "order":
            return _entries({self._renamed(name): each for name, each in value.items()}, self._takes_an_order)
        if Trait.OF_MODELS in traits:
            return _entries(value, self._is_a_model)
        if Trait.DESIGN in traits and not (getattr(self.settings, keyword) or self._has(value)):
            raise self._question(keyword, value)
        return _entries(value, self._has) if Trait.COLUMN in traits else value

    def models_for(self, merged: Settings) -> tuple[str, ...]:
        """Return the models to name.

        Where none is named, a kind or an order makes its column the only model. An inherited one must not
        hide the earlier report's other models, so those are then named.
        """
        given = self.settings
        if given.models or given.probabilities or given.criteria or self._is_stacked:
            return given.models
        declared = [*merged.kinds, *(name for name in merged.order if not self._has_another_role(name))]
        if set(declared) <= {*given.kinds, *given.order}:
            return given.models
        followed = (model.name for model in self.earlier.models if self._has(model.name))
        return tuple(dict.fromkeys((*followed, *declared)))

    @property
    def _is_stacked(self) -> bool:
        return bool(self.settings.model_column or self.settings.model_per_file)

    @property
    def _truth(self) -> str:
        """The name of the truth's column, which an export without outcomes may lack."""
        usual = (name for name in self.dataset.header if normalised_name(name) in USUAL_NAMES)
        return with_earlier_truth(self.dataset, self.settings, self.earlier).truth or next(usual)

    def _has(self, name: str) -> bool:
        """Tell whether some table has this column, or any that fits this pattern."""
        return any(
            columns_like(table.header, name) if SLOT in name else table.matches(name)
            for table in self.dataset.tables
        )

    def _renamed(self, name: str) -> str:
        """Return a column's name in these data: only the truth's is followed across a change."""
        return self._truth if matching_names(name, [self.earlier.truth_column]) else name

    def _is_a_model(self, name: str) -> bool:
        """Tell whether a model of the earlier report is judged now, or may be guessed."""
        settings, dataset = self.settings, self.dataset
        named = (*settings.models, *settings.probabilities)
        if self._is_stacked:
            column = settings.model_column
            stacked = list(rows_by_column(dataset, dataset.name(column)) if column else rows_by_file(dataset))
            chosen = [model for typed in named for model in matching_names(typed, stacked)]
            return bool(matching_names(name, chosen or stacked))
        if named:
            return bool(matching_names(name, named))
        return self._has(name) and bool(matching_names(name, [model.name for model in self.earlier.models]))

    def _has_another_role(self, name: str) -> bool:
        """Tell whether a column is the truth, or divides the cases."""
        settings = self.settings
        roles = (self._truth, *settings.groups, *settings.partition, *filter(None, [settings.grade]))
        return bool(matching_names(name, roles))

    def _takes_an_order(self, name: str) -> bool:
        return self._has_another_role(name) or self._is_a_model(name)

    def _missing_code(self, entry: str) -> str | None:
        """Restate a code for missing data for these data, or return None if its column is gone."""
        if not (scoped := _SCOPED_CODE.fullmatch(entry)):
            return entry
        typed = scoped[1].strip()
        name = self._renamed(typed)
        if not (name == self._truth or self._has(name) or self._is_a_model(name)):
            return None
        return entry if matching_names(typed, [name]) else f"{name}={scoped[2]}"

    def _question(self, keyword: str, column: str) -> InputError:
        """Ask for a column of weights or subjects, and offer those whose names suggest it."""
        settings = self.settings
        taken = (self._truth, *settings.columns(), *settings.models, *(m.name for m in self.earlier.models))
        free = [name for name in self.dataset.header if name and not matching_names(name, taken)]
        hint = NameHint.WEIGHT if keyword == "weight" else NameHint.ID
        likely = [*difflib.get_close_matches(column, free), *(n for n in free if name_suggests(n, hint))]
        choices = [
            Choice({keyword: name}, Message("column_was_renamed", column=name))
            for name in list(dict.fromkeys(likely))[:3]
        ]
        choices.append(Choice({keyword: ""}, Message("data_go_without", keyword=keyword)))
        facts = {"keyword": keyword, "column": column, "title": self.dataset.title}
        return InputError("inherited_column_missing", choices, **facts)


def _entries(value: Any, applies: Callable[[str], bool]) -> Any:
    """Keep the names that apply, of a mapping by name, of a list of names or of a single one."""
    if isinstance(value, dict):
        return {name: each for name, each in value.items() if applies(name)}
    if isinstance(value, tuple):
        return tuple(filter(applies, value))
    return value if applies(value) else None
