"""Names for the shapes that pass between folders."""

from collections.abc import Callable
from os import PathLike
from typing import IO, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.float64]
Indices: TypeAlias = NDArray[np.intp]
Mask: TypeAlias = NDArray[np.bool_]
Label: TypeAlias = Any
Source: TypeAlias = str | PathLike[str] | IO[Any]
# Called with the share of the work that is done and what is being done.
Progress: TypeAlias = Callable[[float, str], object]

FIRST: Indices = np.zeros(1, dtype=np.intp)  # The rows of a problem that has only one.
