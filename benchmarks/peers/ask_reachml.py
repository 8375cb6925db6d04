"""The nearest approved point in each row's reachable set. This runs in reachml's environment."""

import json
import pickle
import sys
import time
from pathlib import Path

import pandas as pd
from reachml import ActionSet
from reachml.reachable_set import EnumeratedReachableSet

task = pickle.loads(Path(sys.argv[1]).read_bytes())
table, model = pd.DataFrame(task["matrix"], columns=task["inputs"]), task["model"]
actions = ActionSet(table)
for name in table:
    actions[name].actionable = name in task["steps"]
for name, steps in task["steps"].items():
    actions[name].step_lb, actions[name].step_ub = -steps, steps

answers = []
for row in table.to_numpy(dtype=float)[task["rows"]]:
    start = time.process_time()
    reachable = EnumeratedReachableSet(actions, row)
    reachable.generate()
    approved = reachable.X[model.predict(pd.DataFrame(reachable.X, columns=task["inputs"])) == 1]
    seconds = time.process_time() - start
    costs = abs(approved - row).sum(axis=1)
    answers.append(
        {
            "seconds": seconds,
            "proved": bool(reachable.complete),
            "plan": approved[costs.argmin()].tolist() if len(approved) else None,
            "points": len(reachable),
        }
    )
Path(sys.argv[2]).write_text(json.dumps(answers))
