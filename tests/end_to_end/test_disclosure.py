"""No output gives back fewer than five cases, as docs/sharing.md promises.

The data are synthetic. Each row has an amount, a weight and a score with so many digits that none can appear
by chance, and a few rows have names of their own. The search knows those values, and nothing of how the floor
is applied. It runs again with the floor lifted, where it must find cases.
"""

import json
import re
import zipfile
from dataclasses import dataclass, field
from itertools import pairwise
from unittest.mock import patch

import numpy as np
import openpyxl
import pandas as pd
import pypdf
import pypdfium2
import pytest
from bs4 import BeautifulSoup

import informe
from informe.cli.summary import summary

FLOOR = 5
COST_FP = 20_000_000
PRECISION = 1e-11  # relative: wider than the rounding of a sum, and narrower than a cent
RARE_NAMES = ("Villarrara", "Aldeasola", "Gradoraro")
BREAKDOWNS = ("groups", "periods", "grades", "partitions")
NAMED_RULES = {"shown", "optimum", "recommendation", "limits", "scenarios", "earlier", "previous"}
# No count of these cases goes with the thresholds of an earlier report, or of one line of a rule by amount.
WITHOUT_COUNTS = {"origin", "earlier", "pooled_bins", "steps"}
WITHOUT_DATA = ["Glosario", "Método", "Procedencia"]  # sections that are long to print
ALL_BUT_GROUPS = [
    "Datos",
    "Recomendación por costes",
    "Matrices de confusión",
    "Indicadores",
    "Curvas ROC y AUC",
    "Otras comprobaciones",
    "Puntuaciones y punto de corte",
    "Otros umbrales",
    "Revisión por orden de riesgo",
    "Curva de decisión",
    "Qué conviene según los costes",
    *WITHOUT_DATA,
]


def planted(size=150, prevalence=0.4, seed=0):
    """Return rows with distinctive values. The first twelve are positives, and some are in tiny slices."""
    random = np.random.default_rng(seed)
    real = (random.random(size) < prevalence) | (np.arange(size) < 12)
    log_odds = np.log(prevalence / (1 - prevalence)) + 1.2 * (random.normal(1.2 * real) - 0.6)
    rows = pd.DataFrame({"real": real.astype(int), "p": (1 / (1 + np.exp(-log_odds))).round(12)})
    rows["amount"], rows["weight"] = random.uniform(1e7, 9e7, (2, size)).round(2)
    rows["town"] = random.choice(["Norte", "Sur", "Este"], size)
    rows["date"] = random.choice(["2025-02-10", "2025-03-10", "2025-04-10"], size)
    rows["grade"] = np.where(rows["p"] > rows["p"].median(), "B", "A")
    rows.loc[0, "town"], rows.loc[1:2, "town"], rows.loc[3, "grade"] = RARE_NAMES
    rows.loc[4, "date"] = "2025-01-10"
    return rows


@dataclass
class Study:
    """Rows, and the options to judge them with."""

    rows: pd.DataFrame
    options: dict
    earlier: pd.DataFrame | None = None  # the rows of a previous report, made with no floor
    few: list = field(default_factory=lambda: [[0], [1, 2], [0, 1, 2], [3], [4]])  # the rows of tiny slices

    def report(self, folder, **changes):
        options = {"truth": "real"} | ({} if "probabilities" in self.options else {"models": "p"})
        options |= self.options
        if self.earlier is not None:
            informe.evaluate(self.earlier, min_cell=1, **options).save(folder / "earlier.json")
            options["previous_report"] = folder / "earlier.json"
        return informe.evaluate(self.rows, **options, **changes)

    @property
    def judged(self):
        rows = self.rows.dropna(subset=["real", "p"])
        return rows[rows["part"] == "test"] if "partition" in self.options else rows

    def people(self, rows):
        """Count what the floor counts: subjects if there are any, and otherwise cases."""
        return rows["subject"].nunique() if "subject" in self.options else len(rows)

    def masses(self, rows):
        """Return what each row adds to the sums of a report: its weight, and its weighted amount."""
        weights = [rows["weight"]] if "weight" in self.options else []
        amounts = [rows["amount"] * (weights or [1])[0]] if "cost_fn" in self.options else []
        return weights + amounts


COSTS = {"cost_fp": COST_FP, "cost_fn": "amount", "currency": "EUR"}
SLICES = {"groups": "town", "date": "date", "grade": "grade"}
WEIGHTS = {"weight": "weight", "threshold": 0.5}
INPUTS = {"features": ["town", "amount"]}


def with_subjects():
    """Each subject has three rows of like scores, and the two rare towns have nine rows of three subjects."""
    rows = planted(100).loc[lambda each: each.index.repeat(3)].rename_axis("subject").reset_index()
    rows["p"] += np.random.default_rng(1).uniform(0, 1e-5, len(rows)).round(12)
    rows["amount"] = planted(len(rows))["amount"]
    return Study(rows, COSTS | SLICES | {"subject": "subject"}, few=[range(3), range(3, 9), range(9)])


def with_partitions():
    rows = planted(300).assign(part=["test"] * 150 + ["train"] * 150)
    rows.loc[298:, "part"] = "pilot"
    rows.loc[298:, "real"] = [0, 1]
    return Study(rows, WEIGHTS | {"partition": "part=test"}, few=[[298, 299]])


def with_gaps(column, earlier=None, **options):
    """One row lacks its value in this column."""
    rows = planted()
    rows[column] = rows[column].mask(rows.index == 7)
    return Study(rows, options, earlier, few=[[7]])


def with_classes():
    rows, random = planted(), np.random.default_rng(2)
    rows["real"] = random.integers(0, 3, len(rows))
    odds = np.exp(random.normal(1.5 * np.eye(3)[rows["real"]]))
    rows[["p_0", "p_1", "p_2"]] = (odds / odds.sum(axis=1, keepdims=True)).round(12)
    return Study(rows, {"probabilities": "p_{clase}", "weight": "weight", "groups": "town", "date": "date"})


BY_GROUP = {"criteria": ["sensibilidad[town]>=90%", "razon_de_señalados[town]>=0,8"], "threshold": 0.5}
STUDIES = {
    "amounts": lambda: Study(planted(), COSTS),
    "rare positives": lambda: Study(planted(20_000, 0.004), COSTS | {"cost_fp": COST_FP / 100}),
    "weights": lambda: Study(planted(), WEIGHTS),
    "weighted amounts": lambda: Study(planted(), COSTS | WEIGHTS),
    "slices": lambda: Study(planted(), COSTS | SLICES),
    "weighted slices": lambda: Study(planted(), WEIGHTS | SLICES),
    "subjects": with_subjects,
    "partitions": with_partitions,
    "criteria by group": lambda: Study(planted(), BY_GROUP | {"groups": "town"}),
    "classes": with_classes,
    "rule by amount": lambda: Study(planted(400), COSTS | {"rule": "por-caso"}),
    "review": lambda: Study(planted(), COSTS | {"cost_review": COST_FP / 4}),
    "backwards": lambda: Study(planted().assign(p=lambda rows: (1 - rows["p"]).round(12)), COSTS),
    "no outcome": lambda: with_gaps("real", **WEIGHTS),
    "no score": lambda: with_gaps("p", **WEIGHTS),
    "no date": lambda: with_gaps("date", date="date", **WEIGHTS),
    "no group": lambda: with_gaps("town", groups="town", **COSTS),
    "audit": lambda: Study(planted(seed=1), WEIGHTS | SLICES | BY_GROUP, earlier=planted()),
    "inputs": lambda: Study(planted(), WEIGHTS | INPUTS),
    "audit of inputs": lambda: Study(planted(seed=1), WEIGHTS | INPUTS, earlier=planted()),
    "audit with a case waiting": lambda: with_gaps("real", planted(seed=1), **WEIGHTS),
}


# What an output holds.


def nodes(value, path=()):
    """Yield every part of a JSON document, with the keys that lead to it."""
    yield path, value
    if isinstance(value, dict):
        for key, each in value.items():
            yield from nodes(each, (*path, key))
    elif isinstance(value, list):
        for each in value:
            yield from nodes(each, path)


def numbers_in(document):
    """Map each number of a document to where it is. Those in its texts are read in Spanish and in English."""
    found = {}
    for path, value in nodes(document):
        if isinstance(value, str):
            spanish = re.findall(r"\d+(?:[.\u00a0\u202f]\d{3})*(?:,\d+)?", value)
            spelled = [re.sub(r"[^\d,]", "", each).replace(",", ".") for each in spanish]
            found |= dict.fromkeys(map(float, spelled + re.findall(r"\d+\.\d+", value)), path)
        elif isinstance(value, int | float):
            found[abs(value)] = path
    return {number: ".".join(path) for number, path in found.items()}


def sums_behind(results, study):
    """Work out the sums that results imply: means and shares by their base, and totals less their slices."""
    rows, found = study.judged, {}
    mass = rows["weight"].sum() if "weight" in study.options else len(rows)
    if share := results["data"].get("share_of_weight_dropped"):
        found[mass * share / (1 - share)] = "data.share_of_weight_dropped"
    for path, node in nodes(results):
        if not isinstance(node, dict):
            continue
        cost, cells = node.get("cost_per_case"), node.get("confusion") or node
        if cost and "fp" in cells and "cost_fp" in study.options:
            base = mass if cells is node else sum(cells.values())
            cost = np.array(cost["value"] if isinstance(cost, dict) else cost, dtype=float)
            missed = cost * base - study.options["cost_fp"] * np.array(cells["fp"], dtype=float)
            found |= dict.fromkeys(np.atleast_1d(missed).tolist(), ".".join((*path, "cost_per_case")))
        for key in ("groups", "periods"):
            if node.get("confusion") and (parts := [each["confusion"] for each in node.get(key) or ()]):
                for cell, total in node["confusion"].items():
                    found[total - sum(each[cell] for each in parts)] = f"total less {key}"
    return found


def running_totals(results, study):
    """Add up bins from the highest score down, and a curve's two classes, so that they can be subtracted."""
    model, found = results["models"][0], {}
    if "weight" not in study.options or not model["scored"]["spread"]:
        return found
    shares = np.array([now for _, now in model["drift"]["shares"]] if model["drift"] else [])
    for where, totals in {
        "drift.shares": np.cumsum(shares[::-1]) * sum(model["scored"]["spread"]["counts"]),
        "scored.spread": np.cumsum(model["scored"]["spread"]["counts"][::-1]),
        "curve": np.add(model["curve"]["tp"], model["curve"]["fp"]),
    }.items():
        found |= dict.fromkeys(totals.tolist(), f"running total of {where}")
    return found


def page_content(html):
    """Return the texts and attributes of a page, with the explorer's data. Shapes and fonts are left out."""
    page = BeautifulSoup(re.sub(r'base64,[^")]+| d="[^"]+"', "", html), "html.parser")
    attributes = [str(value) for tag in page.find_all() for value in tag.attrs.values()]
    explorer = json.loads(page.select_one("[data-results]")["data-results"])
    return {"texts": list(page.find_all(string=True)) + attributes, "explorer": explorer}


def outputs(report, folder):
    """Return what each output of a report holds, as a JSON document."""
    with patch("informe.report.word.pictures._MOST_PIXELS", (150, 200)):  # they are searched as SVG
        report.save(folder / "report.docx", folder / "report.xlsx", folder / "report.pdf")
    with pypdfium2.PdfDocument(folder / "report.pdf") as pdf:
        pages = [page.get_textpage().get_text_bounded() for page in pdf]
    attached = pypdf.PdfReader(folder / "report.pdf").attachments
    with zipfile.ZipFile(folder / "report.docx") as word:
        parts = [word.read(name).decode() for name in word.namelist() if name.endswith(".xml")]
    sheets = openpyxl.load_workbook(folder / "report.xlsx")
    return {
        "html": page_content(report.to_html()),
        "pdf": pages,
        "attachment": [json.loads(each) for files in attached.values() for each in files],
        "word": parts,
        "workbook": {sheet.title: [list(row) for row in sheet.values] for sheet in sheets},
        "figures": [re.sub(r' d="[^"]+"', "", picture.svg().decode()) for picture in report.figures],
        "terminal": summary(report.results, [], None),
    }


# What must stay hidden, and what may be told.


def score_columns(rows):
    return list(rows.filter(regex=r"^p_\d")) or ["p"]


def small_sums(study):
    """Return the sums of the tiny slices, and of every run of neighbouring scores that is under the floor."""
    rows, sums = study.judged, []
    for few in study.few:
        part = study.rows.loc[list(few)]
        sums += [each.sum() for each in study.masses(part)]
    for column in score_columns(rows):
        positive = rows["real"] == (1 if column == "p" else int(column[-1]))
        sides = [rows[positive], rows[~positive], rows] if "weight" in study.options else [rows[positive]]
        for side in (each.sort_values(column) for each in sides):
            who = list(side["subject"] if "subject" in study.options else side.index)
            for masses in map(list, study.masses(side)):
                for start in range(len(who)):
                    stops = range(start + 1, min(start + 3 * FLOOR, len(who)) + 1)
                    sums += [sum(masses[start:stop]) for stop in stops if len(set(who[start:stop])) < FLOOR]
    return np.unique(sums)


def named_thresholds(results):
    """Return the thresholds of the rules that the report names."""
    return {
        value
        for path, value in nodes(results)
        if path[-1:] == ("threshold",) and isinstance(value, float)
        if path == ("models", "threshold") or NAMED_RULES.intersection(path)
    }


def excepted_sums(results, study, named):
    """Return the sums outside the promise: those of classes, and of the cells of named rules and slices."""
    rows, sums = study.judged, [0]
    for masses in study.masses(rows):
        sums += [masses.sum(), *masses.groupby(rows["real"]).sum()]
        for threshold in named:
            cells = np.bincount(2 * (rows["real"] == 1) + (rows["p"] >= threshold), masses, minlength=4)
            sums += [*cells, *(cells[:2] + cells[2:])]
    sums += numbers_in([results["recommendation"], results["limits"]])
    # A slice under the floor is caught by its size, so the cells of every slice can be excepted here.
    for path, node in nodes(results["models"]):
        is_cell = path[-2:-1] == ("confusion",) and "ranking" not in path
        if isinstance(node, float) and (is_cell or "matrix" in path):
            sums.append(node)
    for number, where in sums_behind(results, study).items():
        if where.endswith("cost_per_case") and {*NAMED_RULES, *BREAKDOWNS} & set(where.split(".")):
            sums.append(number)
    return np.unique(sums)


# The searches. Each yields a line for each place that gives cases away.


def is_among(known, values):
    """Tell which values are one of some sorted ones, but for rounding."""
    slack = PRECISION * abs(values)
    return np.searchsorted(known, values - slack) < np.searchsorted(known, values + slack, side="right")


def recovered_sums(numbers, secrets, excepted):
    """Find small sums as a number, or as the difference of any two that are not both excepted."""
    least = min(secrets, default=np.inf) / 2
    numbers = {number: where for number, where in numbers.items() if number >= least} | {0: "zero"}
    values = np.array(sorted(numbers), dtype=float)
    is_excepted = is_among(excepted, values)
    for low, is_low_excepted in zip(values, is_excepted, strict=True):
        highs = values[(values > low) & ~(is_excepted & is_low_excepted)]
        for high in highs[is_among(secrets, highs - low)]:
            yield f"sum: {numbers[high]} - {numbers[low]}"


def recovered_scores(numbers, study):
    """Find the exact score of a case."""
    rows = pd.concat([study.rows, study.earlier])
    scores, values = np.unique(rows[score_columns(rows)].dropna()), np.array(list(numbers), dtype=float)
    for value in values[np.isin(values.round(14), scores)]:
        yield f"score: {numbers[value]}"


def recovered_names(document):
    """Find the name of a tiny group or grade."""
    for path, value in nodes(document):
        texts = list(value) if isinstance(value, dict) else [value] if isinstance(value, str) else []
        if texts and any(name in text for name in RARE_NAMES for text in texts):
            yield f"name: {'.'.join(path)}"


def thresholds_of_net_benefit(document, study):
    """Yield each threshold at which a decision curve is exact, since its counts can then be solved for."""
    rows = study.judged
    weights = rows["weight"] if "weight" in study.options else np.ones(len(rows))
    for path, curve in nodes(document):
        if path[-1:] == ("decision_curve",) and curve:
            for threshold, benefit in zip(curve["along"], curve["by_model"]["p"], strict=True):
                gains = np.where(rows["real"], 1, -threshold / (1 - threshold)) * (rows["p"] >= threshold)
                if np.isclose(benefit, np.average(gains, weights=weights), rtol=1e-9):
                    yield threshold


def close_thresholds(document, study, named):
    """Find two thresholds, of one list or of two, with a few cases between them."""
    rows = study.judged
    if score_columns(rows) != ["p"]:
        return
    thresholds = {-np.inf: "the end", np.inf: "the end"}
    for path, node in nodes(document):
        if not isinstance(node, dict) or WITHOUT_COUNTS.intersection(path):
            continue
        if "lines" in node:  # the explorer's bars, whose edges are shares of the drawing's width
            continue
        # The end bars take the scores past the ends, so the outer edges of a histogram split nothing.
        edges = node.get("edges", [])[slice(1, -1) if "clipped" in node else slice(None)]
        for inner, value in nodes([edges, node.get("threshold"), node.get("thresholds"), node.get("spans")]):
            if isinstance(value, float) and not inner:
                thresholds[value] = ".".join(path)
    thresholds |= dict.fromkeys(thresholds_of_net_benefit(document, study), "decision_curve")
    ordered = np.sort(rows["p"])
    cuts = {int(np.searchsorted(ordered, value)): where for value, where in thresholds.items()}
    excepted = {0, len(rows), *np.searchsorted(ordered, list(named)).tolist()}
    by_score = rows.sort_values("p")
    for low, high in pairwise(sorted(cuts)):
        if study.people(by_score.iloc[low:high]) < FLOOR and not {low, high} <= excepted:
            yield f"thresholds: {cuts[high]} - {cuts[low]}"


def small_slices(results, study):
    """Find a slice with a few cases and their figures, or a few cases that the slices leave over."""
    least = FLOOR * len(study.judged) // study.people(study.judged)  # every subject has as many rows
    for path, node in nodes(results):
        if path and path[-1] in BREAKDOWNS and isinstance(node, list) and node and isinstance(node[0], dict):
            sizes = [each["n"] for each in node if each["positives"] is not None or each.get("indicators")]
            left_over = [] if path[-1] == "partitions" else [results["data"]["n"] - sum(sizes)]
            if any(0 < size < least for size in sizes + left_over):
                yield f"slice: {'.'.join(path)}"


def small_bins(results, study):
    """Find an input's edge that is a case's value, or a few cases in a bin or left over by the bins."""
    for feature in results["features"]:
        bins, shares = (feature["distribution"][key] for key in ("bins", "shares"))
        values = study.rows[feature["name"]]
        if values.isin(bins["edges"]).any():
            yield "edge: features"
        codes = (
            np.digitize(values, bins["edges"])
            if bins["edges"]
            else pd.Index(bins["levels"]).get_indexer(values)
        )
        rows = study.rows.groupby(np.where(codes < 0, len(shares) - 2, codes))
        small = rows["weight"].sum()[rows.size() < FLOOR] / study.rows["weight"].sum()
        shown = [share for share in shares if share is not None]
        if np.isclose(small.to_numpy()[:, None], [*shown, 1 - sum(shown)], atol=1e-5).any():
            yield "bin: features"


def search(report, study):
    """Return a function that lists the places of a document that describe too few cases, and the results."""
    results = json.loads(report.to_json())
    named = named_thresholds(results)
    secrets, excepted = small_sums(study), excepted_sums(results, study, named)

    def leaks(document):
        numbers, found = numbers_in(document), set()
        if document is results:
            numbers = sums_behind(results, study) | running_totals(results, study) | numbers
            found.update(small_slices(results, study), small_bins(results, study))
        found.update(recovered_sums(numbers, secrets, excepted), recovered_scores(numbers, study))
        found.update(recovered_names(document), close_thresholds(document, study, named))
        return sorted(found)

    return leaks, results


def leaks_in_results(study, folder, **changes):
    leaks, results = search(study.report(folder, **changes), study)
    return leaks(results)


def leaks_by_output(folder, **changes):
    study = Study(planted(), COSTS | SLICES | {"criteria": "sensibilidad[town]>=10%"})
    report = study.report(folder, **changes)
    leaks, _ = search(report, study)
    return {name: leaks(content) for name, content in outputs(report, folder).items()}


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.slow
def test_the_results_give_no_case_away(name, tmp_path):
    assert leaks_in_results(STUDIES[name](), tmp_path) == []


@pytest.mark.parametrize("name", STUDIES)
@pytest.mark.slow
def test_the_search_finds_cases_in_results_with_no_floor(name, tmp_path):
    study = STUDIES[name]()
    kinds = {leak.partition(":")[0] for leak in leaks_in_results(study, tmp_path, min_cell=1)}
    assert kinds
    assert ("thresholds" in kinds) == ("probabilities" not in study.options)
    assert ("sum" in kinds) == bool(study.masses(study.rows))
    assert ("name" in kinds) == bool({"groups", "features"} & set(study.options))
    assert ("bin" in kinds) == ("features" in study.options)


@pytest.mark.slow
def test_no_document_gives_a_case_away(tmp_path):
    found = leaks_by_output(tmp_path, omit=WITHOUT_DATA)
    assert found == {name: [] for name in found}


@pytest.mark.slow
def test_the_search_finds_cases_in_documents_with_no_floor(tmp_path):
    found = leaks_by_output(tmp_path, min_cell=1, omit=ALL_BUT_GROUPS)  # enough to show that each is read
    assert [name for name in found if not found[name]] == []
    assert "sum: explorer.candidates.sums.fn - explorer.candidates.sums.fn" in found["html"]
