"""JSON that would take far more memory, or stack, than its size suggests."""

import json
from typing import Any

from ceils_core.errors import InputError
from ceils_core.models.forest import check_limit

MAX_VALUES = 25_000_000
MAX_CONTAINERS = 1_000_000


def load_json(text: str) -> Any:
    check_limit(text.count(","), MAX_VALUES, "values")
    check_limit(sum(map(text.count, "[{:")), MAX_CONTAINERS, "lists and fields")
    try:
        return json.loads(text)
    except RecursionError:
        raise InputError("its JSON is nested too deeply to be a model.") from None
