"""`ceils reproduce`: our figures beside those of the paper's table 1, as Markdown."""

from collections.abc import Iterable, Iterator
from importlib.resources import files

import pandas as pd

from ceils_core.analysis.metrics import METRICS
from ceils_core.present import metric_text
from ceils_core.samples import paper
from ceils_core.samples.paper.checkpoint import Checkpoint
from ceils_core.samples.paper.experiments import SPACES, run_experiment
from ceils_core.types import Progress

SHOWN = METRICS[:9]
LEGEND = (
    "Sparsities are means with standard deviations; the other figures are medians with median "
    "deviations.\nCommon rows are those with a plan in both spaces."
)


def table_lines(
    names: Iterable[str], count: int | None, checkpoint: Checkpoint | None, progress: Progress
) -> Iterator[str]:
    with (files(paper) / "table1.csv").open("rb") as file:
        published = pd.read_csv(file, dtype=str, index_col=[0, 1]).fillna(metric_text.NONE)
    titles = [metric_text.METRICS[metric][0] for metric in SHOWN]
    titles = ["Experiment", "Space", "Method", "Rows", *titles, "Common rows", "Cost on those"]
    yield _line(titles)
    yield "|" + "---|" * len(titles)
    for name in names:
        ours = dict(run_experiment(name, count, checkpoint, progress))
        for space in SPACES:
            first = f"**{name}**" if space == SPACES[0] else ""
            yield _line([first, space, "*paper*", *(f"*{x}*" for x in published.loc[name, space])])
            for engine, table in ours.items():
                yield _line(["", "", engine, *_cells(table, space)])
    yield f"\n{LEGEND}"


def _cells(table: pd.DataFrame, space: str) -> list[str]:
    valid, common = table.loc["valid", space], table.loc["common", space, "cost"]
    figures = [
        metric_text.figure(metric, valid.loc[metric], "mean" if "sparsity" in metric else "median")
        for metric in SHOWN
    ]
    cost = f"{common['median']:.2f}" if common["rows"] else metric_text.NONE
    return [str(valid.at["validity", "rows"]), *figures, f"{common['rows']:.0f}", cost]


def _line(cells: list[str]) -> str:
    return f"| {' | '.join(cells)} |"
