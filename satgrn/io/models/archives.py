"""Reading the files of a zip archive, within a limit on their size."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from io import BytesIO
from pathlib import PurePosixPath

from satgrn.errors import InputError
from satgrn.io.files import check_size

DAMAGED = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)


def unpacked(
    content: bytes, name: str, wanted: Callable[[PurePosixPath], bool], limit: int
) -> Iterator[tuple[str, bytes]]:
    """Yield the path and the content of each wanted file. None gives more than the size that it declares."""
    try:
        with zipfile.ZipFile(BytesIO(content)) as archive:
            entries = [each for each in archive.infolist() if wanted(PurePosixPath(each.filename))]
            check_size(sum(each.file_size for each in entries), name, limit)
            for entry in entries:
                if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                    raise InputError(f"{name} is packed in an unusual way. Pack it again as a plain zip.")
                with archive.open(entry) as file:
                    yield entry.filename, file.read(entry.file_size + 1)
    except InputError:
        raise
    except DAMAGED:
        raise InputError(f"{name} is a damaged or locked zip file. Pack it again.") from None
