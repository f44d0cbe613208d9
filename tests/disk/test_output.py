import errno
import os
from pathlib import Path

import pytest

from driftbloom import BadInput
from driftbloom.disk.output import atomic, check_writable, same_file


@pytest.mark.parametrize(
    ("failure", "raised"),
    [(OSError(errno.ENOSPC, "No space left"), BadInput), (KeyboardInterrupt(), KeyboardInterrupt)],
)
def test_a_failed_write_leaves_the_old_file_and_nothing_else(failure, raised, tmp_path):
    def write():
        with atomic(path) as file:
            file.write(b"half")
            raise failure

    path = tmp_path / "run.dbw"
    path.write_bytes(b"old")
    with pytest.raises(raised) as caught:
        write()
    assert str(caught.value) in ("", f"Cannot write {path}: No space left.")
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == b"old"


@pytest.mark.skipif(os.name != "posix", reason="needs symbolic links and modes")
def test_a_write_goes_through_a_link_and_keeps_the_mode(tmp_path):
    real, link = tmp_path / "real", tmp_path / "link"
    real.touch(0o600)
    link.symlink_to(real)
    with atomic(link) as file:
        file.write(b"new")
    assert (link.is_symlink(), real.read_bytes(), real.stat().st_mode & 0o777) == (True, b"new", 0o600)
    assert same_file(real, link)


def test_a_finished_draft_outlives_a_failed_rename(tmp_path, monkeypatch):
    def refuse(*paths):
        raise PermissionError(errno.EACCES, "In use")

    path = tmp_path / "run.dbw"
    path.write_bytes(b"old")
    monkeypatch.setattr(os, "replace", refuse)
    with pytest.raises(BadInput, match="In use") as caught, atomic(path) as file:
        file.write(b"new")
    assert (path.read_bytes(), Path(str(caught.value).partition("kept as ")[2]).read_bytes()) == (b"old", b"new")


def test_the_early_check_leaves_nothing(tmp_path):
    check_writable(tmp_path / ("n" * 200))
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(("name", "words"), [("", "it is a folder"), ("no/a.dbw", "no folder"), ("n" * 300, "")])
def test_the_early_check_names_the_cause(name, words, tmp_path):
    with pytest.raises(BadInput, match=f"Cannot write .*{words}"):
        check_writable(tmp_path / name)


def test_a_read_only_file_is_not_replaced(tmp_path, monkeypatch):
    (tmp_path / "kept").touch()
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # modes do not bind an administrator
    with pytest.raises(BadInput, match="read-only"):
        check_writable(tmp_path / "kept")
