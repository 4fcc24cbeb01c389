"""What a report keeps of the earlier ones, and how each model has changed since them."""

import datetime

from informe.arrays import Mass
from informe.cases import Kind
from informe.metrics.intervals import Estimate
from informe.metrics.stability import ScoreDistribution
from informe.options import Trait, keywords_with
from informe.results.base import Frozen
from informe.results.criteria import MeasuredVerdict, State
from informe.results.data import Core, Data, Feed, Maturity, Period, last_day_of, period_of
from informe.results.estimates import Expectations
from informe.results.features import Direction, FeatureOrigin
from informe.results.recommendation import RuleResult
from informe.settings.validation import Settings

PRICES = keywords_with(Trait.PRICE)
WATCHED = keywords_with(Trait.PRICE | Trait.WATCHED)


class Scored(Frozen):
    """A summary of every case with a score, whether or not its outcome is known."""

    n: int = 0
    spread: ScoreDistribution | None = None  # in bins of its own; with two classes
    answers: dict[str, Mass] = {}  # with more
    flagged: Estimate | None = None  # outright
    reviewed: Estimate | None = None  # wherever review is an option

    # Only with weights or subjects.
    effective_size: float | None = None
    unit: float | None = None  # what an effective case weighs in `spread` or `answers`
    prevalence: Estimate | None = None  # among those with an outcome

    @property
    def effective_cases(self) -> float:
        """The number of cases or, with weights or subjects, the independent cases that they are worth."""
        return self.effective_size or self.n


class Origin(Frozen):
    """A model in the first report of the chain that had it."""

    date: datetime.date
    scored: Scored
    auc: Estimate
    auc_variance: float | None
    report: int  # its place in the history
    class_sizes: tuple[Mass, ...] = ()  # effective, behind its AUC; empty if they are not known


class Followed(Frozen):
    """A figure that audits follow: of all the cases, or of one group."""

    figure: str
    estimate: Estimate
    column: str | None = None
    group: str | None = None
    gap: Estimate | None = None  # the group's rate minus that of the rest

    @property
    def key(self) -> tuple[str | None, ...]:
        """What identifies the figure from one report to the next."""
        return self.figure, self.column, self.group

    @property
    def tested(self) -> Estimate:
        """The estimate to test. For a group it is its gap, since a change that all share is not its own."""
        return self.gap or self.estimate


class Baseline(Frozen):
    """The figures of a model that an earlier report was the first or the last to have."""

    report: int  # its place in the history
    figures: tuple[Followed, ...]


class EarlierModel(Frozen):
    """What an audit keeps of a model in the previous report."""

    name: str
    kind: Kind
    levels: tuple[str, ...] = ()  # of a model of ordered labels, from low to high
    lower_is_positive: bool
    threshold: float | None
    rule: RuleResult | None = None  # the one shown, where it has a table or sends cases to review
    picked_on: str | None  # the fingerprint of the cases that chose the rule, if any did
    # Those that need outcomes are of the last report that had them.
    auc: Estimate
    auc_variance: float | None
    rates: dict[str, Estimate]
    origin: Origin
    baselines: tuple[Baseline, ...] = ()
    scored: Scored | None = None  # unless it is the origin's


class Milestone(Frozen):
    """An earlier report, by its first model."""

    date: datetime.date
    report_id: str
    model: str
    n: int
    positives: int | None
    auc: Estimate
    psi: float | None
    verdict: State | None
    period: Period | None = None
    fingerprint: str | None = None
    core: Core | None = None
    lacks_outcomes: bool = False
    judged_period: Period | None = None  # of the cases with an outcome, unless it is `period`
    last_day: datetime.date | None = None
    last_judged_day: datetime.date | None = None
    feed: Feed | None = None
    maturity: Maturity | None = None
    is_immature: bool = False  # its outcomes were in doubt, so its rows may be judged again

    @property
    def outcome_period(self) -> Period | None:
        """The period that its AUC is about."""
        return self.judged_period or self.period

    def had_cases_of(self, data: Data) -> bool:
        """Tell whether it read these same cases, even if with other groups or inputs."""
        if self.fingerprint == data.fingerprint:
            return True
        is_of_other_dates = bool(self.last_day and data.last_day and self.last_day != data.last_day)
        return data.core is not None and data.core.is_regrouping_of(self.core) and not is_of_other_dates

    @property
    def watched_period(self) -> Period | None:
        """The period that its PSI is about."""
        if self.maturity is None:
            return self.period
        return period_of([f"{day:%Y-%m}" for day in (self.maturity.watched_since, self.maturity.latest)])

    @property
    def seen_until(self) -> datetime.date | None:
        """The last day of its data or, if it kept no days, of their period."""
        if self.maturity:
            return self.maturity.latest
        return self.last_day or (last_day_of(self.period) if self.period else None)

    @property
    def judged_until(self) -> datetime.date | None:
        """The last day whose outcomes it judged or, if it kept no days, the end of their period."""
        if self.lacks_outcomes or self.is_immature:
            return None
        if self.maturity:
            return self.maturity.judged_until
        return self.last_judged_day or (last_day_of(self.outcome_period) if self.outcome_period else None)


class Alarm(Frozen):
    """A change for the worse that chance does not explain, and that is large enough to act on."""

    figure: str  # a key of the results, or "volume", "unanswered" or "feature_psi"
    model: str | None  # None for a figure of the data, such as the volume
    column: str | None = None  # the input, or the column of the group where the figure is of one
    group: str | None = None
    before: float  # 0 for a PSI, which is itself a distance
    now: float
    direction: Direction | None = None  # in which an input has moved
    raised_in: int | None = None  # the place in the history of the report that raised it, unless it is this

    @property
    def key(self) -> tuple[str | None, ...]:
        """What identifies the alarm from one report to the next."""
        return self.model, self.figure, self.column, self.group

    @property
    def is_standing(self) -> bool:
        """Whether an earlier report raised it, and none has measured its figure since."""
        return self.raised_in is not None

    @property
    def is_higher(self) -> bool:
        """Whether the figure had risen."""
        return self.now > self.before

    @property
    def is_improvement(self) -> bool:
        """Whether the model has improved, which no alarm says. An alarm is worded as any change is."""
        return False

    @property
    def exceeds_forecast(self) -> bool:
        """Whether this is an observed/expected ratio that is above 1."""
        return self.figure == "observed_expected" and self.now > 1


class Earlier(Frozen):
    """All that this report used of the previous one."""

    history: tuple[Milestone, ...]  # it is the last
    fingerprint: str
    truth_column: str
    classes: tuple[str, ...]
    # Effective. With a positive class, its cases and all the others. Empty if they are not known.
    class_sizes: tuple[Mass, ...] = ()
    positive: str | None
    watched: Settings  # only those of `WATCHED`
    read_with: Settings | None = None  # only those that an audit inherits, and the names given to the models
    models: tuple[EarlierModel, ...]
    alarms: tuple[Alarm, ...] = ()
    measured: MeasuredVerdict | None = None
    features: tuple[FeatureOrigin, ...] = ()
    expectations: dict[str, Expectations] = {}  # by model

    @property
    def seen_until(self) -> datetime.date | None:
        """The last day of the data that the chain has seen, if it knows their dates."""
        return max(filter(None, (past.seen_until for past in self.history)), default=None)

    @property
    def judged_until(self) -> datetime.date | None:
        """The last day whose outcomes the chain has judged, if it knows their dates."""
        return max(filter(None, (past.judged_until for past in self.history)), default=None)

    @property
    def judged_cases(self) -> int:
        """The cases whose outcomes the chain has judged, in all."""
        return sum(past.n for past in self.history if not (past.lacks_outcomes or past.is_immature))

    def repeated_by(self, data: Data) -> Milestone | None:
        """Return the report to which these data add nothing: it had the same cases, or as late an export."""
        if data.maturity and data.maturity.is_stale:
            return self.history[-1]
        return next((past for past in reversed(self.history) if past.had_cases_of(data)), None)

    def model(self, name: str) -> EarlierModel | None:
        """Return the model with this name, if the previous report had it."""
        return next((model for model in self.models if model.name == name), None)


class Change(Frozen):
    """A figure in the previous report and in this one, and their difference."""

    before: Estimate
    now: Estimate
    change: Estimate


class Psi(Frozen):
    """A population stability index, with its p-value and its interval."""

    value: float
    p: float
    low: float | None = None
    high: float | None = None


class Drift(Frozen):
    """How a model has changed since the previous report, and since the first of the chain."""

    psi: Estimate = Estimate()  # against the origin
    psi_typical: float | None = None
    psi_by_chance: float | None = None
    psi_since_previous: Psi | None = None  # unless that report is the origin
    shares: tuple[tuple[float, float], ...] = ()  # each bin's, at the origin and now
    # Only where some of the PSI's bins are now under the floor on small cells, and so are pooled in `shares`.
    pooled_bins: ScoreDistribution | None = None  # those of `shares`, with the origin's counts
    psi_bins: int | None = None  # how many the PSI has, if not as many as `shares`
    auc_change: Estimate
    auc_p: float | None
    auc_change_since_origin: Estimate
    auc_p_since_origin: float | None
    changes: dict[str, Change]
    earlier: EarlierModel
    earlier_threshold_cost: float | None = None  # per case, on these data
    is_near_cheapest: bool | None = None


def watched_settings(settings: Settings) -> Settings:
    """Return only the settings that the next audit will compare with its own."""
    return Settings().model_copy(update={key: getattr(settings, key) for key in (*WATCHED, "meanings")})


def inheritable_settings(settings: Settings, data: Data, previous: Earlier | None) -> Settings:
    """Return only the settings that the next audit inherits, and each model's latest name in the chain.

    The inputs are the columns that were read, so that a `*` does not take whatever a later export adds.
    """
    names = previous.read_with.names if previous and previous.read_with else {}
    values = {key: getattr(settings, key) for key in keywords_with(Trait.INHERITED)}
    return Settings().model_copy(update=values | {"names": names | settings.names, "features": data.features})


def changed_settings(before: Settings, now: Settings) -> tuple[str, ...]:
    """List the watched settings whose meaning differs between two reports."""
    return tuple(key for key in WATCHED if _meaning(before, key) != _meaning(now, key))


def _meaning(settings: Settings, key: str) -> object:
    """Return a setting in a form to compare: a cost of 0 is no cost, and `AUC ≥ 75 %` is `auc>=0,75`."""
    if key in ("criteria", "warning_criteria"):
        return {settings.meanings.get(rule, rule) for rule in getattr(settings, key)}
    if key in ("cost_tp", "cost_tn"):
        return getattr(settings, key) or None
    return getattr(settings, key)
