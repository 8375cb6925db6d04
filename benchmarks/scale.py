"""Ten times the rows, from the file to each page: `python -m benchmarks.scale`."""

import multiprocessing
import os
import resource
import sys
import tempfile
import timeit
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path

import numpy as np

from ceils_core.project.guess import new_project
from ceils_core.project.table import Table
from ceils_core.samples.simulated import simulate_loans
from ceils_ui.shell.paths import SITE

SIZES = (100_000, 1_000_000)
EDGES = (("age", "income"), ("age", "seniority"), ("amount", "instalments"), ("income", "rating"))
PAGES = ("data", "graph", "rules", "model", "explain", "cohort", "compare")


def write_table(path: Path, count: int) -> None:
    """Simulated Loans, padded to 20 features with nine numbers and three categories."""
    random, table = np.random.default_rng(0), simulate_loans(count, seed=0)
    for n in range(9):
        table.insert(1, f"number {n}", random.normal(50, 10, count).round(2))
    for n in range(3):
        table.insert(1, f"category {n}", random.choice(list("ABCDEFGH"), count))
    table.to_csv(path, index=False)


def peak_gigabytes(who: int = resource.RUSAGE_SELF) -> float:
    unit = 1 if sys.platform == "darwin" else 1024
    return resource.getrusage(who).ru_maxrss * unit / 1e9


def measure(path: Path) -> dict[str, float]:
    import tensorflow  # noqa: F401  Its import is the same at any size, so it isn't timed.
    from streamlit.runtime.pages_manager import PagesManager
    from streamlit.testing.v1 import AppTest

    os.environ["CEILS_WORKSPACE"] = str(path.parent / "workspace")
    start = timeit.default_timer()
    project = new_project(path.name, Table.read(path.read_bytes(), path.name))
    project = replace(project, edges=EDGES, confirmed=frozenset(project.features))
    project = project.with_training(project.fit().trained)
    figures = {
        "Load and fit, s": timeit.default_timer() - start,
        "Peak so far, GB": peak_gigabytes(),
    }

    PagesManager.is_pages_directory_enabled = False  # type: ignore[assignment, method-assign]
    app = AppTest.from_file(SITE / "app.py", default_timeout=600).run()
    app.session_state["project"] = project
    for page in PAGES:
        app.switch_page(f"pages/{page}.py")
        for visit in ("first visit", "again"):
            figures[f"{page.title()}, {visit}, s"] = timeit.timeit(app.run, number=1)
        if app.exception or app.error:
            raise RuntimeError(f"The {page} page failed.")
    app.switch_page("pages/explain.py").run()
    for edit, mode in (("first saved change", "immutable"), ("later change", "increase_only")):
        next(box for box in app.selectbox if box.label == "Rule for income").set_value(mode)
        figures[f"Explain, {edit} of a rule, s"] = timeit.timeit(app.run, number=1)
    return figures | {"Peak in all, GB": peak_gigabytes()}


def main() -> None:
    runs = []
    with tempfile.TemporaryDirectory() as folder:
        for count in SIZES:
            path = Path(folder, "table.csv")
            # A fresh process for each step, so that each has a peak of its own.
            with ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), max_tasks_per_child=1
            ) as pool:
                pool.submit(write_table, path, count).result()
                runs.append(pool.submit(measure, path).result())
    print(f"| | {SIZES[0]:,} rows | {SIZES[1]:,} rows | Ratio |\n|---|---|---|---|")
    for name, small in runs[0].items():
        print(f"| {name} | {small:.2f} | {runs[1][name]:.2f} | {runs[1][name] / small:.1f}× |")


if __name__ == "__main__":
    main()
