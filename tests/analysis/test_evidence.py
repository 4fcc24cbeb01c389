from types import SimpleNamespace

import numpy as np

from informe.analysis.evidence import Evidence, JudgedModel, evidence_of


def test_a_change_of_auc_proves_nothing_if_the_earlier_class_sizes_are_unknown(audit):
    real = np.arange(200) % 2
    data = {"real": real, "m": np.random.default_rng(0).normal(real)}
    audit(data)
    results = audit(data | {"m": data["m"] + real}).results
    reading = SimpleNamespace(cases=SimpleNamespace(effective_sizes=(100, 100)), data=results.data)

    def evidence(earlier):
        return evidence_of("auc_change", JudgedModel(results.models[0], 0, None, reading, earlier))

    assert evidence(results.previous).estimate.value > 0
    assert evidence(results.previous.model_copy(update={"class_sizes": ()})) == Evidence()
