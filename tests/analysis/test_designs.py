"""Weights and subjects, through the whole analysis. The data are synthetic."""

import numpy as np
import pandas as pd
import pytest
from samples import text
from sklearn.metrics import roc_auc_score

from informe import evaluate
from informe.metrics.intervals import wilson_bounds
from informe.metrics.sampling import allowance

pytestmark = pytest.mark.slow

FIGURES = "sensitivity ppv mcc dor auc ks partial_auc average_precision brier slope observed_expected"
TWO = {"models": ["a", "b"], "threshold": 0.4, "criteria": [f"{key}>=0,2" for key in FIGURES.split()]}
MORE = {"truth": "clase", "models": ["c", "d"], "criteria": ["kappa>=0,2", "accuracy>=0,5"]}
KINDS = {"two classes": TWO, "at a prevalence": TWO | {"prevalence": 0.05}, "more classes": MORE}
MASSES = {"confusion", "curve", "round_cuts", "histogram", "matrix", "counts", "unit", "answers", "cases"}
MASSES |= {"only_a_right", "only_b_right", "roc_shape"}
DRAWN = {"isotonic", "precision_recall", "gain", "roc_band"}  # kept to four digits
ONLY_WITH_A_DESIGN = {"effective_size", "prevalence"}


def panel(subjects=120, rows=3):
    random = np.random.default_rng(7)
    who = np.arange(subjects).repeat(rows)
    size = len(who)
    risk = random.normal(size=subjects)[who] + 0.6 * random.normal(size=size)
    classes = np.digitize(risk, [-0.4, 0.5])

    def score(noise):
        return (
            (1 / (1 + np.exp(0.5 - 1.5 * risk - noise * random.normal(size=size)))).round(3).clip(0.01, 0.99)
        )

    def label(right):
        return np.array(list("xyz"))[
            np.where(random.random(size) < right, classes, random.integers(3, size=size))
        ]

    return pd.DataFrame(
        {
            "real": (risk + random.normal(size=subjects)[who] > 0.4).astype(int),
            "a": score(0.5),
            "b": score(2),
            "clase": label(1),
            "c": label(0.7),
            "d": label(0.5),
            "zona": random.choice(["norte", "sur", "este"], size),
            "cliente": who,
            "w": random.choice([1.0, 2.0, 5.0], size),
        }
    )


def results(frame, options, **design):
    return evaluate(frame, **{"truth": "real", "groups": ["zona"]} | options | design).results


def figures(found, left_out=MASSES):
    """Every figure and conclusion, by its path."""

    def leaves(value, path):
        if isinstance(value, dict | list):
            for key, each in value.items() if isinstance(value, dict) else enumerate(value):
                if key not in left_out:
                    yield from leaves(each, (*path, key))
        else:
            yield path, value

    parts = {"models", "comparisons", "criteria", "verdict", "doubts", "trivial"}
    return dict(leaves(found.model_dump(mode="json", include=parts), ()))


def kish(rows):
    by_subject = rows.groupby("cliente").w.sum()
    return by_subject.sum() ** 2 / (by_subject**2).sum()


def near(expected, **tolerance):
    def approximately(path, value):
        if not isinstance(value, float):
            return value
        if DRAWN.intersection(path):
            return pytest.approx(value, abs=max(1.1e-4, tolerance.get("abs", 0)))
        return pytest.approx(value, **tolerance)

    return {path: approximately(path, value) for path, value in expected.items()}


def test_figures_and_standard_errors_are_those_of_the_survey_package():
    """Pinned from R's survey 4.1.1: svymean, svyratio and svyglm on svydesign(~cliente, weights = ~w)."""
    frame = panel()
    model = results(frame, TWO, weight="w", subject="cliente").models[0]
    calibration, z = model.calibration, 1.959964
    drawn = (120 / 119 / allowance(kish(frame))) ** 0.5  # its correction for few subjects, in place of ours
    for found, value, error in (
        (calibration.brier, 0.1509130032, 0.0137284274),
        (calibration.intercept, -0.497701916, 0.210504146),
        (calibration.slope, 1.049445576, 0.171934525),
    ):
        assert (found.value, (found.high - found.value) / z * drawn) == pytest.approx(
            (value, error), rel=1e-4
        )
    ratio = calibration.observed_expected
    assert np.log(ratio.high / ratio.value) / z * drawn == pytest.approx(0.0865765503 / 0.7871895869)
    for key, value, error, size in (
        ("sensitivity", 0.7249070632, 0.0621469164, kish(frame[frame.real == 1])),
        ("ppv", 0.5313351499, 0.0637611234, kish(frame[frame.a >= 0.4])),
        ("accuracy", 0.7368983957, 0.0303076574, kish(frame)),
    ):
        found, trials = model.indicators[key], value * (1 - value) / error**2 / allowance(size)
        assert found.value == pytest.approx(value)
        assert (found.low, found.high) == pytest.approx(wilson_bounds(value * trials, trials), abs=0.004)


def test_the_variances_of_an_auc_and_of_a_difference_are_those_of_a_bootstrap_of_subjects():
    frame = panel()
    found = results(frame, TWO, weight="w", subject="cliente")
    drawn = np.random.default_rng(0).multinomial(120, np.full(120, 1 / 120), 4000)
    weights, real = drawn[:, frame.cliente] * frame.w.to_numpy(), frame.real.to_numpy() == 1
    above, below = weights[:, real], weights[:, ~real]

    def areas(scores):
        wins = (np.sign(scores[real, None] - scores[~real]) + 1) / 2
        return (above @ wins * below).sum(axis=1) / above.sum(axis=1) / below.sum(axis=1)

    a, b = areas(frame.a.to_numpy()), areas(frame.b.to_numpy())
    gap = found.comparisons[0].auc_difference
    assert found.models[0].auc.value == pytest.approx(roc_auc_score(real, frame.a, sample_weight=frame.w))
    assert found.models[0].auc_variance ** 0.5 == pytest.approx(a.std(), rel=0.05)
    widened = (a - b).std() * allowance(kish(frame[real])) ** 0.5
    assert (gap.high - gap.value) / 1.96 == pytest.approx(widened, rel=0.05)


@pytest.mark.parametrize("kind", KINDS)
def test_the_scale_of_the_weights_and_the_order_of_the_rows_change_nothing(kind):
    frame, design = panel(), {"weight": "w", "subject": "cliente"}
    expected = figures(results(frame, KINDS[kind], **design))
    for factor in (1e-6, 1e6):
        scaled = results(frame.assign(w=frame.w * factor), KINDS[kind], **design)
        assert figures(scaled) == near(expected, rel=1e-7, abs=1e-10)
    shuffled = frame.sample(frac=1, random_state=1).assign(cliente=lambda rows: rows.cliente * 7 % 121)
    assert figures(results(shuffled, KINDS[kind], **design)) == expected


@pytest.mark.parametrize("kind", KINDS)
def test_equal_weights_and_a_subject_for_each_row_give_the_plain_results(kind):
    frame, left_out = panel().assign(w=0.3, cliente=range(360)), MASSES | ONLY_WITH_A_DESIGN
    found = results(frame, KINDS[kind], weight="w", subject="cliente")
    expected = figures(results(frame, KINDS[kind]), left_out)
    assert figures(found, left_out) == near(expected, rel=1e-7, abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
def test_six_copies_of_each_subject_tell_no_more_than_one(kind):
    frame = panel(900, 1)
    left_out = (
        MASSES | ONLY_WITH_A_DESIGN | {"n", "positives", "expected_positives", "reason", "auc_variance"}
    )
    left_out |= {"intercept", "average_precision"}  # under a design their intervals assume less
    once = figures(results(frame, KINDS[kind]), left_out)
    copies = figures(results(pd.concat([frame] * 6), KINDS[kind], subject="cliente"), left_out)
    # The cases needed are rows, of which each subject now has six.
    once |= {path: 6.0 * needed for path, needed in once.items() if needed and path[-1] == "cases_needed"}
    assert copies == near(once, rel=0.06, abs=0.03)


@pytest.mark.parametrize("design", [{"weight": "w"}, {"weight": "w", "subject": "cliente"}])
def test_counted_rows_are_their_repeats(design):
    frame = panel().assign(veces=np.arange(360) % 3 + 1)
    expected = figures(results(frame.loc[frame.index.repeat(frame.veces)], TWO, **design), ())
    assert figures(results(frame, TWO, count="veces", **design), ()) == near(expected, rel=1e-7)


def test_many_rows_of_few_subjects_meet_no_criterion_and_make_small_groups():
    frame, options = panel(20, 60), {"models": ["a"], "criteria": ["sensitivity>=0,1"]}
    assert results(frame, options).verdict == "met"
    found = results(frame, options, subject="cliente")
    assert (found.verdict, found.criteria[0].doubts) == ("inconclusive", ("few_cases",))
    assert all(group.is_small and group.n > 300 for group in found.models[0].groups)


@pytest.mark.parametrize("kind", ["two classes", "more classes"])
def test_an_audit_of_copies_at_another_scale_sees_the_drift_of_the_originals(kind, tmp_path):
    def drift(copies, first_design, later_design):
        first, later = (pd.concat([panel(size, 1).assign(w=size / 7)] * copies) for size in (300, 400))
        options = {"truth": "real"} | KINDS[kind]
        evaluate(first, **options, **first_design).save(path := tmp_path / f"{copies}.json")
        found = evaluate(later, **options, **later_design, previous_report=path).results.models[0].drift
        changes = [bound for each in found.changes.values() for bound in (each.change.low, each.change.high)]
        return [found.psi.value, found.psi.high, found.psi_by_chance, found.auc_p or 0, *changes]

    design = {"weight": "w", "subject": "cliente"}
    assert drift(4, design, design) == pytest.approx(drift(1, {}, {}), rel=0.01, abs=0.01)


@pytest.mark.parametrize("score", ["real", "constant"])
def test_no_errors_or_no_answers_of_a_kind_are_not_certainty(score):
    frame = panel()
    frame["a"] = 0.1 + 0.8 * frame.real if score == "real" else 0.1
    model = results(frame, TWO, weight="w", subject="cliente").models[0]
    negatives = frame[frame.real == 0]
    # The error that was not seen may be of the heaviest.
    size = kish(negatives) * (negatives.w**2).sum() / (negatives.w.sum() * negatives.w.max())
    assert model.indicators["specificity"].low == pytest.approx(size / (size + 1.959964**2))
    assert model.auc.low < model.auc.value


def test_a_single_subject_shows_no_certainty_and_no_miscalibration():
    model = results(panel().assign(cliente=1), TWO, subject="cliente").models[0]
    assert model.auc.low is None
    assert model.average_precision.high - model.average_precision.low > 0.5
    assert model.calibration.intercept.low < 0 < model.calibration.intercept.high
    assert not model.calibration.is_miscalibrated


def test_the_method_names_one_source_for_the_interval_of_the_auc():
    said = text(evaluate(panel(), truth="real", models="a", subject="cliente"), ".method")
    assert "El del AUC es de Obuchowski" in said
    assert "DeLong" not in said
