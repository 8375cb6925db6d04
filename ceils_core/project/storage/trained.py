"""Trained models to and from plain lists of numbers."""

from dataclasses import asdict

import numpy as np
import pandas as pd

from ceils_core.models.decision import TrainedModel
from ceils_core.models.fit import Trained
from ceils_core.models.mechanisms import Mechanism
from ceils_core.models.network import Network
from ceils_core.models.quality import Quality
from ceils_core.models.trees import Trees
from ceils_core.project.storage import schema
from ceils_core.table.columns import Feature


def dump_trained(trained: Trained) -> bytes:
    mechanisms = {
        name: {
            "parents": [parent.name for parent in mechanism.parents],
            "kind": mechanism.kind,
            "function": _dump_function(mechanism.function),
            "quality": mechanism.quality,
            "note": mechanism.note,
        }
        for name, mechanism in trained.mechanisms.items()
    }
    model = trained.model and {
        "function": _dump_function(trained.model.function),
        "units": trained.model.units,
        "wanted": trained.model.wanted,
    }
    record = {"features": trained.features, "model": model, "mechanisms": mechanisms}
    return schema.checked(schema.Trained, record).model_dump_json().encode()


def load_trained(content: bytes, data: pd.DataFrame) -> Trained:
    record = schema.Trained.model_validate_json(content)
    features = {x.name: Feature(**dict(x), dtype=data[x.name].dtype) for x in record.features}
    ends = {name: np.array([[x.low], [x.high]]) for name, x in features.items()}
    mechanisms, model = {}, None
    for name, x in record.mechanisms.items():
        parents = tuple(features[parent] for parent in x.parents)
        function, quality = _load_function(x.function), Quality(**dict(x.quality))
        mechanisms[name] = Mechanism(features[name], parents, x.kind, function, quality, x.note)
        # Arrays that don't fit together fail here, and not later in a search.
        mechanisms[name].predict(np.hstack([ends[parent] for parent in x.parents]))
    if record.model:
        units, wanted = record.model.units, record.model.wanted
        decision = _load_function(record.model.function, levels_unless_stored=0 if units else 2)
        model = TrainedModel(tuple(features.values()), decision, units, wanted)
        model.score(np.hstack(list(ends.values())))
    return Trained(tuple(features.values()), model, mechanisms)


def _dump_function(function: object) -> schema.Network | schema.Trees:
    if isinstance(function, Trees):
        return schema.Trees(**{x: np.asarray(y).tolist() for x, y in asdict(function).items()})
    assert isinstance(function, Network)
    return schema.Network(layers=[(x.tolist(), bias.tolist()) for x, bias in function.layers])


def _load_function(
    record: schema.Network | schema.Trees, levels_unless_stored: int = 0
) -> Network | Trees:
    if isinstance(record, schema.Network):
        return Network(tuple((np.array(x), np.array(bias)) for x, bias in record.layers))
    columns = np.array(record.columns, dtype=np.intp)
    levels = levels_unless_stored if record.levels is None else record.levels
    return Trees(columns, np.array(record.thresholds), np.array(record.leaves), levels)
