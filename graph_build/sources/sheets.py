"""Excel and OpenDocument workbooks: a table for each visible sheet."""

import io
from collections.abc import Collection
from datetime import datetime, time

from python_calamine import CalamineError, CalamineSheet, SheetVisibleEnum, load_workbook

from graph_build.sources.files import SourceFile
from graph_build.sources.table import Table, find_header, name_columns


def read_sheets(file: SourceFile, expected: Collection[str]) -> list[Table]:
    try:
        book = load_workbook(io.BytesIO(file.read()))
        shown = [sheet.name for sheet in book.sheets_metadata if sheet.visible == SheetVisibleEnum.Visible]
        grids = {name: _grid(book.get_sheet_by_name(name, load_merged_cells=True)) for name in shown}
    except CalamineError:
        raise file.damaged("spreadsheet") from None
    tables = []
    for name, grid in grids.items():
        if grid:
            cells = list(grid.values())
            header = find_header(cells, expected)
            rows = [f"row {number}" for number in list(grid)[header + 1 :]]
            tables.append(
                Table(f'{file.place}, sheet "{name}"', name_columns(cells[header], cells[header + 1 :]), rows)
            )
    return tables


def _grid(sheet: CalamineSheet) -> dict[int, list[str]]:
    grid = [list(map(_as_text, row)) for row in sheet.to_python(skip_empty_area=False)]
    return {number: row for number, row in enumerate(grid, 1) if any(cell.strip() for cell in row)}


def _as_text(value: object) -> str:
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, datetime) and value.time() == time():
        return str(value.date())
    return str(value)
