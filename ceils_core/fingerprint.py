"""Content hashes, so that a cached fit or result is reused only for the very same inputs."""

import hashlib

import numpy as np
import pandas as pd


def fingerprint(*parts: object) -> str:
    """Hash arrays and tables by their contents, and anything else by its `repr`."""
    digest = hashlib.sha256()
    for part in parts:
        if isinstance(part, pd.DataFrame):
            digest.update(repr(list(part.dtypes.items())).encode())
            part = pd.util.hash_pandas_object(part).to_numpy()
        if isinstance(part, bytes):
            part = np.frombuffer(part, dtype=np.uint8)
        if isinstance(part, np.ndarray):
            digest.update(np.ascontiguousarray(part).data)
            part = (part.shape, part.dtype.str)
        digest.update(repr(part).encode() + b"\0")
    return digest.hexdigest()
