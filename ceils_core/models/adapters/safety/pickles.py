"""Pickles and Keras files, which can hold code. They are refused, with how to convert them."""

import re
from collections.abc import Collection
from pathlib import PurePath

from ceils_core.errors import InputError

PICKLE = re.compile(rb"\x80[\x02-\x05]")
# Protocols 0 and 1 have no header, but soon name a class, and end with a full stop.
OLD_PICKLE = re.compile(rb"c[\w.]+\n\w+\n|[(\]}][(dlpq]")
# joblib's compressors: zlib, gzip, bz2, xz, lzma, lz4 and its own.
COMPRESSED = re.compile(rb'x[\x01\x5e\x9c\xda]|\x1f\x8b|BZh|\xfd7zXZ|\]\x00\x00|\x04"M\x18|ZF0x')
HDF5 = b"\x89HDF"
KERAS = (
    'it is a Keras file. Export it with model.export("model.onnx", format="onnx"), or pass the '
    "model itself to ceils.fit in Python."
)


def refuse_pickle(content: bytes, name: str) -> None:
    start = content[:200]
    if PICKLE.match(start) or (OLD_PICKLE.match(start) and content.endswith(b".")):
        raise InputError(_pickle_advice("it is a pickle or joblib file", name))
    if COMPRESSED.match(start):
        raise InputError(_pickle_advice("it looks like a compressed pickle or joblib file", name))
    if start.startswith(HDF5):
        raise InputError(KERAS)


def refuse_archived_pickle(members: Collection[str], name: str) -> None:
    if any(member.endswith("/data.pkl") for member in members):
        what = "it is a PyTorch file (export those with torch.onnx.export), which is a pickle"
        raise InputError(_pickle_advice(what, name))
    if any(member.endswith((".pkl", ".pickle", ".joblib")) for member in members):
        raise InputError(_pickle_advice("it is an archive that holds a pickle", "model.pkl"))
    if "model.weights.h5" in members:
        raise InputError(KERAS)


def _pickle_advice(what: str, name: str) -> str:
    return (
        f"{what}, and opening a pickle can run any code. If it is a scikit-learn model that you "
        "trust, convert it where it was made:\n"
        "import joblib, skops.io\n"
        f"skops.io.dump(joblib.load({name!r}), {PurePath(name).stem + '.skops'!r})"
    )
