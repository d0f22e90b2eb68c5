import pytest

from satgrn import text
from satgrn.io import read_series


@pytest.fixture(autouse=True)
def flags(monkeypatch):
    """Messages name the command's flags, unless a test undoes this."""
    monkeypatch.setattr(text, "_on_command_line", True)


@pytest.fixture
def file(tmp_path):
    """Writes text or bytes to a file, and gives its path."""

    def write(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return write


@pytest.fixture
def read(file):
    return lambda content, name="data.csv", **options: read_series(file(content, name), **options)
