"""What the data leaves open about the equations and a person's own noise, drawn once for a fit."""

from dataclasses import dataclass

import numpy as np

from ceils_core.models.network import Network
from ceils_core.models.resampling import Refits, refit
from ceils_core.recourse.propagation import CausalModel
from ceils_core.types import Floats

WORLDS = 200


@dataclass(frozen=True, eq=False)
class Draws:
    """By feature, one draw for each world. Every row gets the same ones.

    `positions` say where in its step a value lies, from -0.5 to 0.5. `handicaps` say, for each
    level of an unordered category, how far behind the row's own it finished in the Gumbel race.
    """

    refits: dict[int, Refits]
    positions: dict[int, Floats]
    handicaps: dict[int, Floats]


def draw_worlds(causal: CausalModel, data: Floats, seed: int) -> Draws:
    random, draws = np.random.default_rng(seed), Draws({}, {}, {})
    counts = random.multinomial(len(data), np.full(len(data), 1 / len(data)), WORLDS).astype(float)

    def evenly() -> Floats:
        """Uniform draws with one in each of equal slices, which makes a share far steadier."""
        return (random.permutation(WORLDS) + 0.5) / WORLDS

    for j, parents in sorted(causal.parents.items()):
        feature = causal.features[j]
        mechanism = causal.mechanisms[feature.name]
        if isinstance(mechanism.function, Network):
            draws.refits[j] = refit(mechanism, data[:, parents], data[:, j], counts)
        if feature.kind == "unordered":
            rivals = np.column_stack([np.log(evenly()) for _ in feature.levels])
            draws.handicaps[j] = rivals / np.log(evenly())[:, None]
        else:
            draws.positions[j] = evenly() - 0.5
    return draws
