import pytest

from fourfold.io import Layout
from fourfold.io.opening import read_sheet
from tests.io.forms import cells


@pytest.fixture
def sheet_of(tmp_path):
    """The Sheet of a file with this content."""

    def sheet_of(content, expected=(), **layout):
        (path := tmp_path / "table").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_sheet(path, Layout(**layout), expected=expected)

    return sheet_of


@pytest.fixture
def read(sheet_of):
    """The column names and the rows of a file with this content."""

    def read(content, **options):
        sheet = sheet_of(content, **options)
        return list(sheet.names), cells(sheet.table(sheet.names))

    return read
