import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from python_calamine import CalamineWorkbook

import ceils_core as ceils
from ceils_core.table.io.write import to_excel


def test_text_stays_text_in_excel():
    texts = ["=1+1", "{=A1}", "http://example.com", "007", "1e5", "<r>&</r>", "_x0041_", "-"]
    table = pd.DataFrame({"=x": texts, "n": [np.nan, np.inf, -0.0, *[0.1 + 0.2] * 5]})
    content = to_excel(table.assign(long=2**62))
    header, *rows = (
        CalamineWorkbook.from_filelike(io.BytesIO(content)).get_sheet_by_index(0).to_python()
    )
    assert header == ["index", "=x", "n", "long"]
    assert [row[1] for row in rows] == texts
    assert [row[2] for row in rows[:4]] == ["", "inf", 0, 0.1 + 0.2]
    assert rows[0][3] == str(2**62)
    sheet = zipfile.ZipFile(io.BytesIO(content)).read("xl/worksheets/sheet1.xml")
    assert b"</f>" not in sheet
    assert b"hyperlink" not in sheet


@pytest.mark.parametrize("cells", [np.zeros(2**20), ["x" * 40_000], ["😀" * 20_000]])
def test_what_a_sheet_cannot_hold_is_refused(cells):
    with pytest.raises(ceils.InputError, match="as CSV"):
        to_excel(pd.DataFrame({"x": cells}))
