import numpy as np


def noise(count, rows=4000):
    return np.random.default_rng(0).normal(size=(count, rows))
