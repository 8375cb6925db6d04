import pytest

import ceils_core as ceils
from ceils_core.models.adapters.read import open_model
from ceils_core.models.adapters.safety import skops_archive
from tests.core.models.adapters.examples import check_refused, with_lambda, zipped
from tests.model_files import (
    as_skops,
)


class Custom:
    pass


def test_untrusted_types_are_refused_by_name():
    check_refused(as_skops(with_lambda()), "not trusted: .*<lambda>")
    check_refused(as_skops(Custom()), r"not trusted: '[\w.]+Custom'\. ")


def test_an_archive_may_not_unpack_past_the_limit(monkeypatch):
    monkeypatch.setattr(skops_archive, "MAX_UNPACKED_BYTES", 10_000)
    for member in (bytes(20_000), zipped({"data.npy": bytes(20_000)})):
        with pytest.raises(ceils.InputError, match="limit is 1 GB"):
            open_model(zipped({"schema.json": "{}", "1.npz": member}), "model")
