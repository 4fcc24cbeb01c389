"""The keys that another release's report is checked by are those that the manual promises."""

import re

from samples import ROOT

from informe.results.documented import KEYS, documented_figures

MANUAL = "".join(re.findall(r"```text\n(.*?)```", (ROOT / "docs/results.md").read_text("utf-8"), re.DOTALL))
LISTED = {key for keys in KEYS.values() for key in keys.split()}


def test_every_key_that_is_checked_is_in_the_manual():
    assert LISTED - set(re.findall(r"\w+", MANUAL)) == set()


def test_every_part_of_the_manual_is_checked_unless_it_holds_no_figure():
    parts = set(re.findall(r"^\w+", MANUAL, re.MULTILINE))
    assert parts - {*KEYS[""].split(), *KEYS["models.shown"].split()} == {
        "schema_version",
        "report_id",
        "provenance",
    }


def test_undocumented_keys_are_dropped_at_any_depth():
    stored = {"hull": 1, "models": [{"auc": {"low": 0.5}, "drift": {"psi": None, "shares": []}}]}
    assert documented_figures(stored) == {"models": [{"auc": {"low": 0.5}, "drift": {"psi": None}}]}
