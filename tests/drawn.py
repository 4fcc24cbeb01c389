"""Reports drawn at random from all that a user may ask, tiny and degenerate samples included."""

import numpy as np

import informe

BINARY_CRITERIA = ["auc>=0,7", "sensibilidad>=60%", "especificidad>=70%", "vpp>=0,3", "kappa>0,1", "coste<=3"]
CLASS_CRITERIA = ["exactitud>=0,5", "exactitud equilibrada>=0,4", "kappa>0,1", "coste<=3"]


class Draw:
    def __init__(self, seed):
        self.random = np.random.default_rng(seed)

    def one_of(self, *choices):
        return choices[self.random.integers(len(choices))]

    def maybe(self, chance, **options):
        return options if self.random.random() < chance else {}

    def some(self, choices):
        return [each for each in choices if self.random.random() < 0.35] or choices[:1]

    def scorer(self, real, kind):
        signal = self.random.normal(self.one_of(-2, 0, 0.7, 1.5, 1.5, 2.5, 9) * (real - 0.5))
        shapes = {
            "probability": (1 / (1 + np.exp(-signal))).round(3),
            "score": (100 + 20 * signal).round(1),
            "grade": np.clip(np.round(3 + signal), 1, 5),
            "label": (signal > 0).astype(int),
            "constant": np.full(len(real), 0.4),
        }
        return shapes[kind]

    def two_classes(self, size, kinds):
        real = (self.random.random(size) < self.one_of(0.05, 0.2, 0.5, 0.8)).astype(int)
        real[:2] = (0, 1)
        columns = {f"m{k}": self.scorer(real, kind) for k, kind in enumerate(kinds)}
        amounts = self.random.lognormal(3, self.one_of(0.5, 2.5), size).round(2) + 2
        return {"real": real, "importe": amounts, "g": self.groups(size)} | self.design(size) | columns

    def many_classes(self, size):
        real = self.random.integers(0, 3, size)
        real[:3] = (0, 1, 2)
        odds = np.exp(self.random.normal(self.one_of(0, 1, 3) * np.eye(3)[real]))
        shares = odds / odds.sum(axis=1, keepdims=True)
        predicted = np.where(self.random.random(size) < self.one_of(0, 0.6, 1), real, 0)
        columns = {f"p_{k}": shares[:, k] for k in range(3)}
        return {"real": real, "m0": predicted, "g": self.groups(size)} | self.design(size) | columns

    def groups(self, size):
        return self.random.choice(["norte", "sur", "isla"], size, p=[0.6, 0.37, 0.03])

    def design(self, size):
        weights = self.random.lognormal(self.one_of(-8, 0, 8), 0.7, size)
        return {"w": weights, "quien": self.random.integers(0, max(4, size // 3), size)}

    def common_options(self, criteria):
        return (
            self.maybe(0.4, criteria=self.some(criteria))
            | self.maybe(0.4, groups="g")
            | self.maybe(0.2, weight="w")
            | self.maybe(0.2, subject="quien")
            | self.maybe(0.3, context=self.one_of("salud", "fraude", "credito"))
            | self.maybe(0.3, volume=self.one_of(12, 250_000))
            | self.maybe(0.5, currency="EUR")
            | self.maybe(0.2, conclusions="Apto con reservas.")
            | self.maybe(0.3, sample=self.one_of("entrenamiento", "prueba"))
        )

    def kind_of_rule(self, options):
        if options.get("cost_fn") == "importe" and self.random.random() < 0.6:
            return {"rule": "por-caso"}
        if "cost_fp" not in options and not {"cost_matrix", "probabilities"} <= set(options):
            return {}
        fee = self.one_of(0.002, 0.2, 0.2, 50)
        return self.maybe(0.4, cost_review=fee, **self.maybe(0.4, review_capacity=self.one_of(0.02, 0.3)))

    def binary_options(self, kinds):
        costs = self.one_of(
            {"cost_fp": 1, "cost_fn": 1},
            {"cost_fp": 1, "cost_fn": 20},
            {"cost_fp": 0.07, "cost_fn": 0.01},
            {"cost_fp": 2, "cost_fn": "importe"},
            {"cost_fp": 1005, "cost_fn": 1020, "cost_tp": 1000, "cost_tn": 1000},
            {"cost_fp": 3, "cost_fn": 0, "cost_tp": -12},
        )
        in_use = {"probability": 0.5, "score": 100, "grade": 3}.get(kinds[0])
        return (
            {"models": [f"m{k}" for k in range(len(kinds))]}
            | self.maybe(0.7, **costs)
            | self.maybe(0.4 if in_use else 0, threshold={"m0": in_use})
            | self.maybe(0.2, prevalence=self.one_of(0.002, 0.1))
            | self.maybe(0.15, capacity=self.one_of(0.01, 0.3))
            | self.maybe(0.15, min_sensitivity=0.9)
            | self.common_options(BINARY_CRITERIA)
        )


def drawn_report(seed, folder):
    """Evaluate random data with random options. If it is an audit, `folder` holds the earlier report."""
    draw = Draw(seed)
    size = draw.one_of(4, 12, 60, 300, 300, 1500)
    if draw.random.random() < 0.2:
        matrix = {
            real: {predicted: abs(real - predicted) * (1 + 4 * real) for predicted in range(3)}
            for real in range(3)
        }
        options = draw.one_of({"models": "m0"}, {"probabilities": "p_{clase}"})
        options |= draw.maybe(0.4, models="m0") | draw.maybe(0.6, cost_matrix=matrix)
        options |= draw.common_options(CLASS_CRITERIA)
        data, earlier = draw.many_classes(size), draw.many_classes(size)
    else:
        shapes = ("probability", "probability", "score", "grade", "label", "constant")
        kinds = [draw.one_of(*shapes) for _ in range(draw.one_of(1, 1, 2, 3, 5))]
        options = draw.binary_options(kinds)
        data, earlier = draw.two_classes(size, kinds), draw.two_classes(size, kinds)
    options |= Draw(10_000 + seed).kind_of_rule(options)
    if draw.random.random() < 0.2:
        informe.evaluate(earlier, **options).save(folder / "antes.json")
        options["previous_report"] = folder / "antes.json"
        data |= draw.maybe(0.3, real=[None] * size)
    return informe.evaluate(data, **options)
