"""From the search's matrix straight to a booster's, since a table takes longer than the trees."""

import numpy as np
import pandas as pd

from ceils_core.errors import InputError
from ceils_core.models.adapters.booster_file import BoosterFile
from ceils_core.models.adapters.wiring import WiredModel
from ceils_core.table.columns import Feature
from ceils_core.table.encoding import decode
from ceils_core.types import Floats


class BoosterFeed:
    """An amount is copied, and a level is looked up. Any other input is read as a column."""

    def __init__(self, features: tuple[Feature, ...], wired: WiredModel, file: BoosterFile) -> None:
        self.features, self.wired, self.file = features, wired, file
        self.places = {feature.name: j for j, feature in enumerate(features)}
        self.sources = np.array([self.places.get(wired.columns[name], 0) for name in file.inputs])
        self.by_level: dict[int, Floats] = {}
        self.by_column: list[int] = []
        for k, name in enumerate(file.inputs):
            feature = features[self.sources[k]]
            if wired.columns[name] not in self.places:
                self.by_column.append(k)
            elif feature.is_category:
                codes = np.arange(float(len(feature.levels)))
                self.by_level[k] = np.append(
                    self._look(k, codes), self._look(k, codes[:1] * np.nan)
                )
            elif name in wired.levels or not file.takes_amount(name):
                self.by_column.append(k)

    def __call__(self, values: Floats, others: pd.DataFrame | None) -> Floats:
        inputs = self.file.read_amounts(values.take(self.sources, axis=1))
        for k, lookup in self.by_level.items():
            codes = np.fmin(np.rint(values[:, self.sources[k]]), len(lookup) - 1)  # Blank is last.
            inputs[:, k] = lookup.take(codes.astype(np.intp), mode="clip")
        # The model may refuse what is infinite here, and reading the column says why.
        refused = np.flatnonzero(np.isinf(inputs).any(axis=0)).tolist()
        for k in self.by_column + refused:
            column = self.wired.columns[self.file.inputs[k]]
            if others is None or column in self.places:
                inputs[:, k] = self._read(k, values[:, self.sources[k]])
            else:
                inputs[:, k] = self.file.read(self.wired.input(self.file.inputs[k], others[column]))
        return inputs

    def _read(self, k: int, values: Floats) -> Floats:
        cells = decode([self.features[self.sources[k]]], values[:, None]).iloc[:, 0]
        return self.file.read(self.wired.input(self.file.inputs[k], cells))

    def _look(self, k: int, codes: Floats) -> Floats:
        """What input k is for each of these levels, or infinity if the model refuses it."""
        try:
            return self._read(k, codes)
        except InputError:
            if len(codes) == 1:
                return np.array([np.inf])
            return np.concatenate([self._look(k, half) for half in np.array_split(codes, 2)])
