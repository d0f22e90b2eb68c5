"""Reading within the size limit, and writing that loses nothing."""

import gzip
import os
import shutil
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from io import BufferedReader
from pathlib import Path

from satgrn.errors import InputError, LimitError
from satgrn.io.limits import MAX_FILE_BYTES

PathLike = str | os.PathLike[str]


def extension(path: PathLike) -> str:
    """The extension that names the format: lower case, and without `.gz`."""
    return Path(os.fspath(path).lower().removesuffix(".gz")).suffix


def check_size(size: int, path: PathLike, limit: int = MAX_FILE_BYTES) -> None:
    if size > limit:
        raise LimitError(
            f"{path} holds more than {limit >> 20} MB, unpacked. Keep only the part that you need."
        )


@contextmanager
def opened(path: PathLike) -> Iterator[BufferedReader]:
    try:
        with open(path, "rb") as file:
            yield file
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}. Check the path.") from None


def read_bytes(path: PathLike, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, unpacked if it is gzipped."""
    with opened(path) as file:
        try:
            packed = file.peek(2).startswith(b"\x1f\x8b")
            content = (gzip.GzipFile(fileobj=file) if packed else file).read(limit + 1)
        except (gzip.BadGzipFile, EOFError, zlib.error):
            raise InputError(f"{path} is a damaged or incomplete gzip file. Fetch it again.") from None
    check_size(len(content), path, limit)
    return content


def decoded(content: bytes, path: PathLike) -> str:
    """Text whose lines end in a line feed."""
    try:
        text = content.decode() if content.isascii() else _guessed(content)
    except UnicodeDecodeError:
        text = "\0"
    if "\0" in text:
        raise InputError(f"{path} is not a text file. Save it as CSV in UTF-8.")
    text = text.replace("\ufeff", "")
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def _guessed(content: bytes) -> str:
    from ftfy import guess_bytes

    return guess_bytes(content)[0]


def check_destination(path: PathLike, inputs: Iterable[PathLike] = ()) -> None:
    """Raise now if `path` is one of the inputs, or could not be written later."""
    target = os.path.realpath(path)
    folder = os.path.dirname(target)
    if os.path.isfile(target) and any(
        os.path.exists(each) and os.path.samefile(each, target) for each in inputs
    ):
        fault = "it is an input of this run. Choose another name"
    elif os.path.isdir(target):
        fault = "it is a folder. Name a file in it"
    elif os.path.exists(path) and not os.access(path, os.W_OK):
        fault = "it is read-only. Choose another name"
    elif _is_stream(path):
        return
    elif not os.path.isdir(folder):
        fault = f"there is no folder {folder}. Make it first"
    else:
        try:
            with suppress(FileNotFoundError):
                os.stat(target)
            draft = _draft(target)
            draft.touch(exist_ok=False)
            draft.unlink()
            return
        except OSError as error:
            fault = f"{error.strerror}. Choose another place"
    raise InputError(f"Cannot write {path}: {fault}.")


def write_atomically(path: PathLike, content: str | bytes, inputs: Iterable[PathLike] = ()) -> None:
    """Leave either the whole new content at `path` or the old one. A `.gz` name is packed."""
    check_destination(path, inputs)
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    if os.fspath(path).lower().endswith(".gz"):
        data = gzip.compress(data, mtime=0)
    try:
        if _is_stream(path):
            Path(path).write_bytes(data)
        else:
            _replace(os.path.realpath(path), data)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror}.") from None


def _replace(target: str, data: bytes) -> None:
    draft = _draft(target)
    try:
        with draft.open("xb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        if os.path.exists(target):
            shutil.copymode(target, draft)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def _is_stream(path: PathLike) -> bool:
    return os.path.exists(path) and not os.path.isfile(path)


def _draft(target: str) -> Path:
    return Path(target).with_name(f".satgrn-{os.urandom(6).hex()}.tmp")
