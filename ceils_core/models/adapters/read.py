"""Opening a user's model file, whose format is told by its content. Pickles are never loaded."""

import io
import re
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

from ceils_core.errors import InputError, quote
from ceils_core.models.adapters.imported_model import ImportedModel, first_line
from ceils_core.models.adapters.lightgbm_file import open_lightgbm
from ceils_core.models.adapters.onnx_file import open_onnx
from ceils_core.models.adapters.safety.pickles import refuse_archived_pickle, refuse_pickle
from ceils_core.models.adapters.safety.skops_archive import SCHEMA
from ceils_core.models.adapters.skops_file import open_skops
from ceils_core.models.adapters.xgboost_file import open_xgboost
from ceils_core.table.io.text import read_bytes, source_name
from ceils_core.types import Source

MAX_MODEL_BYTES = 200 * 2**20
LIGHTGBM = re.compile(rb"(\xef\xbb\xbf)?tree\r?\n")
JSON = re.compile(rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"')
# UBJSON, which gives a key's length before the key, and the format that came before it.
XGBOOST_BINARY = re.compile(rb"\{[LlIiU]\x00{0,7}[\x01-\x20][A-Za-z]|binf")


def read_model(source: Source) -> ImportedModel:
    """Open a model file, to give to `fit` as `model`. Nothing in it is run as code.

    The format is told from the content. LightGBM and XGBoost need not be installed.

    Parameters
    ----------
    source : str, path or open file
        LightGBM text, XGBoost JSON, ONNX or skops, of at most 200 MB.

    Returns
    -------
    model
        `fit` matches its inputs to columns by name. If it only numbers its labels, `fit` works
        out from the outcome which is which. With no `target`, give a number as `desired`.

    Raises
    ------
    InputError
        If the file is a pickle or is damaged, or has a booster or objective that can't be read.

    Examples
    --------
    >>> import ceils_core as ceils, io, lightgbm, networkx as nx, pandas as pd
    >>> data = pd.DataFrame({"pay": range(100), "loan": ["no"] * 60 + ["yes"] * 40})
    >>> trained = lightgbm.LGBMClassifier(verbose=-1).fit(data[["pay"]], data["loan"])
    >>> model = ceils.read_model(io.BytesIO(trained.booster_.model_to_string().encode()))
    >>> graph = nx.DiGraph([("pay", "loan")])
    >>> explainer = ceils.fit(data, graph, target="loan", desired="yes", model=model)
    >>> explainer.explain(data.iloc[[10, 90]]).status.tolist()
    ['found', 'already']
    """
    return open_model(read_bytes(source, MAX_MODEL_BYTES), source_name(source))


def open_model(content: bytes, name: str) -> ImportedModel:
    try:
        return _open(content, name)
    except InputError as error:  # Each adapter's refusal is worded to end this sentence.
        raise InputError(f"The model {quote(name)} cannot be used: {error}") from error
    except Exception as error:  # A damaged file can make the libraries raise anything.
        raise InputError(
            f"The model {quote(name)} is damaged, or is not a LightGBM, XGBoost, ONNX or skops "
            f"file that can be read here: {first_line(error)}"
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


def _open(content: bytes, name: str) -> ImportedModel:
    if not content:
        raise InputError("the file is empty.")
    if len(content) > MAX_MODEL_BYTES:
        raise InputError("the file is over the limit of 200 MB.")
    refuse_pickle(content, name)
    if LIGHTGBM.match(content):
        return open_lightgbm(content, name)
    if JSON.match(content):
        return open_xgboost(content, name)
    if XGBOOST_BINARY.match(content):
        raise InputError(
            "it is in XGBoost's binary format. Save it under a name that ends in .json:\n"
            f'xgboost.Booster(model_file={name!r}).save_model("model.json")'
        )
    if content.startswith(b"PK"):
        members = ZipFile(io.BytesIO(content)).namelist()
        if SCHEMA in members:
            return open_skops(content, name)
        refuse_archived_pickle(members, name)
        raise InputError(
            "it is an archive, but not a skops file. Choose the .onnx or .skops file itself."
        )
    return open_onnx(content, name)  # Last, since nothing at its start marks an ONNX file.
