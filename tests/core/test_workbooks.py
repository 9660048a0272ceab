import io
from datetime import datetime

import openpyxl

from fanlight.core import workbooks


def test_text_stays_text_and_rows_go_on_to_another_sheet(monkeypatch):
    monkeypatch.setattr(workbooks, "MAX_ROWS", 3)
    rows = [("=1+1", 1), ("007", datetime(2027, 1, 4, 9)), ("{=SUM(A1)}", None)]
    workbooks.write_workbook(file := io.BytesIO(), ["a", "b"], iter(rows))
    sheets = openpyxl.load_workbook(file).worksheets
    assert [list(sheet.values) for sheet in sheets] == [[("a", "b"), *rows[:2]], [("a", "b"), rows[2]]]
    assert {cell.data_type for sheet in sheets for cell in sheet["A"]} == {"s"}
