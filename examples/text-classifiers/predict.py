"""Writes predicciones.csv: two classifiers' cross-validated probabilities for the messages of corpus.py.

The fits are taken to a tight tolerance, so that the rounded probabilities do not depend on the processor.
"""

import pandas as pd
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold, cross_val_predict
from sklearn.pipeline import make_pipeline

table = pd.read_csv("mensajes_sinteticos.csv")
texts, truth = table["texto"], table["departamento"]
vectorizers = {
    "palabras": CountVectorizer(),
    "letras": CountVectorizer(analyzer="char_wb", ngram_range=(3, 3)),
}
folds = StratifiedKFold(5, shuffle=True, random_state=0)

for name, vectorizer in vectorizers.items():
    model = make_pipeline(vectorizer, LogisticRegression(solver="newton-cg", tol=1e-8))
    probabilities = cross_val_predict(model, texts, truth, cv=folds, method="predict_proba")
    table[[f"{name}_{label}" for label in sorted(set(truth))]] = probabilities.round(3)

table.to_csv("predicciones.csv", index=False)
