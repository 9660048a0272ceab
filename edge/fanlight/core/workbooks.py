"""Writes tables as xlsx, in flat memory."""

import tempfile
from collections.abc import Iterable, Sequence
from datetime import date, datetime
from typing import IO

MAX_ROWS = 1_048_576  # of one sheet, with its header


def write_workbook(file: IO[bytes], header: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Write a table as xlsx.

    Text stays text, never a formula, link or number. Rows that do not fit on a sheet go on to the next.
    """
    import xlsxwriter

    with tempfile.TemporaryDirectory(prefix="fanlight-") as scratch:  # the rows wait there, readable only by this user
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = xlsxwriter.Workbook(file, options | {"strings_to_formulas": False, "strings_to_urls": False})
        bold = book.add_format({"bold": True})
        formats: dict[type, object] = {date: book.add_format({"num_format": "yyyy-mm-dd"})}
        formats[datetime] = book.add_format({"num_format": "yyyy-mm-dd hh:mm"})

        def new_sheet() -> "xlsxwriter.worksheet.Worksheet":
            sheet = book.add_worksheet()
            sheet.set_column(0, len(header) - 1, 18)
            sheet.freeze_panes(1, 0)
            sheet.write_row(0, 0, header, bold)
            return sheet

        sheet, number = new_sheet(), 0
        for row in rows:
            if (number := number + 1) == MAX_ROWS:
                sheet, number = new_sheet(), 1
            for column, cell in enumerate(row):
                if isinstance(cell, str):
                    sheet.write_string(number, column, cell)
                elif cell is not None:
                    sheet.write(number, column, cell, formats.get(type(cell)))
        book.close()
