import numpy as np

import ceils_core as ceils
from tests.helpers import known

FINE = np.linspace(-100, 100, 2001)


SPACES = ["latent", "feature"]


def linear():
    """3a + b must reach 30. The spread of a is a tenth of that of b."""
    columns = {"a": FINE / 2, "b": FINE * 5}
    steps = {name: ceils.Column(step=0.01) for name in columns}
    return known(columns, lambda t: 3 * t["a"] + t["b"], 30, columns=steps)


def first_task(explainer, rows, rules, **options):
    tasks = []
    explainer.explain(rows, rules, engine=lambda task: tasks.append(task) or task.start, **options)
    return tasks[0]
