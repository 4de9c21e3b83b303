"""Excel and OpenDocument workbooks: a table for each visible sheet."""

import re
from collections.abc import Collection

from python_calamine import CalamineError, CalamineSheet, SheetTypeEnum, SheetVisibleEnum, load_workbook

from graph_build.sources import limits
from graph_build.sources.files import SourceFile
from graph_build.sources.table import Table, cell_text, find_header, name_columns
from graph_build.sources.text import normalise

_UNNAMED = re.compile(r"(?i)(?:sheet|시트) ?\d*")


def read_sheets(file: SourceFile, expected: Collection[str]) -> list[Table]:
    has_merges = file.suffix != ".ods"  # the library cannot read them there
    try:
        book = load_workbook(file.read_zip())
        grids = {
            sheet.name: _grid(book.get_sheet_by_name(sheet.name, load_merged_cells=has_merges), has_merges, file.place)
            for sheet in book.sheets_metadata
            if sheet.visible == SheetVisibleEnum.Visible and sheet.typ == SheetTypeEnum.WorkSheet
        }
    except CalamineError as error:
        if "Cell limit" in str(error):
            raise limits.too_many_cells(file.place) from None
        raise file.damaged("spreadsheet") from None
    tables = []
    for name, grid in grids.items():
        if grid:
            numbers = list(grid)
            start = numbers[find_header(list(grid.values()), expected)]
            body = {f"row {number}": row for number, row in grid.items() if number > start and row != grid[start]}
            columns = name_columns(grid[start], list(body.values()))
            label = "" if _UNNAMED.fullmatch(name) else normalise(name).strip()
            tables.append(Table(f'{file.place}, sheet "{name}"', columns, list(body), sheet=label))
    return tables


def _grid(sheet: CalamineSheet, has_merges: bool, place: str) -> dict[int, list[str]]:
    """The filled rows by their numbers. A cell merged downwards holds for each of its rows."""
    last_row, last_column = sheet.end or (0, 0)
    limits.check_cells((last_row + 1) * (last_column + 1), place)
    rows = (list(map(cell_text, row)) for row in sheet.to_python(skip_empty_area=False))
    grid = {number: row for number, row in enumerate(rows, 1) if any(cell.strip() for cell in row)}
    for (top, left), (bottom, _) in sheet.merged_cell_ranges if has_merges else []:
        if top + 1 in grid and left <= last_column:
            for number in range(top + 2, min(bottom, last_row) + 2):
                if number in grid:
                    grid[number][left] = grid[top + 1][left]
    return grid
