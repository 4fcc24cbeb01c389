"""Brings a stored document up to the current schema. No other module knows that older schemas existed.

Each step rewrites the document of one schema as that of the next. It fills a key only with what the document
itself proves, and never invents a figure or an interval. The id is checked beforehand, on the document as
stored, and it is that document that is written again.
"""

import json
from collections.abc import Callable, Iterator

from informe.results import SCHEMA_VERSION, Results
from informe.results.alarms import alarms_of
from informe.results.identity import Document


def migrated(stored: Document) -> Document:
    """Return a stored document in the current schema. One of an older schema is copied, and not changed.

    A malformed document may raise LookupError, TypeError or AttributeError.
    """
    if stored["schema_version"] == SCHEMA_VERSION:
        return stored
    document: Document = json.loads(json.dumps(stored))  # several times quicker than a deep copy
    _complete_audit_chain(document)
    for version in range(document["schema_version"], SCHEMA_VERSION):
        _STEPS[version](document)
        document["schema_version"] = version + 1
    return document


def with_derived_keys(results: Results, stored: Document) -> Results:
    """Add to migrated results the alarms, if their document is from before alarms were stored."""
    return results if "alarms" in stored else results.model_copy(update={"alarms": alarms_of(results)})


def _complete_audit_chain(document: Document) -> None:
    """Fill what schema 1 did not keep of earlier reports. Audits of schema 2 inherited those gaps from it.

    - `origin.report` is the first report of the history with the origin's date.
    - `previous.class_sizes` are the positives and negatives of the last report that had an AUC. With more
      than two classes they were never stored, and stay empty, which means unknown.
    - `origin.class_sizes`, which schema 2 lacks too, are those of the first report that had an AUC. They stay
      empty if the cases have weights or subjects, since the history does not count effective cases.
    """
    history = document.get("history", [])
    has_design = document["settings"].get("weight") or document["settings"].get("subject")
    for model in _earlier_models(document):
        origin = model["origin"]
        if origin.get("report") is None:
            origin["report"] = next(
                (k for k, past in enumerate(history) if past["date"] == origin["date"]), 0
            )
        if not (origin.get("class_sizes") or has_design or origin["auc"]["value"] is None):
            origin["class_sizes"] = _first_class_sizes(history[origin["report"] :])
    previous = document.get("previous")
    if previous and not previous.get("class_sizes"):
        for past in previous["history"]:
            if past["positives"] is not None and past["auc"]["value"] is not None:
                previous["class_sizes"] = [past["positives"], past["n"] - past["positives"]]


def _first_class_sizes(history: list[Document]) -> list[int]:
    """Return the positives and negatives of the first report with an AUC, if it was of two classes."""
    past = next((past for past in history if past["auc"]["value"] is not None), None)
    return [] if not past or past["positives"] is None else [past["positives"], past["n"] - past["positives"]]


def _from_schema_1(document: Document) -> None:
    """Rewrite a document of schema 1 as one of schema 2.

    - `provenance.wording_checksum` is null, since the id covered the wording.
    - `settings.context` is the general one with every word marked as the user's own, as the id took them.
    - `settings.meanings` come from the judgements. `previous.watched.meanings` are the same, unless the
      criteria had changed.
    - `compared`, in groups and periods, lists the rates with a gap. Small ones were never tested.
    - `recommendation.baseline_cost_per_case` is the baseline's cost on the data, with no bounds.
    - `baselines`, in each earlier model, hold its first AUC and its figures in the previous report.

    What was never stored stays empty: `held_out`, the `column_sums` of a curve, and a group's `npv`.
    """
    document["provenance"]["wording_checksum"] = None
    settings, previous = document["settings"], document.get("previous")
    if context := settings.get("context"):
        context |= {"base": "general", "own": list(context)}

    settings["meanings"] = {
        judged["rule"]: {key: judged[key] for key in ("figure", "sign", "bar")}
        for judged in document["criteria"]
    }
    if previous and "criteria" not in document["changed_settings"]:
        previous["watched"]["meanings"] = settings["meanings"]

    advice = document["recommendation"] or {}
    slices = [part for model in document["models"] for part in (*model["groups"], *model["periods"])]
    for part in (*slices, *advice.get("groups", ())):
        with_a_gap = [rate for rate, gap in part["gaps"].items() if gap["value"] is not None]
        part["compared"] = [] if part["is_small"] else with_a_gap
    if advice.get("baseline"):
        advice["baseline_cost_per_case"] = {"value": advice["baseline"]["cost_per_case"]}

    for model in _earlier_models(document):
        model["baselines"] = _baselines(model, last_report=len(document["history"]) - 1)


def _from_schema_2(document: Document) -> None:
    """Rewrite a document of schema 2 as one of schema 3.

    `data.exclusions` come from the counts of rows left out. The rows of other partitions were never counted,
    and those with a count of zero were not told from the judged ones. `settings.min_cell` is 1, since no
    breakdown had a floor. `data.feed` and `previous.measured` come from the counts and from the history.
    The other new keys stay empty.
    """
    document["settings"]["min_cell"] = 1
    data, is_split = document["data"], bool(document["settings"].get("partition"))
    exclusions = [
        {"cause": "filter", "rows": data["filtered_out"]},
        {"cause": "other_partition", "rows": None if is_split else 0},
        *_dropped_by_cause(data),
        {"cause": "zero_weight", "rows": data.get("weightless") or 0},
    ]
    data["exclusions"] = [each for each in exclusions if each["rows"] != 0]
    data["feed"] = _feed(document)
    if previous := document.get("previous"):
        previous["measured"] = _measured_verdict(previous["history"])


def _feed(document: Document) -> Document | None:
    """Return the cases that arrived, unless their days or their gaps were needed and never counted."""
    data, names = document["data"], {model["name"] for model in document["models"]}
    gaps = {gap["column"]: gap["rows"] for gap in data["gaps"] if gap["column"] in names}
    if document["settings"].get("date") or (gaps and data["count_column"]):
        return None
    return {"cases": data["n"] + data["dropped_cases"], "unanswered": gaps}


def _measured_verdict(history: list[Document]) -> Document | None:
    """Return the verdict of the last report with outcomes, if it had one."""
    for report, past in reversed(list(enumerate(history))):
        if not past.get("lacks_outcomes"):
            measured = {"report": report, "model": past["model"], "verdict": past["verdict"]}
            return measured if past["verdict"] else None
    return None


def _dropped_by_cause(data: Document) -> list[Document]:
    """Split the dropped rows by the column that they lack, which is known only if none lacks two."""
    if sum(gap["rows"] for gap in data["gaps"]) != data["dropped"]:
        return [{"cause": "incomplete", "rows": data["dropped"]}]
    return [
        {"cause": "no_outcome", "rows": gap["rows"]}
        if gap["column"] == data["truth_column"]
        else {"cause": "no_prediction", "rows": gap["rows"], "model": gap["column"]}
        for gap in data["gaps"]
    ]


def _baselines(model: Document, last_report: int) -> list[Document]:
    """Return the figures with an interval that an earlier model kept, by the report that they come from."""
    origin = model["origin"]
    by_report = {
        origin["report"]: {"auc": origin["auc"]},
        last_report: {"auc": model["auc"]} | model["rates"],
    }
    return [
        {
            "report": report,
            "figures": [
                {"figure": key, "estimate": each} for key, each in figures.items() if each["low"] is not None
            ],
        }
        for report, figures in by_report.items()
    ]


def _earlier_models(document: Document) -> Iterator[Document]:
    """Yield each record of a model in the previous report: they are stored in `drift` and in `previous`."""
    yield from (model["drift"]["earlier"] for model in document["models"] if model.get("drift"))
    if previous := document.get("previous"):
        yield from previous["models"]


# Each step is listed under the schema that it starts from.
_STEPS: dict[int, Callable[[Document], None]] = {1: _from_schema_1, 2: _from_schema_2}
