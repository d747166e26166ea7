"""The built site's pages: their links, their contents, and what they load."""

import re
from collections import defaultdict
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

import minitheano as theano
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


def test_the_reference_describes_every_public_object(site, pages):
    names = defaultdict(set)  # the names of each object
    for module in [*public_modules(), theano.errors]:
        for name in dir(module):
            value = getattr(module, name)
            home = str(getattr(value, "__module__", ""))
            if not name.startswith("_") and home.startswith(("minitheano", "functools")):
                names[id(value)].add(f"{module.__name__}.{name}".replace(".messages.", "."))
    described = {name for file in site.glob("api/*.html") for name in pages[file].ids}
    assert len(names) > 500 and [own for own in names.values() if not own & described] == []
    wanted = "Function.source Function.stages graph.grad transforms.vmap transforms.Rewriter"
    assert {f"minitheano.{name}" for name in wanted.split()} <= described
    internal = {"TYPE_CHECKING", "publish", "missing_name", "node_from", "watchers", "value_inputs"}
    assert {name.rpartition(".")[2] for name in described} & internal == set()


@pytest.mark.parametrize("width", [1280, 390])
def test_the_reference_opens_with_what_a_newcomer_needs(visit, width):
    page = visit("api/index.html", viewport={"width": width, "height": 720})
    rows = dict(
        text.strip().split("\n", 1) for text in page.locator("article tr").all_text_contents()
    )
    assert {"theano.grad", "theano.function", "theano.vmap", "theano.checkpoint"} <= set(rows)
    assert len(rows) < 50 and all(about.strip() for about in rows.values())
    assert page.evaluate("document.documentElement.scrollWidth") == width
    page.click("article >> text=Methods of a variable")
    for method in ("TensorVariable.std(axis=None", "SharedVariable.get_value(borrow=False"):
        entry = page.locator(f"[id='minitheano.tensor.{method.partition('(')[0]}']")
        assert method.partition(".")[2] in entry.text_content()
    assert page.locator("article dd:not(:has(p))").count() == 0 and page.faults == []
    page.context.close()


def test_the_page_about_the_playground_opens_with_a_link_to_it(visit):
    page = visit("docs/playground.html")
    link = page.locator("article a").nth(1)  # the first is the title's own anchor
    assert link.evaluate("(link) => link.href").endswith("/playground/index.html")
    assert link.bounding_box()["y"] < 200
    page.context.close()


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
