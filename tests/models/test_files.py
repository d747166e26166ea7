import errno
import hashlib
import os
import signal

import pytest

from models import downloads
from models.files import InputError, replace_file


def test_a_full_disk_leaves_the_old_file(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    replace_file(tmp_path / "metrics.json", b"old")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="Cannot write .*metrics.json: No space"):
        replace_file(tmp_path / "metrics.json", b"new")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL")
def test_a_kill_leaves_the_old_file(tmp_path, python, request):
    replace_file(tmp_path / "model", b"old")
    script = (
        "import os; from models.files import replace_file\n"
        "os.fsync = lambda descriptor: os.kill(os.getpid(), 9)\n"
        "replace_file('model', b'new')"
    )
    python("-c", script, status=-signal.SIGKILL, env={"PYTHONPATH": str(request.config.rootpath)})
    assert (tmp_path / "model").read_bytes() == b"old"


def test_a_table_comes_from_the_flag_the_environment_or_one_download(server, tmp_path, monkeypatch):
    (server.folder / "t.csv").write_bytes(b"a,b")
    source = f"{server.url}t.csv", hashlib.sha256(b"a,b").hexdigest()
    monkeypatch.setattr(downloads, "TABLES", {"t.csv": source, "bad.csv": (source[0], "0" * 64)})
    monkeypatch.delenv("MINITHEANO_DATA", raising=False)
    with pytest.raises(InputError, match="wrong checksum"):
        downloads.find_table("bad.csv")
    cached = downloads.find_table("t.csv")
    server.stop()
    assert downloads.find_table("t.csv") == cached and cached.read_bytes() == b"a,b"

    monkeypatch.setenv("MINITHEANO_DATA", str(server.folder))
    assert downloads.find_table("t.csv") == server.folder / "t.csv"
    assert downloads.find_table("t.csv", cached) == cached
    with pytest.raises(InputError, match="There is no file"):
        downloads.find_table("t.csv", tmp_path)


@pytest.mark.parametrize("name", downloads.TABLES)
def test_the_checksums_are_those_of_the_data(name, data):
    assert hashlib.sha256((data / name).read_bytes()).hexdigest() == downloads.TABLES[name][1]
