"""OCEAN's cheapest plan for each row. This runs in OCEAN's environment."""

import json
import pickle
import sys
import time
from pathlib import Path

import pandas as pd
import xgboost
from ocean import ConstraintProgrammingExplainer
from ocean.feature import parse_features

task = pickle.loads(Path(sys.argv[1]).read_bytes())
table, model = pd.DataFrame(task["table"]), task["model"]
if isinstance(model, bytearray):
    model = xgboost.XGBClassifier()
    model.load_model(task["model"])
encoded, mapper = parse_features(table, discretes=tuple(table.select_dtypes("number")))
assert [" ".join(x).strip() for x in encoded] == task["inputs"]
explainer = ConstraintProgrammingExplainer(model, mapper=mapper)

answers = []
for row in encoded.to_numpy(dtype=float)[task["rows"]]:
    start = time.process_time()
    plan = explainer.explain(row, y=1, norm=1, max_time=task["seconds"], num_workers=1)
    answers.append(
        {
            "seconds": time.process_time() - start,
            "proved": explainer.get_solving_status() in ("OPTIMAL", "INFEASIBLE"),
            "plan": None if plan is None else plan.x.tolist(),
        }
    )
Path(sys.argv[2]).write_text(json.dumps(answers))
