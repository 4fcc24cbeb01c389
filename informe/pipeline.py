"""The one way through: from data to cases, findings, results and a report."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Unpack

from informe.analysis.audit import cases_to_bin, with_drift
from informe.analysis.criteria import Judge, check_criteria, verdict
from informe.analysis.earlier import read_earlier
from informe.analysis.estimates import with_estimates
from informe.analysis.features import features_of
from informe.analysis.findings import findings_of
from informe.analysis.notices import doubts, notices
from informe.analysis.rare_classes import has_two_common_classes
from informe.analysis.rounded_scores import refuse_harmful_rounding, reported_thresholds
from informe.deliverable import Report
from informe.history import opened_history
from informe.messages import Message
from informe.options import Keywords
from informe.progress import announce
from informe.reading.assembly import Reading, read_dataset
from informe.reading.dataset import Dataset
from informe.reading.engines.connection import is_for_an_engine, opened_source
from informe.reading.formats.content import release_memory, too_large_error
from informe.reading.formats.databases.query import with_query
from informe.reading.formats.logo import read_logo
from informe.reading.formats.sources import paths_in, rereadable
from informe.reading.inheritance import with_all_inherited, with_inherited
from informe.reading.rows import read_data, shaped_dataset
from informe.reading.values.labels import comparing_labels
from informe.results import Results
from informe.results.alarms import alarms_of
from informe.results.audit import Earlier, changed_settings
from informe.results.identity import identified
from informe.results.provenance import provenance
from informe.results.storage import read_stored
from informe.settings.validation import Settings, validated
from informe.wording.templating import checked_templates_folder


def evaluate(data: Any, **options: Unpack[Keywords]) -> Report:
    """Judge the models in `data`: a path, a list of paths, a data frame (Spark's too) or a dict of arrays.

    The options are those of `informe generar`, under their English names (see docs/options.md)::

        evaluate(frame, truth="fraude", models=["bosque", "logistica"], cost_fp=5, cost_fn=120)

    Raises InputError when the data or the options cannot give a trustworthy report.
    """
    with evaluation(data, options) as report:
        return report


@contextmanager
def evaluation(data: Any, options: Mapping[str, Any]) -> Iterator[Report]:
    """Yield the report of the data. It enters its history folder only if the block ends with no error."""
    settings = validated(options)
    data = with_query(data, settings.query)
    templates = checked_templates_folder(settings.templates)
    logo = read_logo(Path(settings.logo)) if settings.logo else None
    inputs = [*paths_in(data), *settings.paths().values()]
    if not settings.history_folder:
        results = _audited(data, settings, settings.previous_report, logo)
        yield Report(results, inputs, templates, settings.summary_only)
        return
    with opened_history(Path(settings.history_folder)) as history:
        data = rereadable(data)
        inputs += [entry.path for entry in history.entries]
        results = _audited(data, settings, history.latest.path if history.latest else None, logo)
        stored = history.report_of(
            results.data, settings, lambda options, before: analyse(data, options, before, logo)[1]
        )
        if stored:
            yield Report(stored.results(), inputs, templates, settings.summary_only, stored)
            return
        history.refuse_older(results.data)
        yield Report(results, inputs, templates, settings.summary_only)
        history.add(results)


def _audited(data: Any, settings: Settings, previous: str | Path | None, logo: str | None) -> Results:
    """Compute the results of the data, against the report in the `previous` file if there is one."""
    earlier = read_earlier(Path(previous), settings.min_cell) if previous else None
    return analyse(data, settings, earlier, logo)[1]


def load(
    path: str | os.PathLike[str], templates: str | os.PathLike[str] | None = None, summary_only: bool = False
) -> Report:
    """Open the report stored in a JSON or a PDF. The data are not needed.

    Edited results get the id of what they now say, so they cannot pass for the original.
    """
    folder = checked_templates_folder(templates)
    stored = read_stored(Path(path))
    return Report(stored.results(), (), folder, summary_only, stored)


def analyse(
    data: Any, settings: Settings, earlier: Earlier | None, logo: str | None
) -> tuple[Reading, Results]:
    """Read the data and compute their results. Return both what was read and the results."""
    with _reading_of(data, settings, earlier) as reading:
        return reading, _results(reading, earlier, logo)


def read_only(data: Any, options: Mapping[str, Any]) -> Reading:
    """Read and check the data as their report would, and compute nothing. A history folder is not opened."""
    settings = validated(options)
    if settings.logo:
        read_logo(Path(settings.logo))
    previous = settings.previous_report
    earlier = read_earlier(Path(previous), settings.min_cell) if previous else None
    with _reading_of(with_query(data, settings.query), settings, earlier) as reading:
        check_criteria(reading)
        return reading


@contextmanager
def _reading_of(data: Any, settings: Settings, earlier: Earlier | None) -> Iterator[Reading]:
    """Yield the reading of the data. In the block, labels compare as they did while it was read."""
    announce(Message("step_reading_cases"))
    try:
        with comparing_labels(with_all_inherited(settings, earlier).exact_labels):
            yield read_dataset(*_dataset(data, settings, earlier), earlier)
    except MemoryError:
        raise too_large_error(Message("memory_ran_out")) from None


def _dataset(data: Any, settings: Settings, earlier: Earlier | None) -> tuple[Dataset, Settings]:
    """Open the data in memory, or have an engine count their rows. Return also the settings, as inherited.

    Rows too varied to count as they are take two passes, with a draft of the findings between them. The first
    counts each model alone, which settles its thresholds. The second counts how the models agree at those.
    """
    to_open = with_all_inherited(settings, earlier)
    if not is_for_an_engine(data, settings):
        tables = read_data(data, to_open, earlier)
        settings = with_inherited(settings, earlier, tables)
        return shaped_dataset(tables, settings, earlier), settings
    with opened_source(data, to_open) as source:
        # Imported here, since it needs the extra that has just been checked.
        from informe.reading.engines.counts import count_rows

        settings = with_inherited(settings, earlier, [source.blank])
        counts = count_rows(source, settings, earlier)
        if isinstance(counts, Dataset):
            return counts, settings
        return counts.paired_at(_draft_thresholds(counts.paired_by_chance(), settings, earlier)), settings


def _draft_thresholds(draft: Dataset, settings: Settings, earlier: Earlier | None) -> dict[str, list[float]]:
    """Return the thresholds that the report will show, by model. Refuse a rounding that would spoil them."""
    reading = read_dataset(draft, settings, earlier)
    findings = findings_of(reading, doubtful=False)
    refuse_harmful_rounding(findings, reading.data)
    return reported_thresholds(findings)


def _results(reading: Reading, earlier: Earlier | None, logo: str | None) -> Results:
    """Compute the findings, compare them with the earlier report, judge the criteria and add the id."""
    announce(Message("step_computing"))
    release_memory()
    settings, in_doubt = reading.settings, doubts(reading, earlier)
    check_criteria(reading)
    # The advice weighs dropped rows and rare classes itself, since a saving may not depend on them.
    weighed = {"rows_dropped", "few_cases"} if has_two_common_classes(reading.data) else {"rows_dropped"}
    findings = findings_of(reading, doubtful=not weighed.issuperset(in_doubt))
    models = tuple(with_drift(model, k, reading, earlier) for k, model in enumerate(findings.models))
    facts: dict[str, Any] = dict(
        **(dict(findings) | {"models": models}),
        provenance=provenance(settings),
        settings=settings.as_stored(),
        data=reading.data,
        notices=notices(reading, findings, earlier),
        doubts=in_doubt,
        features=features_of(
            cases_to_bin(reading), earlier.features if earlier else (), reading.partitions, settings.min_cell
        ),
        history=earlier.history if earlier else (),
        previous=earlier,
        changed_settings=changed_settings(earlier.watched, settings) if earlier else (),
        logo=logo,
    )
    # Criteria may count the alarms, which follow from the rest. Results are valid only once they are judged.
    alarms = alarms_of(Results.model_construct(**facts))
    judge = Judge(reading, earlier, in_doubt, alarms)
    judged = judge.as_shown(settings.criteria, models)
    results = Results(
        **facts,
        alarms=alarms,
        criteria=judged,
        verdict=verdict(judged),
        recommended_criteria=judge.as_recommended(models, findings.recommendation),
        warning_criteria=judge.as_shown(settings.warning_criteria, models),
    )
    return identified(with_estimates(results, reading))
