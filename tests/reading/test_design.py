import numpy as np
import pandas as pd
import pytest
from samples import generated, refused

import informe
from informe.reading.assembly import read_dataset
from informe.reading.rows import read_data, shaped_dataset
from informe.settings.validation import validated

FRAME = pd.DataFrame(generated(120)).assign(
    m=lambda frame: frame.m.round(1), w=np.tile([0.5, 1, 2.5], 40), who=np.arange(120) // 4
)


def read(frame, **options):
    settings = validated({"models": "m"} | options)
    return read_dataset(shaped_dataset(read_data(frame, settings), settings), settings)


def with_cell(column, value):
    frame = FRAME.astype({column: object})
    frame.loc[6, column] = value
    return frame


def test_effective_sizes_are_kishs_over_subjects():
    data = read(FRAME, weight="w", subject="who").data
    totals = [FRAME[FRAME.real == real].groupby("who").w.sum() for real in (1, 0)]
    expected = [each.sum() ** 2 / (each**2).sum() for each in totals]
    assert data.effective_sizes == pytest.approx(expected)
    assert (data.n, data.subjects, data.smallest_class) == (120, 30, int(min(expected)))
    assert data.prevalence == pytest.approx(np.average(FRAME.real, weights=FRAME.w))


@pytest.mark.parametrize("weight", [1e-20, 0.1, 1 / 3, 0.7, 1, 12345.678])
def test_equal_weights_are_worth_exactly_their_rows(weight):
    assert (
        read(FRAME.assign(w=weight), weight="w").data.effective_class_sizes
        == read(FRAME).data.effective_class_sizes
    )


def test_a_row_of_weight_zero_is_no_case():
    found, without = read(with_cell("w", 0), weight="w").data, read(FRAME.drop(6), weight="w").data
    assert (found.n, found.weightless, found.dropped) == (119, 1, 0)
    assert (found.class_sizes, found.fingerprint) == (without.class_sizes, without.fingerprint)


def test_one_heavy_row_dropped_counts_by_its_weight():
    frame = with_cell("m", None)
    frame.loc[6, "w"] = FRAME.w.drop(6).sum()
    assert read(frame, weight="w").data.share_dropped == 0.5


@pytest.mark.parametrize("weight", [-1, None, float("inf"), "mucho", 1e10, 1e-40])
def test_a_bad_weight_is_refused_with_its_row(weight):
    with refused("«w», fila 7"):
        read(with_cell("w", weight), weight="w")


def test_a_weight_is_never_a_model():
    with refused("--peso"):
        read(FRAME[["real", "w"]], models=None)
    with refused("a la vez un modelo y el --peso"):
        read(FRAME, weight="m")


@pytest.mark.parametrize("subject", [None, " ", "N/A"])
def test_a_row_with_no_subject_is_refused(subject):
    with refused("«who», fila 7.*--sujeto"):
        read(with_cell("who", subject), subject="who")


def test_neither_the_rows_order_nor_the_subjects_names_matter():
    other = FRAME.sample(frac=1, random_state=0).assign(who=lambda frame: "c" + (99 - frame.who).astype(str))
    one, another = (read(frame, weight="w", subject="who") for frame in (FRAME, other))
    assert one.data == another.data
    assert one.cases.subjects.tolist() == another.cases.subjects.tolist()


def test_the_fingerprint_covers_weights_and_subjects():
    frames = (FRAME, with_cell("w", 3), with_cell("who", 20))
    assert len({read(frame, weight="w", subject="who").data.fingerprint for frame in frames}) == 3


def test_an_id_may_repeat_within_a_subject_but_not_across_them():
    within, across = FRAME.assign(id=FRAME.index // 2), FRAME.assign(id=FRAME.index // 8)
    assert read(within, id="id", subject="who").data.repeated_ids == 0
    assert read(across, id="id", subject="who").data.repeated_ids == 15
    assert [oddity.code for oddity in read(within).oddities] == ["looks_repeated"]
    assert read(within, subject="who").oddities == read(within, subject="id").oddities == ()


PARTS = FRAME.assign(part=np.repeat(["test", "later", "build"], 40))


def names(reading):
    return [partition.name for partition in reading.partitions]


def test_the_judged_partition_is_read_as_a_filter_would():
    frame = PARTS.assign(m=PARTS.m.mask(PARTS.index.isin([0, 1, 50])))
    judged, filtered = read(frame, partition="part=later").data, read(frame, where="part=later").data
    apart = {"fingerprint", "filtered_out", "exclusions"}  # the same rows leave, for another cause
    assert judged.model_dump(exclude=apart) == filtered.model_dump(exclude=apart)
    assert (judged.n, judged.dropped) == (39, 1)


def test_partitions_follow_their_order_or_end_in_the_judged_one():
    assert names(read(PARTS, partition="part=later")) == ["build", "test", "later"]
    ordered = read(PARTS, partition="part=later", order="part=test,later,build")
    assert names(ordered) == ["test", "later", "build"]


def test_the_fingerprint_covers_every_partition_in_any_order_of_rows():
    frames = (PARTS, PARTS[::-1], PARTS.drop(0))
    same, turned, fewer = (read(frame, partition="part=later").data.fingerprint for frame in frames)
    assert same == turned != fewer


@pytest.mark.parametrize("outcome", [None, 0])
def test_a_partition_with_no_outcomes_or_one_class_keeps_its_scores(outcome):
    frame = PARTS.assign(real=PARTS.real.mask(PARTS.part == "build", outcome))
    build, test, _ = read(frame, partition="part=later").partitions
    assert (build.lacks_outcomes, len(build.scored.classes), test.lacks_outcomes) == (True, 40, False)
    with refused("partición «build»"):
        read(frame, partition="part=build")


def test_a_class_that_the_judged_partition_lacks_goes_after_its_own():
    labels = list("bcd" * 2 + "abd" * 2)
    found = read({"real": labels, "m": labels, "part": [1] * 6 + [2] * 6}, partition="part=1")
    other = found.partitions[0].cases
    assert (found.cases.labels, other.labels) == (tuple("bcd"), tuple("bcda"))
    assert other.classes.tolist() == other.models[0].predicted.tolist() == [0, 0, 2, 2, 3, 3]


def test_subjects_in_two_partitions_are_counted():
    frame = PARTS.assign(who=PARTS.who.replace({0: 10, 29: 11, 1: 28}))
    assert read(frame, partition="part=later", subject="who").data.shared_subjects == 2


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"part": PARTS.part.mask(PARTS.index == 6)}, "fila 7.*--filtro"),
        ({"part": PARTS.who}, "más de 12 valores"),
        ({"part": "later"}, "Sobra --particion"),
        ({"part": PARTS.part.replace("later", "latter")}, "¿Quería decir «latter»"),
        ({"m": PARTS.m.mask(PARTS.part == "test")}, "«test» no tiene ningún caso"),
        ({"real": PARTS.real.mask(PARTS.index == 6, 9)}, "«9», en 1 caso.*\n.*--sin-dato 9"),
    ],
)
def test_a_doubtful_partition_is_refused(changes, cause):
    with refused(cause):
        read(PARTS.assign(**changes), partition="part=later")


def test_a_third_class_in_another_partition_is_refused():
    data = PARTS.assign(real=PARTS.real.mask(PARTS.index == 6, 9))
    with refused("«test», «real» contiene «9»"):
        read(data, partition="part=later", confirmed="values_may_be_no_class")


@pytest.mark.parametrize("options", [{"weight": "w"}, {"subject": "who"}, {"partition": "part=later"}])
def test_an_engine_refuses_a_design_and_never_advises_leaving_it_out(options):
    with refused("recuentos. Lea los datos sin motor"):
        informe.evaluate("datos.csv", engine="duckdb", **options)
