"""Everything that a report says. Its JSON is the stored format, described in docs/results.md."""

import datetime
from typing import Literal

from informe.results.base import Frozen
from informe.results.data import Data
from informe.results.models import Comparison, Curve, ModelResult, Trivial
from informe.results.rules import Band, EqualCost, LimitsResult, Recommendation, Scenario, Sweep
from informe.settings import Settings

SCHEMA_VERSION = 1

Doubt = Literal["few_cases", "training_data", "duplicate_ids", "rows_dropped"]


class Notice(Frozen):
    code: str
    model: str | None
    text: str


class Provenance(Frozen):
    date: datetime.date
    versions: dict[str, str]


class Findings(Frozen):
    """What follows from the cases and the costs."""

    models: tuple[ModelResult, ...]
    trivial: Trivial
    comparisons: tuple[Comparison, ...] = ()
    hull: Curve = Curve()
    by_cost_ratio: tuple[Band, ...] = ()
    scenarios: tuple[Scenario, ...] = ()
    equal_cost: EqualCost | None = None
    cost_curves: Sweep | None = None
    decision_curve: Sweep | None = None
    recommendation: Recommendation | None = None
    limits: LimitsResult | None = None


class Heading(Frozen):
    """What a person who opens the JSON should meet first."""

    schema_version: Literal[1] = 1
    provenance: Provenance
    settings: Settings
    data: Data
    notices: tuple[Notice, ...]
    doubts: tuple[Doubt, ...]


class Results(Findings, Heading):
    def model(self, name: str) -> ModelResult:
        return next(model for model in self.models if model.name == name)

    def noticed(self, code: str) -> list[Notice]:
        return [notice for notice in self.notices if notice.code == code]
