"""Loading a skops archive.

skops refuses types that are not trusted, and arrays that need pickle. It sets no limit on what an
archive unpacks to, and doesn't look at what a trusted type holds.
"""

import io
import json
from typing import Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile

from ceils_core.errors import InputError, listing
from ceils_core.models.adapters.safety.sklearn_objects import check_estimator

SCHEMA = "schema.json"
MAX_UNPACKED_BYTES = 10**9
# Parsed JSON takes several times its size in memory.
MAX_SCHEMA_BYTES = 200 * 10**6
# Beyond skops' own list, which has scikit-learn's estimators and NumPy's elementwise functions.
TRUSTED = (
    "numpy.dtype",
    "numpy.number",
    "builtins.object",
    "sklearn.calibration._CalibratedClassifier",
    "sklearn.calibration._SigmoidCalibration",
    "sklearn.calibration._TemperatureScaling",
    "sklearn.compose._column_transformer._RemainderColsList",
    "sklearn.compose._column_transformer.make_column_selector",
    "sklearn.utils._bunch.Bunch",
    # Histogram boosting wraps its input check in these. A partial can only hold a trusted function.
    "functools.partial",
    "sklearn.utils.validation.check_array",
    # Only safe with `check_estimator`.
    "sklearn.ensemble._hist_gradient_boosting.predictor.TreePredictor",
    "sklearn.tree._tree.Tree",
)
# Predictions don't need these attributes, and they hold code. They are dropped, not trusted.
TRAINING_ONLY = (
    "_checked_cv_orig",
    "_curve_scorer",
    "_optimizer",
    "cv",
    "cv_results_",
    "param_distributions",
    "param_grid",
    "refit",
    "score_func",
    "scorer_",
    "scoring",
)


def load_estimator(content: bytes) -> tuple[Any, set[str]]:
    """The saved object, and the other versions of scikit-learn that its parts were saved with."""
    import sklearn
    import skops.io
    from skops.io.exceptions import UntrustedTypesFoundException

    members = _members(ZipFile(io.BytesIO(content)))
    schema = json.loads(members[SCHEMA])
    versions = _strip_schema(schema, sklearn.__version__) - {sklearn.__version__}
    stripped = _zipped(members | {SCHEMA: json.dumps(schema).encode()})
    del members, schema
    try:
        estimator = skops.io.loads(stripped, trusted=list(TRUSTED))
    except UntrustedTypesFoundException:
        untrusted = [x for x in skops.io.get_untrusted_types(data=stripped) if x not in TRUSTED]
        raise InputError(
            f"it holds types that are not trusted: {listing(untrusted)}. Export it to ONNX, or "
            "pass the model itself to ceils.fit in Python."
        ) from None
    except Exception as error:
        if not versions:
            raise
        raise InputError(
            f"it was saved with scikit-learn {min(versions)}, and {sklearn.__version__} cannot "
            "load it. Export it to ONNX, or train it again with this version."
        ) from error
    check_estimator(estimator)
    return estimator, versions


def _members(archive: ZipFile) -> dict[str, bytes]:
    size = sum(entry.file_size for entry in archive.infolist())
    _check_size(size)
    if archive.getinfo(SCHEMA).file_size > MAX_SCHEMA_BYTES:
        raise InputError("its list of parts is over the limit of 200 MB. Export it to ONNX.")
    members = _unpacked(archive)
    for name, content in members.items():
        # A sparse matrix is an archive of its own.
        if content.startswith(b"PK"):
            inner = ZipFile(io.BytesIO(content))
            size += sum(entry.file_size for entry in inner.infolist())
            _check_size(size)
            members[name] = _zipped(_unpacked(inner))
    return members


def _check_size(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(f"it unpacks to {size / 1e9:,.1f} GB, and the limit is 1 GB.")


def _unpacked(archive: ZipFile) -> dict[str, bytes]:
    """Never more than the sizes that the archive states, which zipfile ensures only for deflate."""
    members = {}
    for entry in archive.infolist():
        if entry.compress_type not in (ZIP_STORED, ZIP_DEFLATED):
            raise InputError("its compression is not supported. Save it without compression.")
        with archive.open(entry) as member:
            members[entry.filename] = member.read(entry.file_size)
    return members


def _zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def _strip_schema(schema: Any, version: str) -> set[str]:
    """Drop what only training needs. Take out the saved versions, which would cause warnings."""
    versions, waiting = set(), [schema]
    while waiting:
        part = waiting.pop()
        if isinstance(part, dict) and "_sklearn_version" in part:
            versions.add(str(json.loads(part["_sklearn_version"]["content"]))[:20])
            part["_sklearn_version"] = _constant(version)
            for name in TRAINING_ONLY:
                if name in part and part[name]["__loader__"] != "JsonNode":
                    # A search only predicts if its `refit` is true.
                    part[name] = _constant(True if name == "refit" else None)
        children = part.values() if isinstance(part, dict) else part
        waiting.extend(child for child in children if isinstance(child, dict | list))
    return versions


def _constant(value: Any) -> dict[str, Any]:
    kind = {"__class__": "str", "__module__": "builtins", "__loader__": "JsonNode"}
    return kind | {"content": json.dumps(value), "is_json": True}
