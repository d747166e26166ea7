"""The built playground, in a browser. Python is slow to start, so most tests share one page."""

import re
import runpy
from pathlib import Path
from urllib.parse import unquote, urlencode
from xml.etree import ElementTree

import numpy as np
import pytest

import minitheano as theano
from minitheano.study.canvas import rendered

pytestmark = pytest.mark.site
FOLDER = Path(__file__).parents[2] / "docs/site/playground/samples"
SAMPLES = {file.stem[2:]: file for file in sorted(FOLDER.glob("*.py"))}
BLANK = SAMPLES.pop("blank").read_text()
IMPORTS = "import numpy as np, theano, theano.tensor as T\n"
CUBE = IMPORTS + "x = T.dscalar()\ncost = x ** 3\nvalues = {x: 5}\n"
EDITOR = "document.querySelector('.CodeMirror').CodeMirror"


@pytest.fixture(scope="module")
def shared_page(visit):
    page = visit("playground/")
    yield settled(page)
    page.context.close()


@pytest.fixture
def page(shared_page):
    shared_page.click("#tab-picture")
    yield settled(shared_page)
    faults, shared_page.faults[:] = shared_page.faults[:], []
    assert faults == []


def settled(page):
    page.wait_for_selector("#status:text-is('Ready')")
    return page


def go(page, **address):
    page.evaluate(
        """(hash) => new Promise((resolve) => {
          history.replaceState(null, "", "#");
          addEventListener("hashchange", () => resolve(), { once: true });
          location.hash = hash;
        })""",
        urlencode(address),
    )
    return settled(page)


def type_in(page, source):
    page.evaluate(f"(source) => {EDITOR}.setValue(source)", source)
    return page


def start(page, source):
    go(page, program="")
    type_in(page, source).click("#run")
    return page


def run(page, source):
    return settled(start(page, source))


def show(page, tab):
    page.click(f"#tab-{tab}")
    return settled(page)


def program(page):
    return page.evaluate(f"{EDITOR}.getValue()")


def words(svg):
    texts = ElementTree.fromstring(svg).iterfind(".//{*}text")
    return sorted(word for text in texts for word in (text.text or "").split())


def picture(page):
    assert page.locator("#picture:not(.stale)").count() == 1, page.text_content("#error")
    assert page.evaluate("document.getElementById('graph').naturalWidth") > 0
    return words(unquote(page.get_attribute("#graph", "src").partition(",")[2]))


def formulas(page):
    assert page.locator("#formulas:not(.stale)").count() == 1
    assert page.locator(".katex-error").count() == 0
    return page.locator("#formulas annotation").all_text_contents()


def assert_legible(page):
    """The picture's text has 14 pixels, and the gradients are in view with their definitions."""
    svg = ElementTree.fromstring(unquote(page.get_attribute("#graph", "src").partition(",")[2]))
    scale = page.locator("#graph").bounding_box()["width"] / float(svg.get("viewBox").split()[2])
    assert scale * min(float(text.get("font-size")) for text in svg.iterfind(".//{*}text")) > 13.9
    page.click("#jump")
    pane, box = (page.locator(part).bounding_box() for part in ("#overview", "#gradients"))
    assert max(pane["y"], 0) <= box["y"] <= page.viewport_size["height"] + 1 - box["height"]


def field(page, label):
    return page.get_by_label(label, exact=True)


def enter(page, label, text):
    """Types into a field under Values. In Firefox, Playwright's `fill` raises no change event."""
    field(page, label).select_text()
    page.keyboard.type(text + "\n")
    return settled(page)


@pytest.mark.parametrize("name", SAMPLES)
def test_a_sample_runs_and_gives_the_numbers_that_it_gives_here(page, name, capsys):
    """The browser's NumPy has 32-bit integers by default."""
    names = runpy.run_path(str(SAMPLES[name]))
    go(page, sample=name)
    assert page.text_content("#error") == ""
    assert page.text_content("#printed") == capsys.readouterr().out != ""

    cost, values, stabilize = names["cost"], names["values"], names.get("stabilize", True)
    variables = theano.gof.graph.inputs([cost])
    wrt = [v for v in variables if isinstance(v, theano.compile.SharedVariable)] or list(values)
    for word, variable in names.items():
        if isinstance(variable, theano.Variable) and variable.owner:
            variable.name = word
    numbers = {word for word in picture(page) if re.fullmatch(r"-?\d+\.\d+|nan|inf", word)}
    drawn = [
        theano.draw(cost, wrt=wrt, values=values, stabilize=stabilize, fold=fold)
        for fold in (True, False)
    ]
    assert numbers and numbers <= {w for graph in drawn for w in words(rendered(graph, "svg"))}
    assert formulas(page)[1].count(r"\frac{\partial") == len(wrt)
    assert_legible(page)

    assert "def function(" in show(page, "code").text_content("#numpy")
    steps = show(page, "steps").frame_locator("#steps iframe")
    steps.locator("#next").click()
    assert steps.locator("#count").text_content().startswith("2 / ")
    assert steps.locator("svg g.now").count() > 0

    compiler = show(page, "compiler").frame_locator("#compiler iframe")
    assert re.match(
        r"as written: [\d,]+ flops, peak [1-9]", compiler.locator("li.now").inner_text()
    )
    last_line = page.text_content("#numpy").strip().splitlines()[-1].strip()
    assert compiler.locator("li").last.text_content().strip() == last_line

    if "updates" in names:
        step = theano.function(
            list(values), cost, updates=names["updates"], allow_input_downcast=True
        )
        last = [step(*values.values()) for _ in range(300)][-1]
        page.click("#train")
        shown = re.fullmatch(r"Cost (.*) at step 300", settled(page).text_content("#count"))
        assert float(shown[1]) == pytest.approx(last, rel=1e-3)


def test_integers_have_64_bits_as_they_do_here(page, capsys):
    source = """
import minitheano as theano, minitheano.tensor as T
x, n, u, m = T.ivector(), T.lscalar(), T.vector(dtype="uint32"), T.dmatrix()
values = {x: [2**30, 2**30, 3], n: 3, u: [2**31, 2**31], m: [[2, 1], [0, 3]]}
for result in [
    x.sum(), x.prod(), x.cumsum(), x.cumprod(), u.sum(), u.cumsum(), (x > 3).sum(),
    T.arange(n) * 2**30, x.argmin() * 2**30, x.argmax(), x.argsort(), x.nonzero()[0],
    T.extra_ops.searchsorted(x[::-1], x), *T.extra_ops.Unique(True, True, True)(x),
    T.constant([1, 2]), theano.shared(2**30) * 4, 2 * (x > 3) - 1,
    T.switch(x > 3, 1, -1) * x.astype("float32"), T.nlinalg.eig(m)[0],
]:
    for mode in ["FAST_RUN", theano.Mode(optimizer=None)]:
        f = theano.function(list(values), result, mode, on_unused_input="ignore")
        got = f(*values.values())
        print(result.dtype, got.dtype, got.tolist())
"""
    exec(source, {})
    printed = capsys.readouterr().out
    assert printed.startswith(f"int64 int64 {2**31 + 3}\n")
    assert run(page, source).text_content("#printed") == printed


def test_the_list_offers_each_sample(page):
    go(page, sample="scalar")
    page.select_option("#samples", label="A recurrent network")
    page.wait_for_selector("#printed:has-text('h =')")
    assert program(settled(page)) == SAMPLES["rnn"].read_text()


def test_a_state_has_one_name_in_the_picture_and_the_formulas(page):
    results, gradient = formulas(go(page, sample="rnn"))
    assert r"h_{2} = \tanh(w\,h_{1} + x_{2})" in results and "x_{0}" not in results
    assert set(re.findall(r"h_\{(.*?)\}", gradient)) == {"1", "2", "3"}


def test_attention_learns_to_read_the_next_token(page):
    go(page, sample="attention").click("#train")
    assert float(settled(page).text_content("#count").split()[1]) < 0.001
    W_q, W_k = (
        np.reshape([float(field(page, f"{W}, entry {k}").input_value()) for k in range(6)], (3, 2))
        for W in ("W_q", "W_k")
    )
    show(page, "picture")  # Firefox would not lower a subscript that has only a baseline-shift
    assert ' dy="4"' in unquote(page.get_attribute("#graph", "src"))
    assert list((W_q @ W_k.T).argmax(axis=1)) == [1, 2, 0]


@pytest.mark.firefox
def test_an_edit_changes_the_picture_and_the_formulas(page):
    run(page, CUBE)
    assert {"125", "75"} <= set(picture(page)) and "x^{2}" in formulas(page)[1]
    page.evaluate(f"{EDITOR}.focus(), {EDITOR}.setCursor(2, 99)")
    page.keyboard.press("Backspace")
    page.keyboard.type("4")
    page.keyboard.press("Control+Enter")
    settled(page)
    assert {"625", "500"} <= set(picture(page)) and "x^{3}" in formulas(page)[1]


@pytest.mark.firefox
def test_the_picture_and_the_steps_follow_a_changed_value(page):
    run(page, CUBE)
    assert {"343", "147"} <= set(picture(enter(page, "x", "7")))
    assert "147" in show(page, "steps").frame_locator("#steps iframe").locator("ol").text_content()


def test_a_value_that_does_not_fit_is_refused(page):
    run(page, IMPORTS + "x, n = T.dscalar(), T.lscalar()\ncost = x * n\nvalues = {x: 2, n: 3}")
    assert "n holds int64" in enter(page, "n", "1.5").text_content("#error")
    assert "6" in picture(page)


@pytest.mark.firefox
def test_logistic_regression_trains_and_its_boundary_moves(page):
    # Whether the plane is blue, for class 0, near its lower left and its upper right corner.
    corners = """() => [[140, 660], [750, 50]].map((at) => {
      const [red, , blue] = plane.getContext("2d").getImageData(...at, 1, 1).data;
      return blue > red;
    })"""
    show(go(page, sample="logistic"), "training")
    assert page.evaluate(corners) == [False, True]
    curve = page.evaluate("costs.toDataURL()")
    page.click("#train")
    assert settled(page).evaluate(corners) == [True, False]
    assert page.evaluate("costs.toDataURL()") != curve
    assert float(field(page, "w, entry 0").input_value()) > 0  # it was -1


def test_a_softmax_trains_on_integer_labels(page):
    source = """X, y = T.dmatrix(), T.lvector()
W = theano.shared(np.zeros((2, 3)))
prediction = T.nnet.softmax(T.dot(X, W))
cost = -T.log(prediction)[T.arange(y.shape[0]), y].mean()
values = {X: [[1, 0], [0, 1], [-1, -1]], y: np.arange(3)}
updates = [(W, W - T.grad(cost, W))]"""
    assert f"{np.log(3):.4g}" in picture(run(page, IMPORTS + source))
    page.click("#train")
    assert float(settled(page).text_content("#count").split()[1]) < 0.02
    assert page.is_visible("#plane")


def test_training_that_diverges_says_so(page):
    run(page, IMPORTS + "w = theano.shared(2.0)\ncost = w**2\nupdates = {w: w * w}")
    page.click("#train")
    assert settled(page).text_content("#count") == "Cost not finite at step 300"
    assert page.text_content("#error") == "" and not page.is_visible("#plane")
    assert field(page, "w").get_attribute("placeholder") == "inf"
    assert "smaller learning rate" in page.inner_text("#notice")


@pytest.mark.parametrize(
    ("source", "line", "message"),
    [
        ("x = 1\ny = (x +\n", 2, "SyntaxError"),
        ("def f():\n    return 1 / 0\nf()", 2, "ZeroDivisionError"),
        ("print(1)\nraise SystemExit(3)", 2, "SystemExit"),
        ("def f(): f()\nf()", 1, "RecursionError"),
        (
            IMPORTS + "a, b = T.dvectors(2)\nc = a + b\ncost = c.sum()\n"
            "values = {a: [1, 2], b: [1, 2, 3]}",
            3,
            "c = a + b",
        ),
        (IMPORTS + "x = T.dscalar()\ncost = x * x", None, "values has nothing"),
        ("cost = 3", None, "cost must be a symbolic variable"),
    ],
)
def test_a_mistake_shows_its_line_and_loses_no_text(page, source, line, message):
    error = run(page, source).text_content("#error")
    assert message in error and program(page) == source
    assert error.startswith(f"Line {line}: ") if line else not error.startswith("Line")
    marked = page.locator("div:has(> .faulty) .CodeMirror-linenumber").all_text_contents()
    assert marked == ([str(line)] if line else [])
    assert "125" in picture(run(page, CUBE))
    assert page.text_content("#error") == "" and page.locator(".faulty").count() == 0


@pytest.mark.firefox
def test_an_endless_loop_can_be_stopped(page):
    source = "while True:\n    print('again' * 100)"
    start(page, source).wait_for_selector("#printed:has-text('The rest is not shown')")
    page.click("#stop")
    assert program(page) == source and len(page.text_content("#printed")) < 21_000
    assert "125" in picture(run(page, CUBE))


def test_a_setting_lasts_for_one_run(page):
    run(page, IMPORTS + "theano.config.floatX = 'float32'")
    assert run(page, IMPORTS + "print(T.scalar().dtype)").text_content("#printed") == "float64\n"


def test_names_and_printed_text_stay_text(page):
    name = "<script>alert(1)</script>"
    source = f"""x, w = T.dscalar({name!r}), theano.shared(2.0, "<script>")
cost, values = x * w, {{x: 3}}
print("<img src=x onerror=alert(2)>")"""
    run(page, IMPORTS + source)
    assert {name, "<script>"} <= set(picture(page))
    assert "<script>" in page.text_content("#results .katex-html")
    assert sorted(page.locator("#fields span").all_text_contents()) == ["<script>", name]
    assert page.text_content("#printed") == "<img src=x onerror=alert(2)>\n"
    show(page, "code")
    steps = show(page, "steps").frame_locator("#steps iframe")
    assert name in steps.locator("ol").text_content() and steps.locator("script").count() == 1
    assert name in run(page, f"raise ValueError({name!r})").text_content("#error")
    assert page.locator("main script, main img:not(#graph)").count() == 0


def test_a_shared_link_restores_the_program_without_running_it(page, visit, address):
    source = CUBE + "print('∂ + 100% & #1')\n"
    run(page, source).click("#share")
    link = page.input_value("#link")
    page.click("#sharing >> text=Close")

    reader = settled(visit(link.removeprefix(address)))
    assert program(reader) == source and "has not run" in reader.text_content("#notice")
    assert reader.text_content("#printed") == "" and reader.get_attribute("#graph", "src") is None
    reader.click("#run")
    assert settled(reader).text_content("#printed") == "∂ + 100% & #1\n"
    assert "125" in picture(reader) and reader.faults == []
    reader.context.close()


def test_a_link_opened_over_the_page_does_not_run_either(page):
    go(run(page, CUBE), program="print('ran')")
    for tab in ("steps", "code", "picture"):
        show(page, tab)
    assert program(page) == "print('ran')" and page.text_content("#printed") == ""


@pytest.mark.firefox
def test_edits_outlast_another_sample_and_a_reload(page):
    go(page, sample="scalar").evaluate(f"{EDITOR}.setValue('# mine')")
    assert program(go(page, sample="rnn")) == SAMPLES["rnn"].read_text()
    assert program(go(page, sample="scalar")) == "# mine"
    page.reload()
    assert program(page) == "# mine"
    page.click("#reset")
    assert program(page) == SAMPLES["scalar"].read_text()


def bring_back(page, source):
    page.select_option("#earlier", value=source)
    return program(page)


def edit_only(visit, path, **options):
    """A new reader whose Python never starts, for tests that need only the editor."""
    page = visit("playground/contents.js", **options)
    page.context.route("**/worker.js", lambda route: route.fulfill(content_type="text/javascript"))
    return another_tab(page, page.url.replace("contents.js", path))


def another_tab(page, url):
    tab = page.context.new_page()
    tab.faults = page.faults
    tab.on("pageerror", lambda error: tab.faults.append(error))
    tab.goto(url)
    return tab


def test_undone_edits_come_back_on_a_phone(visit):
    screen = {"width": 390, "height": 844}
    page = edit_only(visit, "", viewport=screen, has_touch=True, is_mobile=True)
    page.select_option("#samples", label="A blank program")
    page.wait_for_selector(".CodeMirror-line:has-text('# A blank program')")
    assert program(page) == BLANK
    for text in ("first = 1", "second = 2"):
        page.evaluate(f"{EDITOR}.focus(), {EDITOR}.setCursor(1, 0)")
        page.keyboard.type(text)
        button, code = (page.locator(part).bounding_box() for part in ("#reset", "#program"))
        assert button["y"] + button["height"] <= code["y"]
        assert page.evaluate("document.documentElement.scrollWidth") == 390
        page.tap("#reset")
        assert program(page) == BLANK
    page.reload()
    assert page.locator("#earlier option").count() == 3  # its title, and not each keystroke
    for text in ("first = 1", "second = 2", "first = 1"):
        assert bring_back(page, BLANK + text) == BLANK + text
    assert page.faults == []
    page.context.close()


def test_two_tabs_keep_their_own_edits(visit):
    first = type_in(edit_only(visit, "#sample=rnn"), "# first")
    second = another_tab(first, first.url)
    assert program(second) == "# first"
    type_in(second, "# second")
    for tab, text in [(first, "# first"), (second, "# second")]:
        tab.reload()
        assert program(tab) == text
    type_in(first, "# first, again").close()
    type_in(second, "# second, again").close()
    third = another_tab(first, first.url)
    assert program(third) == "# second, again"
    assert bring_back(third, "# first, again") == "# first, again" and third.faults == []
    third.context.close()


def test_a_link_opens_its_own_program_and_offers_the_edits(visit):
    page = type_in(edit_only(visit, "#" + urlencode({"program": CUBE})), "# mine")
    assert page.text_content("#edited") == "Edited"
    page.close()
    again = another_tab(page, page.url)
    assert program(again) == CUBE and again.text_content("#edited") == "Not edited"
    again.reload()
    assert bring_back(again, "# mine") == "# mine" and again.faults == []
    again.context.close()


def test_edits_that_the_browser_refuses_last_as_long_as_the_page(visit):
    page = edit_only(visit, "")
    page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
    assert "will not keep" in type_in(page, "# mine").text_content("#edited")
    page.click("#reset")
    assert bring_back(page, "# mine") == "# mine" and page.faults == []
    assert "will not keep" in page.text_content("#edited")
    page.context.close()


# Each step takes the rate off w, so the cost before step n is -(n - 1) * rate.
DESCENT = IMPORTS + "w = theano.shared(0.0)\ncost = w * 1\nupdates = {w: w - RATE}"


def trained(page):
    page.click("#train")
    return settled(page).text_content("#count")


def test_train_uses_the_text_in_the_editor(page):
    assert trained(run(page, DESCENT.replace("RATE", "1"))) == "Cost -299.0 at step 300"
    assert trained(type_in(page, DESCENT.replace("RATE", "2"))) == "Cost -598.0 at step 300"
    assert not page.is_visible("#outdated")
    trained(type_in(page, DESCENT.replace("RATE", "(")))
    assert "SyntaxError" in page.text_content("#error")
    assert not any(page.is_visible(part) for part in ("#count", "#train", "#fields"))


@pytest.mark.firefox
def test_two_rates_are_compared_on_one_plot(page):
    run(page, DESCENT.replace("updates", "r = theano.shared(1.0)\nupdates").replace("RATE", "r"))
    assert trained(page) == "Cost -299.0 at step 300"
    page.click("#run")
    assert trained(enter(settled(page), "r", "2")) == "Cost -598.0 at step 300"
    legend = page.locator("#legend span")
    assert legend.all_text_contents() == ["Run 1: r = 1", "Run 2: r = 2"]
    # How far down the plot each curve is at its end, where the second has fallen twice as far.
    depths = legend.evaluate_all("""(spans) => spans.map((span) => {
      const { data } = costs.getContext("2d").getImageData(770, 24, 1, 664);
      const colour = (k) => `rgb(${data.slice(4 * k, 4 * k + 3).join(", ")})`;
      return [...Array(664).keys()].findIndex((k) => colour(k) === getComputedStyle(span).color);
    })""")
    assert depths == pytest.approx([329, 658], abs=6)
    page.click("#wipe")
    assert legend.all_text_contents() == ["Run 2: r = 2"]


def test_during_training_the_values_follow_and_the_picture_is_marked(page):
    run(page, DESCENT.replace("RATE", "1"))
    during = page.evaluate("""async () => {
      document.getElementById("train").click();
      document.getElementById("tab-picture").click();
      while (fields.querySelector("input").value > -20) await new Promise(requestAnimationFrame);
      return [picture.className, moving.hidden, document.getElementById("status").textContent];
    }""")
    assert during == ["stale", False, "Training"]
    assert "-300" in picture(settled(page)) and not page.is_visible("#moving")


def test_an_edit_pauses_training_and_marks_the_views(page):
    source = DESCENT.replace("RATE", "1")
    run(page, source).evaluate(f"document.getElementById('train').click(), {EDITOR}.setValue('x')")
    assert settled(page).text_content("#count") == "Cost -4.000 at step 5"
    assert page.is_visible("#outdated") and page.evaluate("fields.inert")
    assert page.evaluate("getComputedStyle(document.getElementById('overview')).opacity") == "0.3"
    assert not type_in(page, source).is_visible("#outdated")
    assert trained(page) == "Cost -304.0 at step 305"


def test_train_pause_and_train_runs_one_loop(page):
    run(page, DESCENT.replace("RATE", "1"))
    page.evaluate("for (let k = 0; k < 3; k++) document.getElementById('train').click()")
    assert settled(page).text_content("#count") == "Cost -304.0 at step 305"  # 5 before the pause


@pytest.mark.parametrize("stabilize", [False, True])
@pytest.mark.parametrize(
    "cost",
    [
        "-T.log(1 / (1 + T.exp(-z)))",
        "theano.scan(lambda h: h - T.log(1 / (1 + T.exp(-z))), None, 0 * z, n_steps=1)[0][-1]",
    ],
    ids=["plain", "loop"],
)
def test_stabilize_holds_in_every_view(page, cost, stabilize):
    source = f"""z = theano.shared(-800.0)
cost = {cost}
updates = {{z: z - T.grad(cost, z)}}
print(cost.eval(), T.grad(cost, z).eval())
stabilize = {stabilize}"""
    assert ("nan" in picture(run(page, IMPORTS + source))) != stabilize
    assert page.text_content("#printed") == ("800.0 -1.0\n" if stabilize else "inf nan\n")
    steps = show(page, "steps").frame_locator("#steps iframe").locator("ol")
    assert ("nan" in steps.text_content()) != stabilize
    assert trained(page) == f"Cost {'501.0' if stabilize else 'not finite'} at step 300"
    assert field(page, "z").input_value() == ("-500" if stabilize else "")


def test_the_overflowing_sigmoid_has_the_code_that_its_picture_shows(page):
    source = SAMPLES["overflow"].read_text()
    for stabilize in (False, True):
        show(run(page, source.replace("= False", f"= {stabilize}")), "code")
        code = page.text_content("#numpy")
        assert ("softplus" in code or "sigmoid" in code or "logaddexp" in code) == stabilize
    assert "Set it once" in run(page, "stabilize = 1 > 2").text_content("#error")


@pytest.mark.parametrize(
    ("source", "hint"),
    [
        ("w = theano.shared(3)\ncost = w ** 2", "w holds int64, so it has no gradient"),
        ("w, b = theano.shared(3), theano.shared(1.0)\ncost = w * b", "write shared(3.0)"),
        ("w = theano.shared(np.arange(2))\ncost = w.sum()", "an array of floats"),
        ("n = T.lscalar()\ncost, values = n ** 2, {n: 3}", "T.dscalar"),
        ("n, w = T.lscalar(), theano.shared(3.0)\ncost, values = w * n, {n: 3}", ""),
        ("cost = theano.shared(3.0) * T.shared_randomstreams.RandomStreams(1).uniform(())", ""),
    ],
)
def test_an_integer_in_place_of_a_parameter_gets_a_hint(page, source, hint):
    notice = run(page, IMPORTS + source).inner_text("#notice")
    assert hint in notice and page.is_visible("#notice") == bool(hint)
    assert page.text_content("#error") == "" and picture(page)


def test_a_program_reaches_no_other_server(page, other_server):
    source = f"""import js
request = js.XMLHttpRequest.new()
request.open("GET", {other_server.url!r}, False)
request.send()"""
    assert "Line 4" in run(page, source).text_content("#error")
    assert other_server.requests == []  # and `faults` shows that it was the page that refused


def test_on_a_phone_it_shows_its_progress_and_fits(visit):
    screen = {"width": 390, "height": 844}
    page = visit("playground/#sample=logistic", viewport=screen, has_touch=True, is_mobile=True)
    page.wait_for_function("document.getElementById('progress').value > 0")
    assert picture(settled(page)) and not page.is_visible("#loading")
    assert page.evaluate("document.getElementById('progress').value") == 1
    assert_legible(page)
    for control in ("#tab-steps", "#tab-compiler", "#tab-code", "#train"):
        page.tap(control)
        assert settled(page).evaluate("document.documentElement.scrollWidth") <= 390
    plane = page.locator("#plane").bounding_box()
    assert plane["y"] >= 0 and plane["y"] + plane["height"] <= 844 and page.faults == []
    page.context.close()


def test_a_file_that_does_not_load_is_named(visit):
    page = visit("index.html")
    page.context.route("**/numpy-*.whl", lambda route: route.fulfill(status=503))
    page.click("a.playground")
    page.wait_for_selector("#error:has-text('.whl gave status 503')")
    assert program(page) == SAMPLES["scalar"].read_text()
    page.context.close()
