import threading
from contextlib import contextmanager
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

SITE = Path(__file__).parents[2] / "site"
PATIENCE = 180_000  # milliseconds, for a busy machine to start Python


class Handler(SimpleHTTPRequestHandler):
    """Serves the site under /minitheano/, as GitHub Pages does, and notes each request."""

    def do_GET(self):
        self.server.requests.append(self.path)
        if not self.path.startswith("/minitheano/"):
            return self.send_error(404)
        self.path = self.path.removeprefix("/minitheano")
        try:
            super().do_GET()
        except ConnectionError:  # the page has gone
            self.close_connection = True

    def log_message(self, *arguments):
        pass


@contextmanager
def serving(folder):
    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=folder)) as server:
        server.requests, server.url = [], f"http://127.0.0.1:{server.server_port}/minitheano/"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def site():
    assert (SITE / "playground/contents.js").exists(), "Run `make test-site`."
    return SITE


@pytest.fixture(scope="session")
def address(site):
    with serving(site) as server:
        yield server.url


@pytest.fixture
def other_server(tmp_path):
    with serving(tmp_path) as server:
        yield server


@pytest.fixture(scope="module")
def visit(browser, address):
    """Opens a page as a new reader. Its `faults` has each script error, and each request that
    failed or was for another host. Those are blocked."""

    def open_page(path, **options):
        context = browser.new_context(**{"viewport": {"width": 1280, "height": 720}, **options})
        context.set_default_timeout(PATIENCE)
        page = context.new_page()
        page.faults = faults = []
        context.route(
            lambda url: not url.startswith((address, "blob:", "data:")),
            lambda route: (faults.append(route.request.url), route.abort()),
        )
        context.on("response", lambda reply: reply.status >= 400 and faults.append(reply.url))
        page.on("pageerror", lambda error: faults.append(error))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(address + path)
        return page

    return open_page
