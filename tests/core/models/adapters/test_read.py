import random
from contextlib import suppress

import pytest
from sklearn.ensemble import (
    GradientBoostingRegressor,
    HistGradientBoostingClassifier,
)
from sklearn.linear_model import LinearRegression

import ceils_core as ceils
from ceils_core.models.adapters.read import dump_estimator, open_model
from tests.core.models.adapters.examples import (
    DECISIONS,
    ROWS,
    check_refused,
    logistic,
    sigmoid,
    unzipped,
    with_lambda,
    zipped,
)
from tests.model_files import (
    as_onnx,
    as_skops,
    one_hot,
)

UNUSABLE = {
    "empty": lambda: b"",
    "200 MB": lambda: bytes(201 * 2**20),
    "not a LightGBM, XGBoost, ONNX or skops": lambda: b"age,income\n30,100\n",
    "damaged": lambda: sigmoid()[:-20],
    "is damaged": lambda: as_skops(LinearRegression())[:-20],
    "not a skops file": lambda: zipped({"table.csv": ""}),
}


@pytest.mark.parametrize("message", UNUSABLE)
def test_what_is_no_model_file_is_refused(message):
    check_refused(UNUSABLE[message](), message)


def test_what_could_not_be_opened_again_is_not_dumped():
    assert [dump_estimator(m) for m in (with_lambda(), logistic(), len)] == [None] * 3


def mutated(content, rng):
    content = bytearray(content)
    for _ in range(rng.choice([1, 1, 3])):
        at = rng.randrange(len(content))
        content[at : at + rng.choice([1, 1, 1, 4])] = [rng.choice([0, 49, rng.randrange(256)])]
    return bytes(content)


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("form", "trials"), [("skops", 40), ("onnx", 250)])
@pytest.mark.parametrize(
    "trees",
    [GradientBoostingRegressor(n_estimators=2), HistGradientBoostingClassifier(max_iter=2)],
)
def test_damaged_files_raise_only_input_errors(form, trials, trees):
    rng = random.Random(0)
    model = one_hot(trees).fit(ROWS, (DECISIONS == "approved").astype(int))
    content = as_skops(model) if form == "skops" else as_onnx(model, ROWS)
    for trial in range(trials):
        if form == "skops" and trial % 4:  # Inside the archive, where no checksum catches it.
            members = unzipped(content)
            name = rng.choice(list(members)) if trial % 2 else "schema.json"
            damaged = zipped(members | {name: mutated(members[name], rng)})
        else:
            damaged = mutated(content, rng)
        with suppress(ceils.InputError):
            file = open_model(damaged, "model")
            assert file.predict(ROWS, file.outputs[0].name).shape == (len(ROWS),)
