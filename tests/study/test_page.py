"""The stepping page, in a real browser. It may load nothing but its own file."""

from functools import cache
from itertools import product, starmap

import graphviz
import numpy as np
import pytest

import minitheano as theano
import minitheano.tensor as T
from minitheano import explain
from minitheano.ifelse import ifelse
from minitheano.study.canvas import rendered
from tests.study import networks, subjects

SCREENS = LAPTOP, PHONE = {"width": 1280, "height": 720}, {"width": 390, "height": 844}
EXPLANATIONS = {
    "scalar": cache(lambda: explain(*subjects.small())),
    "mlp": cache(lambda: explain(*networks.mlp())),
    "rnn": cache(lambda: explain(*networks.rnn())),
    "forward": cache(lambda: explain(*subjects.small(), mode="forward")),
}
# The count, and whether the current line and its part of the picture are wholly on the screen.
STATE = """() => {
  const inside = (part, pane) => {
    const a = part.getBoundingClientRect();
    const b = document.getElementById(pane).getBoundingClientRect();
    return a.width > 0 && a.left >= Math.max(b.left, 0) - 1 && a.top >= Math.max(b.top, 0) - 1
      && a.right <= Math.min(b.right, innerWidth) + 1
      && a.bottom <= Math.min(b.bottom, innerHeight) + 1;
  };
  const line = document.querySelector("li.now"), id = line.dataset.lights.split(" ")[0];
  const part = document.getElementById(id);
  return [
    document.getElementById("count").textContent,
    inside(line, "steps"),
    line.matches(".check") || (part.matches(".now") && inside(part, "picture")),
  ];
}"""
SMALLEST_TEXT = """() => Math.min(...[...document.querySelectorAll("text, li, li *, #note")].map(
  (text) => parseFloat(getComputedStyle(text).fontSize) * (text.getScreenCTM?.().a ?? 1)))"""


@pytest.fixture
def opened(browser, tmp_path):
    """Opens an explanation's page. The test fails on any script error, and on any request."""
    file, faults, contexts = tmp_path / "page.html", [], []

    def only_the_page(route):
        if route.request.url == file.as_uri():
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    def open_page(explanation, screen=LAPTOP, touch=False):
        explanation.save(file)
        contexts.append(browser.new_context(viewport=screen, has_touch=touch, is_mobile=touch))
        page = contexts[-1].new_page()
        page.route("**/*", only_the_page)
        page.on("pageerror", lambda error: faults.append(error))
        page.on("console", lambda message: message.type == "error" and faults.append(message.text))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.goto(file.as_uri())
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert faults == []


def middle(page, selector):
    box = page.locator(selector).bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def case(name, screen, touch):
    """Two cases are enough for a quick run: a laptop's keyboard, and a phone's touch screen."""
    is_quick = name == "scalar" and touch == (screen is PHONE)
    label = f"{name}-{screen['width']}-{'touch' if touch else 'keyboard'}"
    return pytest.param(name, screen, touch, id=label, marks=() if is_quick else pytest.mark.slow)


@pytest.mark.parametrize(
    ("name", "screen", "touch"), [*starmap(case, product(EXPLANATIONS, SCREENS, [False, True]))]
)
def test_every_step_is_in_view(opened, name, screen, touch):
    page = opened(EXPLANATIONS[name](), screen, touch)
    assert page.evaluate(SMALLEST_TEXT) >= 13.99
    assert page.evaluate("document.documentElement.scrollWidth") == screen["width"]
    count = page.locator(".step").count()
    buttons = {name: middle(page, f"#{name}") for name in ("next", "back", "start")}

    def press(button, key):
        page.touchscreen.tap(*buttons[button]) if touch else page.keyboard.press(key)

    for step in range(1, count + 1):
        assert page.evaluate(STATE) == [f"{step} / {count}", True, True]
        press("next", "ArrowRight")
    for step in range(count, count - 5, -1):
        assert page.evaluate(STATE) == [f"{step} / {count}", True, True]
        press("back", "ArrowLeft")
    press("start", "Home")
    assert page.evaluate(STATE) == [f"1 / {count}", True, True]


@pytest.mark.usefixtures("renderer")
@pytest.mark.firefox
def test_shares_add_up_in_the_line_and_in_the_picture(opened):
    a = T.dmatrix("A")
    page = opened(explain((a * a).sum(), a, {a: [[1, 2], [3, 4]]}))
    first, second = page.locator(".backward").all()[-2:]
    assert " ".join(second.inner_text().split()).endswith("share [1 2] [3 4] total [2 4] [6 8]")
    for line, total in [(first, "1234"), (second, "2468"), (first, "1234")]:
        line.locator("span").first.click()
        assert "".join(page.locator("g.now text[fill='#1d4ed8']").all_text_contents()) == total
    assert "The gradient for A agrees with the slope" in page.locator(".check").inner_text()


@pytest.mark.firefox
def test_it_zooms_and_pans(opened):
    page = opened(EXPLANATIONS["rnn"]())
    picture, (x, y) = page.locator("svg"), middle(page, "#picture")
    page.click("#fit")
    whole = picture.bounding_box()
    assert whole["width"] <= page.locator("#picture").bounding_box()["width"] + 1
    page.click("#in")
    for _ in range(3):
        page.keyboard.press("+")
    before = picture.bounding_box()
    assert before["width"] == pytest.approx(whole["width"] * 1.25**4, abs=1)
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x - 50, y)
    page.mouse.up()
    assert picture.bounding_box()["x"] == pytest.approx(before["x"] - 50, abs=1)


def test_fingers_drag_and_pinch(opened):
    page = opened(EXPLANATIONS["rnn"](), PHONE, touch=True)
    picture, (x, y) = page.locator("svg"), middle(page, "#picture")
    screen = page.context.new_cdp_session(page)

    def gesture(start, end):
        for kind, offsets in [("touchStart", start), ("touchMove", end), ("touchEnd", [])]:
            points = [{"x": x + offset, "y": y, "id": k} for k, offset in enumerate(offsets)]
            screen.send("Input.dispatchTouchEvent", {"type": kind, "touchPoints": points})
        return picture.bounding_box()

    before = picture.bounding_box()
    assert gesture([0], [-60])["x"] == pytest.approx(before["x"] - 60, abs=1)
    assert gesture([-40, 40], [-80, 80])["width"] == pytest.approx(2 * before["width"], rel=0.01)


def test_any_array_opens(opened):
    x = T.dtensor3("x")
    page = opened(explain((2 * x).sum(), x, {x: np.arange(9000).reshape(3, 50, 60)}), PHONE, True)
    page.locator(".step button").first.tap()
    assert page.inner_text("#name") == "v1, of shape (3, 50, 60)"
    assert page.locator("td").count() == 100 * 50
    page.fill("#top", "149")
    page.fill("#left", "58")
    assert page.inner_text("#entries").split() == ["58", "59", "2,", "49", "17996", "17998"]
    page.tap("#close")
    assert not page.is_visible("dialog")


# The entry in the top left corner of what is in view, with the indices above it and beside it.
CORNER = """() => {
  const { right, bottom } = document.querySelector("th").getBoundingClientRect();
  const at = (x, y) => document.elementFromPoint(x, y).textContent;
  return [at(right - 5, bottom + 8), at(right + 8, bottom - 5), at(right + 8, bottom + 8)];
}"""


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
@pytest.mark.firefox
def test_a_table_shows_the_entries_asked_for_with_their_indices(opened, screen):
    x = T.dmatrix("x")
    page = opened(explain((2 * x).sum(), x, {x: np.arange(48000).reshape(800, 60)}), screen)

    def corner():
        return [int(text) for text in page.evaluate(CORNER)]

    page.locator("#given button").click()
    page.evaluate("scroller.scrollTo(900, 900)")
    row, column, entry = corner()
    assert row > 10 and column > 5 and entry == 60 * row + column
    page.fill("#top", "700")
    assert corner() == [700, 0, 42000]
    page.fill("#top", "5000")
    assert corner() == [799, 0, 47940] and page.input_value("#top") == "799"
    page.fill("#top", "0")
    page.evaluate("scroller.scrollTo(900, 900)")
    page.click("#close")
    page.locator(".step button").first.click()
    assert corner() == [0, 0, 0]


# The texts of the picture at each step, on the way to the end and on the way back.
THERE_AND_BACK = """() => ["next", "back"].map((button) =>
  [...document.querySelectorAll(".step")].map(() => {
    const texts = [...document.querySelectorAll("svg text")].map((text) => text.outerHTML);
    document.getElementById(button).click();
    return texts.join();
  }))"""


@pytest.mark.parametrize("name", ["scalar", "rnn"])
def test_a_step_looks_the_same_on_the_way_back(opened, name):
    page = opened(EXPLANATIONS[name]())
    onwards, back = page.evaluate(THERE_AND_BACK)
    assert len(set(onwards)) > 1 and back == onwards[::-1]


def test_only_the_last_total_is_called_the_gradient(opened):
    w = T.dvector("w")
    page = opened(explain((w * w + w).sum(), w, {w: [1, 2]}))
    titles = []
    for button in page.locator(".backward button[data-name*='∂w']").all():
        button.click()
        titles.append(page.text_content("#name").removesuffix(", of shape (2)"))
        page.click("#close")
    whole, share = "∂cost/∂w", "A share of ∂cost/∂w"
    assert titles == [f"{whole} so far", share, f"{whole} so far", share, whole]


@pytest.mark.parametrize(("mode", "count"), [("reverse", 6), ("forward", 4)])
def test_a_rejected_branch_says_so_and_lights_no_number(opened, mode, count):
    x, w = T.dscalars("x", "w")
    cost = ifelse(x > 0, w * x, T.exp(w) * x) + w
    page = opened(explain(cost, [w, x], {x: 2, w: 3}, mode=mode))
    lines = page.locator(".step:not(.check):not(:has(button))").all()
    assert len(lines) == count
    for line in lines:
        line.click()
        assert line.inner_text().endswith("not taken") and "Not taken" in page.inner_text("#note")
        assert page.locator("g.now").count() > 0
        assert page.locator("g.now text[fill='#1d4ed8']").count() == 0


@pytest.mark.parametrize("screen", [LAPTOP, PHONE], ids=["laptop", "phone"])
def test_a_line_in_a_loop_names_its_time_step(opened, screen):
    page = opened(EXPLANATIONS["rnn"](), screen)
    line = page.locator(".backward", has_text="∂cost/∂U += outer(h_1")
    line.locator("button").first.click()
    assert page.text_content("#name") == "A share of ∂cost/∂U at time step 2, of shape (2, 2)"
    page.click("#close")
    assert page.inner_text("#note").startswith("At time step 2. Backward")
    assert line.evaluate("(line) => getComputedStyle(line, '::after').content") in (
        '"step 2"',
        "attr(data-time)",
    )
    # However far the lines are scrolled, the heading above the first of them is its own.
    line.evaluate("(line) => line.scrollIntoView()")
    box = page.locator("#steps").bounding_box()
    heading = page.evaluate("(y) => document.elementFromPoint(30, y).textContent", box["y"] + 12)
    assert heading == "backward step 2"


@pytest.mark.firefox
def test_a_state_goes_straight_to_the_next_step(opened):
    page = opened(EXPLANATIONS["rnn"]())
    detours = page.locator(".state path").evaluate_all("""(paths) => paths.map((path) => {
      const length = path.getTotalLength();
      const [a, b] = [0, length].map((at) => path.getPointAtLength(at));
      return length / Math.hypot(a.x - b.x, a.y - b.y);
    })""")
    assert len(detours) == 4 and max(detours) < 1.2  # h_1 and h_2, each there and back
    page.locator(".backward", has_text="∂cost/∂U += outer(h_1").locator("span").first.click()
    shades = page.locator(".weight").evaluate_all(
        "(all) => all.map((g) => getComputedStyle(g).opacity)"
    )
    assert shades.count("1") == 1 and len(shades) == 21  # W, U and b both ways, and x, for 3 steps


@pytest.mark.firefox
def test_a_click_in_the_picture_opens_the_value_or_the_adjoint(opened):
    x = T.dscalar("x")
    page = opened(explain(x * x + 1, x, {x: 100}))

    def opens(text):
        page.mouse.click(*middle(page, f"svg text:text-is('{text}') >> nth=-1"))
        shown = page.inner_text("#name"), page.inner_text("#entries").strip()
        page.click("#close")
        return shown

    assert opens("1e+04") == ("cost", "10001.0")
    assert opens("100") == ("x", "100.0")
    assert opens("200") == ("∂cost/∂x", "200.0")
    page.locator(".backward", has_text="so far").locator("span").first.click()
    page.mouse.click(*middle(page, "g.now text[fill='#1d4ed8']"))
    assert page.inner_text("#name") == "∂cost/∂x so far"


@pytest.mark.parametrize("shape", [(3,), (2, 2)])
def test_a_running_total_has_room(opened, shape):
    """The first share is long, as in -0.000123, and the total is only 0."""
    x, c = T.tensor("float64", [False] * len(shape), "x"), np.full(shape, 0.000123)
    page = opened(explain((x * c).sum() - (c * x).sum(), x, {x: np.ones(shape)}))
    page.locator(".backward", has_text="so far").locator("span").first.click()
    cell = page.locator("g.now[id*=adjoint] path").first.bounding_box()
    texts = page.locator("g.now text[fill='#1d4ed8']").all()
    edge = cell["x"]
    for text in texts[:2]:
        box = text.bounding_box()
        assert box["x"] >= edge and box["width"] > 7 * len(text.text_content())
        edge = box["x"] + box["width"]
    assert "0.000123" in texts[0].text_content() and edge <= cell["x"] + cell["width"]


def test_no_line_reads_as_internals(opened):
    z, x, y, s = T.dmatrix("z"), T.dvector("x"), T.lvector("y"), T.dscalar("s")
    cost = T.nnet.categorical_crossentropy(T.nnet.softmax(z), y).sum()
    cost += s * T.nnet.logsoftmax(x).sum()
    values = {z: [[1, 2], [3, 5]], x: [1, 2], y: [0, 1], s: 2}
    explanation = explain(cost, [z, x, s], values)
    page = opened(explanation)
    assert "(logsoftmax)" in page.locator(".backward", has_text="∂cost/∂x =").inner_text()
    for text in (page.inner_text("ol"), str(explanation)):
        assert not any(word in text for word in ("fill(", "checked_labels", "entry []"))
    forward = explain(cost, x, values, mode="forward")
    assert "r is how far" in opened(forward).inner_text("#note") and "r is how far" in str(forward)


def test_names_stay_text(opened):
    xs = [T.dvector(name) for name in [*subjects.ODD_NAMES, '"><img src=x onerror=alert(1)>']]
    page = opened(explain(sum(xs).sum(), xs, dict.fromkeys(xs, [1, 2])))
    for x, button in zip(xs, page.locator("#given button").all(), strict=True):
        button.click()
        assert page.text_content("#name") == f"{x.name}, of shape (2)"
        page.keyboard.press("Escape")
    page.keyboard.press("End")
    assert xs[-1].name in page.inner_text("#note")


def test_the_steps_work_without_a_picture(opened, monkeypatch):
    monkeypatch.setattr("minitheano.study.page.rendered", lambda graph, format: b"")
    with pytest.warns(UserWarning, match="no picture"):
        page = opened(EXPLANATIONS["scalar"]())
    page.keyboard.press("End")
    page.click("#in")
    assert page.inner_text("#count") == "11 / 11"


def test_the_picture_can_be_rendered_elsewhere(tmp_path):
    explanation = theano.explain(*subjects.small())
    explanation.save(tmp_path / "page.html")
    page = explanation.page()
    svg = rendered(graphviz.Source(page.dot), "svg").decode()
    assert page.html(svg) == (tmp_path / "page.html").read_text(encoding="utf-8")


def compiling():
    cost, weights, values = networks.mlp()
    return explain(theano.function(list(values), T.grad(cost, weights)), values)


# Go through the compiler's steps. For each: its text, and the boxes and titles that can be seen.
EACH_VIEW = """() => rows.map((row, position) => {
  show(position);
  const a = svg.getBoundingClientRect(), b = pane.getBoundingClientRect();
  const within = (frame) => (part) => {
    const box = part.getBoundingClientRect(), x = box.x + box.width / 2, y = box.y + box.height / 2;
    return frame.left < x && x < frame.right && frame.top < y && y < frame.bottom;
  };
  const seen = (selector) => [...svg.querySelectorAll(selector)].filter(within(a));
  const titles = seen(".cluster text").map((t) => [t.getBoundingClientRect().x, t.textContent]);
  return {
    view: row.dataset.view,
    boxes: seen(".node").map((box) => box.id),
    titles: titles.sort((p, q) => p[0] - q[0]).map(([x, title]) => title),
    isInView: lights[position].slice(0, 1).every(within(b)),
    lit: seen(".node.now").length,
    smallest: 16 * svg.getScreenCTM().a,
  };
})"""


@pytest.mark.firefox
@pytest.mark.slow
@pytest.mark.usefixtures("renderer")
@pytest.mark.parametrize("screen", SCREENS, ids=["laptop", "phone"])
def test_each_step_of_the_compiler_shows_its_own_frame(opened, screen):
    page = opened(compiling(), screen)
    views = page.evaluate(EACH_VIEW)
    assert page.evaluate("document.documentElement.scrollWidth") <= screen["width"]
    assert all(view["isInView"] and view["smallest"] >= 14 for view in views)
    rewrites = [view for view in views if view["view"].startswith("step")]
    assert len(rewrites) > 5
    for view in rewrites:
        assert view["lit"] >= 2 and all(view["view"] in box for box in view["boxes"])
        assert [title for title in view["titles"] if "flops" not in title] == ["before", "after"]


@pytest.mark.firefox
@pytest.mark.usefixtures("renderer")
def test_a_line_of_code_and_its_box_light_each_other(opened):
    x = T.dvector("x")
    page = opened(explain(theano.function([x], T.tanh(T.sin(x))), {x: [1, 2]}))
    page.locator("li[data-view=source]", has_text="np.sin").click()
    assert page.locator(".node.now text").text_content().strip() == "sin"
    assert "T.tanh(T.sin(x))" in page.text_content("#note")
    page.mouse.click(*middle(page, ".node:has(text:text('tanh'))"))
    assert "np.tanh" in page.text_content("li.now")
