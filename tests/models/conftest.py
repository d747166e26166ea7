import functools
import threading
from http.server import HTTPServer, SimpleHTTPRequestHandler
from types import SimpleNamespace

import pooch
import pytest


@pytest.fixture
def server(tmp_path, monkeypatch):
    """Serves `folder` at `url` on loopback until `stop()`. Downloads go to an empty cache."""
    monkeypatch.setattr(pooch, "os_cache", lambda name: tmp_path / "cache")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    folder = tmp_path / "served"
    folder.mkdir()
    http = HTTPServer(
        ("127.0.0.1", 0), functools.partial(SimpleHTTPRequestHandler, directory=folder)
    )
    threading.Thread(target=http.serve_forever, args=[0.01], daemon=True).start()

    def stop():
        http.shutdown()
        http.server_close()

    yield SimpleNamespace(folder=folder, url=f"http://127.0.0.1:{http.server_port}/", stop=stop)
    stop()
