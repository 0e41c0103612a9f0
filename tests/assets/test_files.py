"""Replacing a file: what a failure says and leaves behind, and who may read the result."""

import errno
import os
import stat
import sys
from pathlib import Path

import pytest

from acecs.assets.files import replace_file


@pytest.mark.parametrize("call", ["touch", "replace"])
def test_a_refusal_comes_at_once_and_names_the_users_file(call, tmp_path, monkeypatch):
    def refuse(draft, *_, **__):
        raise PermissionError(errno.EACCES, "Access is denied", str(draft))

    path = tmp_path / "fire.png"
    path.write_text("old")
    path.chmod(0o444)
    monkeypatch.setattr(Path, call, refuse)
    with pytest.raises(PermissionError, match=r"Access is denied: .*fire\.png") as caught, replace_file(path) as draft:
        draft.write_text("new")
    assert ".acecs" not in str(caught.value)
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")


def test_a_failure_with_another_file_keeps_that_files_name(tmp_path):
    with pytest.raises(FileNotFoundError, match=r"input\.dat"), replace_file(tmp_path / "output.dat"):
        (tmp_path / "input.dat").read_bytes()


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows refuses to replace a file that is open")
def test_a_file_that_is_open_elsewhere_is_named(tmp_path):
    path = tmp_path / "fire.png"
    with path.open("w"), pytest.raises(PermissionError, match=r"fire\.png") as caught, replace_file(path) as draft:
        draft.write_text("new")
    assert ".acecs" not in str(caught.value)
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_file_is_made_in_its_folder_as_any_other_would_be(tmp_path):
    plain, path = tmp_path / "plain", tmp_path / ("long" * 30 + ".png")
    plain.touch()
    with replace_file(path) as draft:
        assert (draft.parent, draft.suffix) == (tmp_path, ".png")  # On Windows it takes its permissions from there.
    assert path.stat().st_mode == plain.stat().st_mode


@pytest.mark.skipif(os.name != "posix", reason="there are no mode bits")
def test_the_draft_of_a_private_file_is_private(tmp_path):
    path = tmp_path / "secret.toml"
    path.touch(0o600)
    with replace_file(path) as draft:
        draft.write_text("new")
        assert stat.S_IMODE(draft.stat().st_mode) == 0o600
