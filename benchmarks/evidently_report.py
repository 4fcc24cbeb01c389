"""The peer: Evidently's classification report, from a CSV to HTML. It runs in an environment of its own."""

import sys

import pandas as pd
from evidently import BinaryClassification, DataDefinition, Dataset, Report
from evidently.presets import ClassificationPreset

source, target = sys.argv[1:]
roles = DataDefinition(classification=[BinaryClassification(target="real", prediction_probas="a")])
Report([ClassificationPreset()]).run(Dataset.from_pandas(pd.read_csv(source), roles)).save_html(target)
