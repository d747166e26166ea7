"""The built site's pages: their links, their contents, and what they load."""

import re
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

from tests.test_docstrings import public_modules

pytestmark = pytest.mark.site
ROOT = Path(__file__).parents[2]


class Page(HTMLParser):
    """`links` are followed by the reader, and `loads` by the browser."""

    def __init__(self, file):
        super().__init__()
        self.ids, self.links, self.loads = set(), set(), set()
        self.feed(file.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        for name, value in attributes:
            if name == "id":
                self.ids.add(value)
            elif name in ("href", "src", "action"):
                (self.links if tag == "a" else self.loads).add(value)


@pytest.fixture(scope="module")
def pages(site):
    return {file: Page(file) for file in site.rglob("*.html")}


def test_no_link_is_broken(site, pages):
    broken = []
    for file, page in pages.items():
        for link in page.links | page.loads:
            url = urlsplit(link)
            if url.scheme:
                continue
            target = (file.parent / unquote(url.path)).resolve() if url.path else file
            is_there = target.is_relative_to(site) and target.is_file()
            if not is_there or (url.fragment and unquote(url.fragment) not in pages[target].ids):
                broken.append((file.name, link))
    assert len(pages) > 50 and broken == []


def test_nothing_is_loaded_from_another_host(site, pages):
    loads = {url for page in pages.values() for url in page.loads}
    for style in site.rglob("*.css"):
        loads.update(re.findall(r"""(?:url\(|@import )["']?([^"')]+)""", style.read_text()))
    assert loads and [url for url in loads if urlsplit(url).netloc] == []


def test_it_has_the_manual_the_course_and_the_gallery(site, pages):
    sources = [*ROOT.glob("docs/**/*.md"), *ROOT.glob("minitheano/study/course/pages/*.md")]
    wanted = {source.relative_to(ROOT).with_suffix(".html").as_posix() for source in sources}
    wanted |= {"playground/index.html", "api/index.html", "docs/tour.html"}
    assert wanted - pages[site / "index.html"].links == set()
    shown = {Path(url).name for url in pages[site / "docs/examples.html"].loads}
    assert {picture.name for picture in ROOT.glob("docs/images/examples/*")} <= shown


def test_the_reference_has_every_public_name(site, pages):
    names = []
    for module in public_modules():
        for name in dir(module):
            value = getattr(module, name)
            home = str(getattr(value, "__module__", ""))
            if not name.startswith("_") and home.startswith(("minitheano", "functools")):
                names.append(f"{module.__name__}.{name}")
    names += ["minitheano.Variable.std", "minitheano.Function.source", "minitheano.graph.grad"]
    described = {name for file in site.glob("api/*.html") for name in pages[file].ids}
    assert len(names) > 500 and sorted(set(names) - described) == []


@pytest.mark.firefox
def test_a_reader_can_search_and_read_with_every_other_host_blocked(visit):
    page = visit("index.html")
    page.fill(".sidebar-search", "tanh")
    page.keyboard.press("Enter")
    page.click("#search-results a[href$='#minitheano.tensor.tanh']")
    assert "sinh(x) / cosh(x)" in page.text_content("[id='minitheano.tensor.tanh'] + dd")
    page.click(".sidebar-tree a[href$='tour.html']")
    page.wait_for_selector(".math .katex")
    page.evaluate("document.fonts.ready")
    assert page.locator(".katex-error").count() == 0 and page.faults == []
    page.context.close()
