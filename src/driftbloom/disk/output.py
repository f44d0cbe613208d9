"""Writing files: a check to make before long work, and a write that happens whole or not at all."""

import errno
import os
import secrets
import shutil
import stat
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path
from typing import BinaryIO

from driftbloom.errors import BadInput

FilePath = str | os.PathLike[str]


class CannotWrite(BadInput, OSError):
    """The path is wrong, or the disk is full."""


def expanded(path: FilePath) -> Path:
    """With `~` as the home folder: Python, Windows, quotes and `--out=~/x` all leave that to the program."""
    return Path(os.path.expanduser(path))  # noqa: PTH111 (pathlib raises for a name such as ~draft.dbw)


def check_writable(path: FilePath) -> None:
    """Raise now what `atomic` would raise after the work. It leaves nothing behind."""
    with reporting(path):
        if target := _replaceable(path):
            draft = _draft_beside(target)
            try:
                draft.write_bytes(b"\0")  # one byte, to notice a disk that is already full
            finally:
                draft.unlink(missing_ok=True)


@contextmanager
def atomic(path: FilePath | BinaryIO, draft: Path | None = None) -> Iterator[BinaryIO]:
    """A file that takes the place of `path` only if the block succeeds. An open file is passed through.

    Until then it is at `draft`, or else hidden beside `path`. It stays there if only the last rename fails.
    """
    if not isinstance(path, str | os.PathLike):
        yield path
        return
    with reporting(path):
        target = _replaceable(path)
        if target is None:
            with expanded(path).open("wb") as device:
                yield device
            return
        draft = draft or _draft_beside(target)
        try:
            with draft.open("x+b") as file:
                if target.exists():
                    shutil.copymode(target, draft)
                yield file
                file.flush()
                os.fsync(file.fileno())
        except BaseException:
            draft.unlink(missing_ok=True)
            raise
        try:
            draft.replace(target)
        except OSError as error:  # as when another program on Windows holds the target open
            raise CannotWrite(
                f"Cannot write {path}: {error.strerror or error}. The finished file is kept as {draft}"
            ) from None


def keep_beside(path: FilePath) -> Path:
    """Copy a file that is about to lose something to NAME.old.EXT, or NAME.old2.EXT and so on, and say where."""
    original = expanded(path)
    copies = (original.with_stem(f"{original.stem}.old{number if number > 1 else ''}") for number in count(1))
    copy = next(it for it in copies if not os.path.lexists(it))
    with atomic(copy) as file, original.open("rb") as source:
        shutil.copymode(original, file.name)
        shutil.copyfileobj(source, file)
    return copy


@contextmanager
def reporting(path: FilePath) -> Iterator[None]:
    """Turn a failure of the system into a message that names the file."""
    try:
        yield
    except CannotWrite:
        raise
    except OSError as error:
        raise CannotWrite(f"Cannot write {path}: {error.strerror or error}.") from None


def same_file(first: FilePath, second: FilePath) -> bool:
    """Whether two paths, which need not exist, lead to one file."""
    one, other = _real(first), _real(second)
    try:
        return one.samefile(other)
    except OSError:
        return one == other


def _real(path: FilePath) -> Path:
    return Path(os.path.realpath(expanded(path)))


def _replaceable(path: FilePath) -> Path | None:
    """The file to replace, behind any symbolic links; None for a device or a pipe, which is written in place."""
    target = _real(path)
    if target.is_dir() or os.fspath(path).endswith(("/", os.sep)):
        raise OSError(errno.EISDIR, "it is a folder; give a file's name")
    with suppress(FileNotFoundError, NotADirectoryError):  # any other error, such as too long a name, is the answer
        if not stat.S_ISREG(expanded(path).stat().st_mode):
            return None
    if not target.parent.is_dir():
        raise OSError(errno.ENOENT, f"there is no folder {Path(path).parent}")
    if target.exists() and not os.access(target, os.W_OK):
        raise OSError(errno.EACCES, "it is read-only")
    return target


def _draft_beside(target: Path) -> Path:
    return target.with_name(f".{target.name[:40]}.{secrets.token_hex(4)}.part")
