"""A damaged model file is refused with an InputError, or else scores without any other error."""

import random
import re
import tracemalloc
from contextlib import suppress
from functools import cache

import lightgbm
import numpy as np
import pytest
import xgboost

from ceils_core.errors import InputError
from ceils_core.models.adapters.read import open_model
from tests.core.models.adapters.boosters import TABLE, THREE, lightgbm_text, scores, xgboost_json

MEMORY_CAP = 20 * 2**20
ODD = b"-1 0 1 2 7 -9 0.5 999999999 2147483647 1e39 1e999 NaN null [] {} [[1]] \xff".split()
ODD += [b"", b'"x"', b"9" * 30]


@cache
def sound(library):
    if library == "xgboost":
        model = xgboost.XGBClassifier(
            n_estimators=1, max_depth=3, enable_categorical=True, n_jobs=1
        )
        return xgboost_json(model.fit(TABLE, THREE))
    model = lightgbm.LGBMClassifier(n_estimators=1, num_leaves=6, min_data_per_group=5, verbose=-1)
    text = lightgbm_text(model.fit(TABLE, THREE))
    return re.sub(rb"\[(?!categorical_feature)\w+: .*\]\n", b"", text)


@pytest.fixture
def capped_memory():
    sound("lightgbm"), sound("xgboost")
    tracemalloc.start()
    yield
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < MEMORY_CAP


def mutated(content, chance):
    start, end = chance.choice([x.span() for x in re.finditer(rb"-?\d[\d.Ee+-]*", content)])
    if chance.random() < 0.8:
        return content[:start] + chance.choice(ODD) + content[end:]
    end = start + chance.randrange(60)
    return content[:start] + content[start:end] * chance.choice([0, 2]) + content[end:]


@pytest.mark.usefixtures("capped_memory")
@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_random_damage(library):
    chance, scored = random.Random(0), 0
    for _ in range(100):
        with suppress(InputError):
            assert np.isfinite(scores(mutated(sound(library), chance), TABLE[:20])).all()
            scored += 1
    assert 0 < scored < 100


@pytest.mark.parametrize("library", ["lightgbm", "xgboost"])
def test_a_file_cut_short_is_refused(library):
    content = sound(library)
    for end in range(1, len(content) - 1, 23):
        with pytest.raises(InputError):
            open_model(content[:end], "m")


@pytest.mark.usefixtures("capped_memory")
@pytest.mark.parametrize(
    ("library", "field", "value", "words"),
    [
        ("lightgbm", "left_child=", "0", "cycle"),
        ("lightgbm", "left_child=", "-99", "doesn't exist"),
        ("lightgbm", "split_feature=", "5", "an input that the model doesn't have"),
        ("lightgbm", "num_leaves=", "7", "doesn't match its count"),
        ("lightgbm", "num_leaves=", "999999999", "nodes, and the limit"),
        ("lightgbm", "max_feature_idx=", "999999999", "inputs, and the limit"),
        ("lightgbm", "max_feature_idx=", "3", "count of inputs"),
        ("lightgbm", "num_tree_per_iteration=", "999999999", "labels, and the limit"),
        ("lightgbm", "tree_sizes=", "1 1", "count of trees"),
        ("lightgbm", "leaf_value=", "nan", "leaves is blank"),
        ("lightgbm", "cat_boundaries=", "-999999999", "category is damaged"),
        ("lightgbm", "pandas_categorical:", "[" * 100_000, "nested too deeply"),
        ("xgboost", '"left_children":[', "0", "cycle"),
        ("xgboost", '"right_children":[', "99", "doesn't exist"),
        ("xgboost", '"split_indices":[', "5", "an input that the model doesn't have"),
        ("xgboost", '"num_nodes":"', "999999999", "count of nodes"),
        ("xgboost", '"num_trees":"', "4", "count of trees"),
        ("xgboost", '"num_class":"', "999999999", "outputs, and the limit"),
        ("xgboost", '"tree_info":[', "3", "don't match its outputs"),
        ("xgboost", '"base_score":"[', "NaN", "base score"),
        ("xgboost", '"categories_sizes":[', "999999999", "category is damaged"),
        ("xgboost", '"version":', "[" * 100_000, "nested too deeply"),
        ("xgboost", '"version":[', "[]," * 1_000_000, "lists and fields, and the limit"),
    ],
    ids=lambda text: text[:24],
)
def test_the_damage_is_named(library, field, value, words):
    pattern = re.escape(field) + r"[-\d.Ee]*"
    damaged = re.sub(pattern, field + value, sound(library).decode(), count=1)
    with pytest.raises(InputError, match=words):
        open_model(damaged.encode(), "m")
