"""Which column each of a model's inputs means."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

from ceils_core.models.adapters.model_file import ModelFile


def match_inputs(file: ModelFile, columns: Sequence[str]) -> dict[str, str]:
    """The column for each input whose name leaves no doubt. Closer spellings are paired first."""
    matched: dict[str, str] = {}
    for spelling in (str, _as_exported, _letters_and_digits):
        inputs = _grouped((name for name in file.inputs if name not in matched), spelling)
        taken = set(matched.values())
        free = _grouped((name for name in columns if name not in taken), spelling)
        for key, names in inputs.items():
            if key and len(names) == 1 and len(free[key]) == 1:
                matched[names[0]] = free[key][0]
    return {name: matched[name] for name in file.inputs if name in matched}


def _grouped(names: Iterable[str], spelling: Callable[[str], str]) -> dict[str, list[str]]:
    groups = defaultdict(list)
    for name in names:
        groups[spelling(str(name))].append(name)
    return groups


def _as_exported(name: str) -> str:
    """skl2onnx's spelling: "Credit amount" is "Credit_amount", and "2nd job" is "_2nd_job"."""
    return re.sub(r"[^\w+]|^(?=[0-9])", "_", name)


def _letters_and_digits(name: str) -> str:
    # TensorFlow's exporter ends a name with ":0".
    return re.sub(r":0$|[\W_]", "", unicodedata.normalize("NFKC", name).casefold())
