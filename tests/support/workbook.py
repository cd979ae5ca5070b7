"""Workbooks as a spreadsheet would hold them."""

import openpyxl


def save_workbook(path, **worksheets):
    """Each worksheet is a list of rows. A cell may be a (value, number format) pair."""
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for title, rows in worksheets.items():
        worksheet = workbook.create_sheet(title)
        for line, row in enumerate(rows, 1):
            for column, value in (
                row.items() if isinstance(row, dict) else zip("ABCDEFGHIJKL", row, strict=False)
            ):
                cell = worksheet[f"{column}{line}"]
                if isinstance(value, tuple):
                    cell.value, cell.number_format = value
                else:
                    cell.value = value
    workbook.save(path)
    return path
