import os
import stat

import pytest

from sklearn_evalx import Table
from sklearn_evalx._utils._files import replacing

TABLE = Table([{"name": "a", "value": 1.5}])
each_export = pytest.mark.parametrize("export", ["to_csv", "to_markdown", "to_latex"])
posix_only = pytest.mark.skipif(os.name != "posix", reason="needs POSIX permissions")


@each_export
def test_a_failed_export_leaves_the_old_file(export, tmp_path, monkeypatch):
    monkeypatch.setattr("sklearn_evalx._utils._text.latex", str)  # which could write any character
    path = tmp_path / "table"
    path.write_text("last week's")
    with pytest.raises(UnicodeEncodeError):
        getattr(Table([{"name": "\udc80"}]), export)(path)
    assert path.read_text() == "last week's" and list(tmp_path.iterdir()) == [path]


@posix_only
@each_export
@pytest.mark.parametrize("mode", [0o600, 0o640, 0o666], ids=oct)
def test_an_export_keeps_permissions_and_links(export, mode, tmp_path):
    path, link = tmp_path / "table", tmp_path / "latest"
    path.touch()
    path.chmod(mode)
    link.symlink_to(path)
    text = getattr(TABLE, export)(link)
    assert link.is_symlink() and path.read_bytes().decode() == text and stat.S_IMODE(path.stat().st_mode) == mode


@posix_only
def test_a_replacement_is_private_while_it_is_written_and_a_new_file_is_ordinary(tmp_path):
    (tmp_path / "plain").touch()
    TABLE.to_csv(tmp_path / "new")
    assert (tmp_path / "new").stat().st_mode == (tmp_path / "plain").stat().st_mode
    with replacing(tmp_path / "new") as file:
        assert stat.S_IMODE(os.fstat(file.fileno()).st_mode) == 0o600


@posix_only
def test_a_pipe_is_written_to_and_not_replaced(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    with open(os.open(pipe, os.O_RDONLY | os.O_NONBLOCK), "rb") as reader:
        text = TABLE.to_csv(pipe)
        assert reader.read().decode() == text and pipe.is_fifo()


def test_paths_that_cannot_be_written_are_named(tmp_path, monkeypatch):
    with pytest.raises(IsADirectoryError, match="name of a file"):
        TABLE.to_csv(tmp_path)
    with pytest.raises(FileNotFoundError, match="absent.*Create it"):
        TABLE.to_csv(tmp_path / "absent" / "table")
    (tmp_path / "kept").write_text("old")
    monkeypatch.setattr(os, "access", lambda *_: False)  # root may write anything
    with pytest.raises(PermissionError, match="read-only"):
        TABLE.to_csv(tmp_path / "kept")
    assert (tmp_path / "kept").read_text() == "old"
