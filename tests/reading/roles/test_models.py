"""Whether a column holds predicted classes."""

import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from informe.reading.roles import models
from informe.reading.rows import dataset_of, read_data
from informe.settings.validation import validated

CELLS = ["0", "1", "-1", "2", "2.0", "9", "sí", "no", "quizá", "NA", "LABEL_1", "LABEL_2", "'2'"]


@given(
    classes=st.lists(st.sampled_from(CELLS), min_size=2, max_size=3, unique=True),
    first=st.lists(st.sampled_from(CELLS), min_size=1, max_size=3),
    later=st.lists(st.sampled_from(CELLS), max_size=3),
    options=st.sampled_from([{}, {"missing": ["9"]}, {"aliases": {"2": "1"}}]),
)
@example(classes=["0", "1"], first=["LABEL_0", "LABEL_1", "LABEL_2"], later=["0", "1"], options={})
def test_giving_up_on_the_first_rows_agrees_with_reading_them_all(classes, first, later, options):
    column, settings = first * 20 + later, validated(options)
    data = {"real": (classes * len(column))[: len(column)], "x": column}
    dataset = dataset_of(read_data(data, settings), settings)
    quick = models.predicted_labels(dataset, "x", dataset.labels("real"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(models, "_starts_with_other_numbers", lambda *_: False)
        whole = models.predicted_labels(dataset, "x", dataset.labels("real"))
    assert (quick is None) == (whole is None)
