"""Time the playground in Chromium, and count what it loads. Run `make site` first.

    python benchmarks/playground.py [--picture docs/images/playground.png]

Each visit has an empty cache. The server is on loopback and compresses nothing.
"""

import argparse
import gzip
import os
import shutil
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from statistics import median

from playwright.sync_api import sync_playwright

SITE = Path(__file__).parents[1] / "site"
VISITS, RUNS = 3, 5
# Seconds from a click until the page says that it is ready, by the page's own clock.
CLICK = """(id) => new Promise((resolve) => {
  const status = document.getElementById("status"), start = performance.now();
  document.getElementById(id).click();
  new MutationObserver(() => {
    if (status.textContent === "Ready") resolve((performance.now() - start) / 1000);
  }).observe(status, { childList: true });
})"""
served = set()


class Handler(SimpleHTTPRequestHandler):
    def log_request(self, *arguments):
        served.add(Path(self.translate_path(self.path)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--picture", help="save a screenshot of the first sample")
    picture = parser.parse_args().picture
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(Handler, directory=SITE))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program)
        seconds = []
        for visit in range(VISITS):
            page = browser.new_page(viewport={"width": 1280, "height": 720})
            page.set_default_timeout(300_000)
            start = time.perf_counter()
            page.goto(f"http://127.0.0.1:{server.server_port}/playground/index.html")
            page.wait_for_selector("#picture:not(.stale)")
            seconds.append(time.perf_counter() - start)
            page.wait_for_selector("#status:text-is('Ready')")
            if visit < VISITS - 1:
                page.close()
        print(f"first picture: {median(seconds):.1f} s")

        files = [file.read_bytes() for file in served]
        plain, packed = sum(map(len, files)), sum(len(gzip.compress(file, 6)) for file in files)
        print(
            f"loaded: {plain / 1e6:.1f} MB in {len(files)} files, {packed / 1e6:.1f} MB with gzip"
        )
        if picture:
            page.screenshot(path=picture)
        for title in page.locator("#samples option").all_text_contents():
            page.select_option("#samples", label=title)
            page.wait_for_selector(f".CodeMirror-line:has-text('# {title}')")
            page.wait_for_selector("#status:text-is('Ready')")
            again = [page.evaluate(CLICK, "run") for _ in range(RUNS)]
            assert page.text_content("#error") == ""
            print(f"{title}, again: {median(again):.2f} s")
        print(f"Chromium {browser.version}, {os.cpu_count()} cores, load {os.getloadavg()[0]:.1f}")


if __name__ == "__main__":
    main()
