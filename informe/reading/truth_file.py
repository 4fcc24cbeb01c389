"""The outcomes of `--fichero-real`, joined to the predictions by their id."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from informe.arrays import Flags
from informe.errors import InputError
from informe.messages import Message
from informe.reading.dataset import Dataset
from informe.reading.roles.models import predicted_labels
from informe.reading.roles.sampling import count_repeats, normalise_ids, read_identifiers
from informe.reading.table import Cells, is_empty, matching_names
from informe.reading.values.labels import MAYBE_EMPTY, Labels
from informe.records import Record
from informe.results.data import Join
from informe.settings.validation import Settings

APART = " (real)"  # ends the name of the truth's column where a model's column has the same name


class TruthFile(Record, eq=False):
    """The file of outcomes, with its column of true classes."""

    outcomes: Dataset
    id_name: str
    name: str
    truth: Labels
    may_be_late: bool  # as in an audit, where no id need have its outcome yet

    def joined_to(self, dataset: Dataset, settings: Settings) -> Dataset:
        """Add the truth's column to the predictions."""
        name = self.name + APART if self._shares_name_with_a_model(dataset, settings) else self.name
        return replace(_join_truth(dataset, self, name), shape=self.outcomes.shape)

    def with_account(self, dataset: Dataset) -> Dataset:
        """Count again the ids that only one side has, in a dataset whose rows have changed."""
        return replace(_join_truth(dataset, self, self.name), tables=dataset.tables)

    def _shares_name_with_a_model(self, dataset: Dataset, settings: Settings) -> bool:
        """Tell whether the predictions' column of the truth's name is a model, and no older copy of it.

        It is if the settings name it as one. If they name none, it is if it has no rival or is no class.
        """
        if not dataset.has(self.name):
            return False
        if named := (*settings.models, *settings.probabilities, *settings.kinds):
            if matching_names(self.name, named):
                return True
            if not (settings.model_column or settings.model_per_file) or any(map(dataset.has, named)):
                return False
        values = dataset.labels(self.name)
        if values is not None and not values.without(MAYBE_EMPTY).keys:
            return False
        roles = [self.name, *settings.columns()]
        is_alone = all(matching_names(name, roles) for name in dataset.header if name)
        return is_alone or predicted_labels(dataset, self.name, self.truth) is None


def without_outcomes_of(outcomes: Dataset, dataset: Dataset, rows: Flags, id_name: str) -> Dataset:
    """Remove from the file of outcomes the ids that only the flagged rows of the predictions have."""
    own, theirs = normalise_ids(*(read_identifiers(each.tables, id_name) for each in (dataset, outcomes)))
    is_flagged, is_other = (
        pc.is_in(theirs, own.filter(among).combine_chunks(), skip_nulls=True).to_numpy()
        for among in (rows, ~rows)
    )
    return outcomes.keeping(is_other | ~is_flagged)


def with_truth_apart(settings: Settings, dataset: Dataset) -> Settings:
    """Point the settings at the truth's column, if it was renamed because a model has its name."""
    renamed = [name for name in dataset.header if name.endswith(APART)] if dataset.join else []
    if not (renamed and dataset.join and settings.truth_file):
        return settings
    if settings.truth and not matching_names(settings.truth, [renamed[-1].removesuffix(APART)]):
        return settings
    return settings.model_copy(update={"truth": renamed[-1]})


def _join_truth(dataset: Dataset, source: TruthFile, new_name: str) -> Dataset:
    """Add the truth's column to the tables, matching rows by id, and count the mismatches.

    The cell is empty where an id has no outcome. The column replaces any other called `new_name`.
    """
    outcomes, id_name, truth_name, truth = source.outcomes, source.id_name, source.name, source.truth
    tables = dataset.tables
    own, theirs = normalise_ids(read_identifiers(tables, id_name), read_identifiers(outcomes.tables, id_name))
    codes = truth.without(MAYBE_EMPTY).codes
    order = np.argsort(codes < 0, kind="stable")  # of an id's rows, one with an outcome speaks for it
    lookup = theirs.take(order).combine_chunks()

    def row_of(ids: Cells) -> Cells:
        return pa.array(order).take(pc.index_in(ids, lookup, skip_nulls=True))

    first = row_of(theirs).fill_null(-1).to_numpy()
    outcomes.refuse_any(
        id_name,
        (first >= 0) & (codes >= 0) & (codes[first] != codes),
        Message("conflicting_outcomes", truth=truth_name),
    )
    rows = row_of(own)
    if is_empty(rows) and not source.may_be_late:
        raise InputError(
            "no_identifier_in_common",
            title=tables[0].title,
            other_title=outcomes.title,
            example=own[0].as_py(),
            other_example=theirs[0].as_py(),
        )
    column, start, result = outcomes.tables[0].cells(truth_name).take(rows), 0, []
    for table in tables:
        others = [k for k in range(len(table.header)) if k not in table.matches(new_name)]
        header = (*(table.header[k] for k in others), new_name)
        columns = (*(table.columns[k] for k in others), column[start : start + len(table.rows)])
        result.append(replace(table, header=header, columns=columns))
        start += len(table.rows)
    join = Join(
        file=outcomes.tables[0].described(),
        without_outcome=rows.null_count,
        without_prediction=len(theirs)
        - pc.sum(pc.is_in(theirs, own.combine_chunks(), skip_nulls=True), min_count=0).as_py(),
        repeated_outcomes=count_repeats(theirs),
    )
    return replace(dataset, tables=result, join=join, unmatched=rows.is_null().to_numpy())
