"""The cells of a spreadsheet's sheet, as text."""

import re
import zipfile
import zlib
from datetime import date, datetime, time, timedelta
from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook

from satgrn.errors import InputError
from satgrn.io.files import check_size
from satgrn.io.limits import MAX_CELLS, check_cells
from satgrn.text import option

DECLARED_CORNER = re.compile(rb'<dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"')
FILLED_CELL = re.compile(rb'<c [^<>]*?\br="([A-Z]{1,3})(\d{1,9})"[^<>]*(?<!/)>(?!\s*</c>)')
DAY_ZERO = datetime(1899, 12, 31)


def sheet_cells(content: bytes, name: str, sheet: str | None) -> list[list[str]]:
    """The named sheet, or else the only one that holds a table."""
    try:
        if content.startswith(b"PK"):
            _check_unpacked(zipfile.ZipFile(BytesIO(content)), name)
        book = CalamineWorkbook.from_filelike(BytesIO(content))
        if sheet is not None and sheet not in book.sheet_names:
            raise InputError(f"{name} has no sheet {sheet!r}. Its sheets are {', '.join(book.sheet_names)}.")
        sheets = [
            book.get_sheet_by_name(each, load_merged_cells=False)
            for each in book.sheet_names
            if sheet in (None, each)
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, EOFError, RuntimeError):
        raise InputError(
            f"{name} is damaged, locked or not a workbook. Save it again as .xlsx or CSV."
        ) from None
    tables = [each for each in sheets if min(each.height, each.width) > 1] or [
        each for each in sheets if each.height
    ]
    if len(tables) > 1:
        raise InputError(
            f"{name} has tables on the sheets {', '.join(each.name for each in tables)}. Choose the one "
            f"with the series by {option('sheet', flag='--sheet NAME')}; save any other table as a file of "
            "its own."
        )
    rows = ([_text(cell) for cell in row] for each in tables for row in each.to_python(skip_empty_area=False))
    return [row if any(row) else [] for row in rows]


def _check_unpacked(archive: zipfile.ZipFile, name: str) -> None:
    check_size(sum(member.file_size for member in archive.infolist()), name)
    if archive.testzip():
        raise zipfile.BadZipFile
    for member in archive.infolist():
        # One stray cell far from the table makes the reader allocate the whole rectangle.
        with archive.open(member) as part:
            corners = DECLARED_CORNER.findall(part.read(4096))
        if _rectangle(corners) > MAX_CELLS:
            # The declared size includes cells that only have a style, which the reader passes over.
            check_cells(_rectangle(FILLED_CELL.findall(archive.read(member))), name)


def _rectangle(places: list[tuple[bytes, bytes]]) -> int:
    """The cells of the rectangle from A1 that holds these places."""
    letters = max((column for column, _ in places), key=lambda column: (len(column), column), default=b"")
    columns = sum((letter - 64) * 26**at for at, letter in enumerate(reversed(letters)))
    return int(columns * max((int(row) for _, row in places), default=0))


def _text(cell: object) -> str:
    if isinstance(cell, date) and cell.year <= 1900:
        # A time of 24 hours or more in the format h:mm comes as a date just after the workbook's first.
        cell = (cell if isinstance(cell, datetime) else datetime.combine(cell, time())) - DAY_ZERO
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(abs(round(cell.total_seconds())), 60)
        return f"{'-' * (cell.days < 0)}{minutes // 60:02}:{minutes % 60:02}:{seconds:02}"
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
