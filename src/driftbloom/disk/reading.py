"""Opening what users bring, so that every error names the file."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from driftbloom.disk.output import FilePath, expanded
from driftbloom.errors import BadInput

MB = 2**20


@contextmanager
def opened(path: FilePath | BinaryIO) -> Iterator[BinaryIO]:
    """The file at a path, whose name then heads any `BadInput`. An open file is passed through."""
    if not isinstance(path, str | os.PathLike):
        yield path
        return
    try:
        with expanded(path).open("rb") as file:
            yield file
    except BadInput as error:
        raise BadInput(f"{path}: {error}") from None
    except OSError as error:
        raise BadInput(f"Cannot read {path}: {error.strerror or error}.") from None


def text_of(data: bytes, kind: str, limit: int) -> str:
    """Text with plain line ends. Only comments can hold anything but ASCII, so other encodings of it do no harm."""
    if len(data) > limit:
        raise BadInput(f"A {kind} may have at most {limit // MB} MB, and this has more.")
    text = data.decode("utf-8-sig", errors="replace")
    if "\0" in text:
        raise BadInput(f"This is not a {kind}: it is binary, or text in UTF-16. If it is text, save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n")


def check_version(kind: str, version: object, newest: int) -> None:
    if type(version) is not int or version < 1:
        raise BadInput(f"This {kind} has no valid format version.")
    if version > newest:
        raise BadInput(
            f"This {kind} has format version {version}, from a newer Driftbloom; "
            f"this one reads up to version {newest}. Upgrade to open it."
        )
