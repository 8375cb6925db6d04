"""Opening a user's model file, whose format is told by its content. Pickles are never loaded."""

import io
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.matching import match_inputs
from ceils_core.models.adapters.model_file import ModelFile, Output, cause
from ceils_core.models.adapters.onnx_file import open_onnx
from ceils_core.models.adapters.other_formats import advice_on_archive, refuse_other_format
from ceils_core.models.adapters.skops_archive import SCHEMA
from ceils_core.models.adapters.skops_file import open_skops

__all__ = ["ModelFile", "Output", "dump_estimator", "match_inputs", "open_model"]

MAX_MODEL_BYTES = 200 * 2**20


def open_model(content: bytes, name: str) -> ModelFile:
    try:
        return _open(content, name)
    except InputError as error:  # Each reader's refusal is worded to end this sentence.
        raise InputError(f"The model {quote(name)} cannot be used: {error}") from error
    except Exception as error:  # A damaged file can make the libraries raise anything.
        raise InputError(
            f"The model {quote(name)} is damaged, or is not an ONNX or skops file that can be "
            f"read here: {cause(error)}"
        ) from error


def dump_estimator(model: Any) -> bytes | None:
    """A fitted scikit-learn model as a skops file, or None if that could not be opened again."""
    import skops.io

    try:
        content: bytes = skops.io.dumps(model, compression=ZIP_DEFLATED, compresslevel=1)
        open_model(content, "model.skops")
    except Exception:
        return None
    return content


def _open(content: bytes, name: str) -> ModelFile:
    if not content:
        raise InputError("the file is empty.")
    if len(content) > MAX_MODEL_BYTES:
        raise InputError("the file is over the limit of 200 MB.")
    refuse_other_format(content, name)
    if not content.startswith(b"PK"):
        return open_onnx(content, name)
    with ZipFile(io.BytesIO(content)) as archive:
        if SCHEMA not in archive.namelist():
            raise InputError(advice_on_archive(archive.namelist(), name))
        return open_skops(archive, content, name)
