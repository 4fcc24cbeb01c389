"""Write the sample files again: `python sample_data/make.py`. Needs scikit-learn."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit
from scipy.stats import norm
from sklearn.datasets import load_breast_cancer
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier


def breast_cancer() -> pd.DataFrame:
    """Real biopsies. Each is scored by models that were fitted without it."""
    features, benign = load_breast_cancer(return_X_y=True)
    features, malignant = features[:, :10], 1 - benign  # the mean of each of the ten measurements
    folds = StratifiedKFold(10, shuffle=True, random_state=0)
    models = {
        "logistica": make_pipeline(StandardScaler(), LogisticRegression()),
        "bosque": RandomForestClassifier(300, min_samples_leaf=3, random_state=0),
        "arbol": DecisionTreeClassifier(max_depth=3, min_samples_leaf=20, random_state=0),
    }
    scores = {
        name: cross_val_predict(model, features, malignant, cv=folds, method="predict_proba")[:, 1].round(6)
        for name, model in models.items()
    }
    return pd.DataFrame({"diagnostico": np.where(malignant, "maligno", "benigno"), **scores})


def synthetic_fraud(size: int = 8000) -> pd.DataFrame:
    """Invented payments. The "models" are two noisy views of the truth, turned into probabilities."""
    random = np.random.default_rng(1)
    regions = {"Norte": 0.02, "Centro": 0.025, "Sur": 0.03, "Levante": 0.04}  # share of fraud
    region = random.choice(list(regions), size, p=[0.25, 0.35, 0.25, 0.15])
    prior = np.array([regions[name] for name in region])
    fraud = random.random(size) < prior
    shared = random.normal(size=size)

    def probability(separation: float) -> np.ndarray:
        signal = separation * fraud + 0.8 * shared + 0.6 * random.normal(size=size)
        log_odds = np.log(prior / (1 - prior)) + separation * (signal - separation / 2)
        return (1 / (1 + np.exp(-log_odds))).round(5).clip(1e-5, 1 - 1e-5)

    return pd.DataFrame(
        {
            "operacion": [f"S{number:05}" for number in range(1, size + 1)],
            "fecha": np.datetime64("2025-01-01") + np.sort(random.integers(0, 365, size)),
            "region": region,
            "importe": random.lognormal(3.9 + 0.5 * fraud, 0.8).round(2),
            "fraude": fraud.astype(int),
            "bosque": probability(2.2),
            "logistica": probability(1.7),
        }
    )


def synthetic_credit(customers: int = 1600) -> pd.DataFrame:
    """Invented loans, a few to a customer. The "model" ranks them worse in the latest partition.

    One in four of the customers who never defaulted is kept, with a weight of 4.
    """
    random = np.random.default_rng(4)
    starts = {"desarrollo": "2023-01-01", "prueba": "2023-01-01", "posterior": "2025-01-01"}
    parts = []
    for number, (name, start) in enumerate(starts.items()):
        customer = np.repeat(np.arange(customers), random.integers(1, 4, customers))
        size = len(customer)
        seen, hidden = random.normal(size=(2, customers))[:, customer]
        forecast = -3.0 + 1.5 * (0.95 * seen + 0.31 * random.normal(size=size))  # as log odds
        risk = -2.5 + 0.55 * (forecast + 3.0) + 0.8 * hidden if name == "posterior" else forecast
        # A customer's loans tend to default together, each with its own probability.
        luck = 0.8 * random.normal(size=customers)[customer] + 0.6 * random.normal(size=size)
        default = norm.cdf(luck) < expit(risk)
        is_good = (np.bincount(customer, default) == 0)[customer]
        probability = expit(forecast).round(4).clip(1e-4)
        loans = pd.DataFrame(
            {
                "cliente": [f"S{number * customers + each:04}" for each in customer],
                "muestra": name,
                "fecha": np.datetime64(start) + random.integers(0, 365, size),
                "region": random.choice(["Norte", "Centro", "Sur"], customers)[customer],
                "importe": random.lognormal(8.5, 0.5, size).round(-1).astype(int),
                "peso": np.where(is_good, 4, 1),
                "grado": pd.cut(
                    probability, [0, 0.01, 0.025, 0.05, 0.1, 0.2, 0.4, 1], labels=list("ABCDEFG")
                ),
                "pd": probability,
                "impago": default.astype(int),
            }
        )
        parts.append(loans[~is_good | (random.random(customers) < 1 / 4)[customer]])
    return pd.concat(parts)


def synthetic_loans(size: int = 6000) -> pd.DataFrame:
    """Invented loans, with the inputs of their "model".

    It underrates the risk of those that an agent sold, and the share of those grows in the later partition.
    """
    random = np.random.default_rng(5)
    is_later = np.arange(size) >= size // 3
    by_agent = random.random(size) < np.where(is_later, 0.25, 0.05)
    debt = random.beta(4, 7, size)
    years = random.poisson(6, size)
    forecast = -3.0 + 5 * (debt - 0.36) - 0.2 * (years - 6) + random.normal(size=size)  # as log odds
    return pd.DataFrame(
        {
            "muestra": np.where(is_later, "posterior", "desarrollo"),
            "canal": np.where(by_agent, "agente", random.choice(["oficina", "web"], size)),
            "endeudamiento": debt.round(2),
            "antiguedad": years,
            "pd": expit(forecast).round(3).clip(1e-3),
            "impago": (random.random(size) < expit(forecast + 1.2 * by_agent)).astype(int),
        }
    )


def synthetic_blood_pressure(size: int = 600) -> pd.DataFrame:
    """Invented patients: one systolic reading, in mmHg, against a confirmed diagnosis."""
    random = np.random.default_rng(2)
    ill = random.random(size) < 0.3
    reading = np.where(ill, random.normal(149, 15, size), random.normal(124, 13, size))
    return pd.DataFrame({"hipertension": np.where(ill, "sí", "no"), "sistolica": reading.round().astype(int)})


def iris_matrix() -> pd.DataFrame:
    species = ["setosa", "versicolor", "virginica"]
    matrix = [[50, 0, 0], [0, 49, 1], [0, 5, 45]]
    rows = [(real, said, matrix[i][j]) for i, real in enumerate(species) for j, said in enumerate(species)]
    return pd.DataFrame(rows, columns=["real", "prediccion", "casos"])


def three_classifiers() -> pd.DataFrame:
    """Only each model's totals are given, so which cases it flags is drawn at random."""
    random = np.random.default_rng(3)
    flagged = {"A": (63, 28), "B": (77, 77), "C": (24, 88)}  # of 100 positives and 100 negatives
    answers = {
        name: np.concatenate([random.permutation(100) < count for count in counts]).astype(int)
        for name, counts in flagged.items()
    }
    return pd.DataFrame({"real": np.repeat([1, 0], 100), **answers})


SAMPLES = {
    "cancer_de_mama.csv": breast_cancer,
    "fraude_sintetico.csv": synthetic_fraud,
    "credito_sintetico.csv": synthetic_credit,
    "prestamos_sinteticos.csv": synthetic_loans,
    "tension_sintetica.csv": synthetic_blood_pressure,
    "iris.csv": iris_matrix,
    "tres_clasificadores.csv": three_classifiers,
}

if __name__ == "__main__":
    for file_name, make in SAMPLES.items():
        make().to_csv(Path(__file__).with_name(file_name), index=False, lineterminator="\n")
