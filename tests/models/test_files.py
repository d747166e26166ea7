import errno
import hashlib
import os
import signal

import pytest

from models.files import InputError, replace_file
from models.support import downloads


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
    assert len(list(tmp_path.iterdir())) == 2
    replace_file(tmp_path / "model", b"newer")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"newer"]


def test_a_save_survives_another_that_begins_meanwhile(tmp_path, monkeypatch):
    def save_too(descriptor):
        monkeypatch.undo()
        replace_file(tmp_path / "m[1]", b"quick")

    monkeypatch.setattr(os, "fsync", save_too)
    replace_file(tmp_path / "m[1]", b"slow")
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"slow"]


@pytest.mark.parametrize(
    "proxy", ["http://", "odd://me:secret@127.0.0.1:{}", "http://127.0.0.1:{}"]
)
def test_a_bad_proxy_is_no_wrong_checksum(server, monkeypatch, proxy):
    server.stop()
    for name in ["no_proxy", "NO_PROXY"]:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("http_proxy", proxy.format(server.url.split(":")[-1].strip("/")))
    with pytest.raises(InputError, match="Cannot download .*proxy") as caught:
        downloads.fetch(f"{server.url}t.csv", "0" * 64, "t.csv", "pass --data")
    assert "secret" not in str(caught.value)


@pytest.mark.parametrize(("name", "message"), [("login", "a web page came"), ("absent", "404")])
def test_an_answer_that_is_not_the_file(server, name, message):
    (server.folder / "login").write_text("\n<!DOCTYPE html><p>Sign in")
    with pytest.raises(InputError, match=message):
        downloads.fetch(server.url + name, "0" * 64, "t.csv", "pass --data")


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
