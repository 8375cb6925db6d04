"""What callers can rely on, read from the running code as `{what: [its parts]}`."""

import contextlib
import inspect
import io
import re

import networkx as nx
import numpy as np
import pandas as pd

import ceils_core as ceils
from ceils_ui.cli import main


def parameters(function):
    """Such as `0 rows`, `1 rules=None` and `cost=None`. Only positional ones have a number."""
    described = []
    for position, x in enumerate(inspect.signature(function).parameters.values()):
        text = str(x.replace(annotation=x.empty))
        described.append(f"{position} {text}" if x.kind == x.POSITIONAL_OR_KEYWORD else text)
    return described


def instances():
    """One of each public class, since some members exist only on an instance."""
    data, tasks = pd.DataFrame({"x": range(40)}), []
    graph = nx.empty_graph(["x"], nx.DiGraph)
    explainer = ceils.fit(data, graph, desired=ceils.AtLeast(20), model=lambda rows: rows["x"])

    def engine(task):
        tasks.append(task)
        return np.full(task.start.shape, np.nan)

    explainer.explain(data[:1], engine=engine)
    result = explainer.explain(data)
    return {
        "AtLeast": ceils.AtLeast(1),
        "AtMost": ceils.AtMost(1),
        "Column": ceils.Column(),
        "Explainer": explainer,
        "Fairness": ceils.fairness(result, data["x"] % 2),
        "Result": result,
        "Rule": ceils.Rule(),
        "Task": tasks[0],
        "WayOut": explainer.way_out(data[:1], {"x": "immutable"}),
    }


def library():
    surface = {"ceils_core": list(ceils.__all__)}
    for name in ceils.__all__:
        value = getattr(ceils, name)
        if inspect.isfunction(value) or name in ("AtLeast", "AtMost", "Column", "Rule"):
            surface[f"{name}()"] = parameters(value)
    for name, instance in instances().items():
        assert isinstance(instance, getattr(ceils, name))
        surface[name] = [member for member in dir(instance) if not member.startswith("_")]
        for member in surface[name]:
            if inspect.ismethod(method := getattr(instance, member)):
                surface[f"{name}.{member}()"] = parameters(method)
    return surface


def flags(command):
    """Such as `--demo`, and `--port=` for one that takes a value."""
    with contextlib.redirect_stdout(io.StringIO()) as help_, contextlib.suppress(SystemExit):
        main([command, "--help"])
    found = re.findall(r"^  (--[\w-]+)( \S)?", help_.getvalue(), re.MULTILINE)
    return [flag + "=" * bool(value) for flag, value in found]
