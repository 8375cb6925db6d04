"""Checking, on the table's rows, that what we score is the model that the caller has."""

from dataclasses import replace

import numpy as np
import pandas as pd

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.objects.live_model import LiveModel
from ceils_core.models.adapters.read import open_model
from ceils_core.models.adapters.wiring import WiredModel

SAME = 1e-6
NOTICEABLE = 1e-4  # More than single precision varies by from one batch to the next.


def checked_copy(wired: WiredModel, rows: pd.DataFrame) -> WiredModel | None:
    """The model as a file, or None if it can't be one that gives these rows the same scores."""
    live = wired.file
    if not isinstance(live, LiveModel):
        return wired
    original = wired.scores(rows)
    try:
        file = open_model((live.export and live.export()) or b"", live.name.split()[-1])
        renamed = dict(zip(live.inputs, file.inputs, strict=True))
        copy = replace(
            wired,
            file=file,
            columns={renamed[name]: column for name, column in wired.columns.items()},
            levels={renamed[name]: level for name, level in wired.levels.items()},
            meanings=wired.labels if wired.chosen.label is not None else (),
        )
        # The file may number the labels that the model names, but it keeps their order.
        for output in file.outputs:
            copy = replace(copy, output=output.name)
            if _plays_the_part(copy, wired) and np.allclose(
                copy.scores(rows), original, rtol=SAME, atol=SAME, equal_nan=True
            ):
                return copy
    except (InputError, ValueError):
        pass
    return None


def decides_otherwise(wired: WiredModel, rows: pd.DataFrame) -> str:
    """A remark if the model's own `predict` is not what its probabilities and our goal make it."""
    live, label = wired.file, wired.chosen.label
    if not (isinstance(live, LiveModel) and "predict" in live.methods) or label is None:
        return ""
    theirs = np.asarray(live.methods["predict"](wired.inputs(rows))).ravel()
    theirs = pd.Series(theirs).astype(str).eq(str(label)).to_numpy() | (theirs == label)
    ours = wired.goal.is_met(wired.scores(rows).astype(float))
    if (ours == theirs).all():
        return ""
    meaning = quote(wired.meaning(label))
    mend = "Give the threshold that decides in practice."
    if len(wired.labels) > 2 and not (ours & ~theirs).any():
        mend = f"To aim at its own decision, use desired=ceils.Likeliest({meaning})."
    return (
        f"For {(ours != theirs).sum():,} of {len(rows):,} rows, the model's predict and a "
        f"threshold of {wired.goal.cutoff:.10g} disagree on whether the answer is {meaning}. "
        f"{mend}"
    )


def depends_on_other_rows(wired: WiredModel, rows: pd.DataFrame) -> list[str]:
    """A remark if the lower half of the scores change when their rows are scored on their own."""
    scores = wired.scores(rows).astype(float)
    lower = np.argsort(scores)[: (len(rows) + 1) // 2]
    size = np.abs(scores[np.isfinite(scores)]).max(initial=0)
    again = wired.scores(rows.iloc[lower])
    if np.allclose(again, scores[lower], rtol=0, atol=NOTICEABLE * size, equal_nan=True):
        return []
    return [
        "The model gives a row another score when it is scored with other rows, so its plans "
        "can't be trusted. It may be random, or take a mean, a rank or levels from the rows that "
        "it is given. Use those of the training data."
    ]


def _plays_the_part(copy: WiredModel, wired: WiredModel) -> bool:
    ours, theirs = copy.chosen, wired.chosen
    if theirs.label is None:
        return ours.label is None
    return ours.label is not None and copy.meaning(ours.label) == wired.meaning(theirs.label)
