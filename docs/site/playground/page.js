// The controls and the views. A program can make the worker say anything, so nothing from it
// becomes HTML here: it is text, an image, typeset by KaTeX, or in a sandboxed frame.
import katex from "./vendor/katex/katex.mjs";
import { editor, link, markLine, openAddress } from "./editor.js";
import { curveColour, plotCosts, plotPlane } from "./plots.js";
import { Python } from "./python.js";

const FRAMES = 60, STEPS_PER_FRAME = 5, FRAME_TIME = 40; // milliseconds, at least
const DIVERGED = "The cost is no longer finite. Press Run to start again, and try a smaller learning rate.";
const byId = (id) => document.getElementById(id);
const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
const tabs = [...document.querySelectorAll("[role=tab]")];

let tab = "picture";
let state = null; // what session.py says of the program that has run, or null if none has
let source = null; // the text of that program
let fresh = new Set(); // the views that show the present numbers
let training = null; // a token for the one loop that may train, or null if none may
let activities = 0;
// A curve has the `costs` of one run, and each of the `settings` that it was trained with in turn.
const MOST_EARLIER = 3, newCurve = (number) => ({ number, costs: [], settings: [] });
let curve = newCurve(1), earlier = [];

const isOutdated = () => state !== null && editor.getValue() !== source;

const python = new Python(({ loaded, bytes, printed, stopped }) => {
  if (printed !== undefined) return byId("printed").append(String(printed));
  if (stopped) forget("Press Run to start again.");
  if (stopped?.text) showError(stopped);
  if (loaded) {
    const megabytes = (count) => (count / 1e6).toFixed(1);
    byId("progress").value = loaded / bytes;
    byId("stage").textContent =
      loaded < bytes ? `Loading Python: ${megabytes(loaded)} of ${megabytes(bytes)} MB` : "Starting Python";
  }
  byId("loading").hidden = python.isReady || Boolean(stopped);
  showStatus();
});

function showStatus() {
  const work = training ? "Training" : activities ? "Running" : "Ready";
  byId("status").textContent = byId("loading").hidden ? work : "Loading";
  byId("stop").disabled = !activities || Boolean(training) || !python.isReady;
  byId("train").textContent = training ? "Pause" : "Train";
  byId("train").hidden = byId("tab-training").hidden = !state?.trains;
  document.body.classList.toggle("empty", !state && !activities);
  document.body.classList.toggle("outdated", isOutdated());
  byId("outdated").hidden = !isOutdated();
  byId("moving").hidden = !training || tab === "training";
  byId("fields").inert = !state || isOutdated();
}

function showError({ text = "", line = null }) {
  byId("error").textContent = (line ? `Line ${line}: ` : "") + text;
  if (text && document.body.matches(".wide")) byId("wide").click();
  markLine(line);
}

// Whatever the reader starts goes through here, so that it can be stopped, and its error is shown.
async function activity(work) {
  activities++;
  showStatus();
  try {
    await work();
  } catch (error) {
    if (!error.isStop) showError(error instanceof Error ? { text: String(error) } : error);
  } finally {
    activities--;
    showStatus();
  }
}

// A painter for a view that is a whole page.
const framed = (id, title) => (srcdoc) =>
  byId(id).replaceChildren(element("iframe", { title, sandbox: "allow-scripts", srcdoc }));

const painters = {
  async picture(svg) {
    const image = byId("graph");
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    await image.decode().catch(() => {}); // a newer picture has taken its place
    image.style.setProperty("--natural", `${image.naturalWidth}px`);
    image.style.setProperty("--ratio", image.naturalWidth / image.naturalHeight);
  },
  formulas(groups) {
    const options = { displayMode: true, fleqn: true, throwOnError: false, strict: false };
    groups.forEach((latex, k) => katex.render(latex, byId(k ? "gradients" : "results"), options));
  },
  steps: framed("steps", "The steps"),
  compiler: framed("compiler", "The compiler's steps"),
  code: (source) => CodeMirror.runMode(source, "python", byId("numpy")),
  training({ costs: more, plane, fields, settings }) {
    const { costs } = curve;
    costs.push(...more);
    if (more.length && settings && settings !== curve.settings.at(-1)) curve.settings.push(settings);
    showCurves();
    updateFields(fields);
    if (more.includes(null)) byId("notice").textContent = DIVERGED;
    const last = costs.at(-1)?.toPrecision(4) ?? "not finite";
    byId("count").textContent = costs.length ? `Cost ${last} at step ${costs.length}` : "Cost";
    byId("boundary").hidden = !plane;
    if (plane) plotPlane(byId("plane"), plane);
  },
};

function showCurves() {
  const curves = [...earlier, curve].filter(({ costs }) => costs.length);
  plotCosts(byId("costs"), curves);
  byId("legend").replaceChildren(...curves.map(({ number, settings }) => {
    const textContent = `Run ${number}${settings.length ? ": " : ""}${settings.join(", then ")}`;
    return element("span", { textContent, style: `--colour: ${curveColour(number)}` });
  }));
  byId("wipe").hidden = !earlier.length;
}

// Only what can be seen is computed. Until then, a view that is out of date is dimmed.
async function refresh() {
  if (training) return; // the view would be out of date at once
  const mine = fresh;
  for (const name of tab === "picture" ? ["picture", "formulas"] : [tab]) {
    if (!state || mine !== fresh || mine.has(name)) continue;
    const result = await python.ask(name);
    if (mine !== fresh) return;
    await painters[name](result);
    mine.add(name);
    byId(name).classList.remove("stale");
  }
}

function outdate() {
  fresh = new Set();
  for (const name in painters) byId(name).classList.add("stale");
}

function forget(notice = "") {
  [state, training] = [null, null];
  if (curve.costs.length) [earlier, curve] = [[...earlier, curve].slice(-MOST_EARLIER), newCurve(curve.number + 1)];
  byId("notice").textContent = notice;
  outdate();
  showStatus();
}

function choose(name) {
  tab = name;
  for (const button of tabs) {
    button.ariaSelected = button.id === `tab-${name}`;
    byId(button.getAttribute("aria-controls")).hidden = button.ariaSelected === "false";
  }
}

function showFields() {
  const groups = (state?.fields ?? []).map(({ number, name, rows }) => {
    const grid = element("div");
    grid.style.gridTemplateColumns = `repeat(${rows[0].length}, auto)`;
    rows.flat().forEach((_, position, all) => {
      const ariaLabel = all.length > 1 ? `${name}, entry ${position}` : name;
      const field = element("input", { type: "number", step: "any", ariaLabel });
      field.onchange = () => activity(async () => {
        showError({});
        await python.ask("change", number, position, field.value);
        outdate();
        await refresh();
      });
      grid.append(field);
    });
    const group = element("div", { className: "array" });
    group.append(element("span", { textContent: name }), grid);
    return group;
  });
  byId("fields").replaceChildren(...groups);
  updateFields(state?.fields ?? []);
}

// A field for numbers cannot hold nan or inf, so those are shown as its placeholder.
function updateFields(fields) {
  const texts = fields.flatMap(({ rows }) => rows.flat());
  byId("fields").querySelectorAll("input").forEach((field, k) => {
    if (field === document.activeElement && training) return; // the reader is typing in it
    [field.value, field.placeholder] = Number.isFinite(Number(texts[k])) ? [texts[k], ""] : ["", texts[k]];
  });
}

// The program before may be in an endless loop, so one that is slow to finish is stopped.
let latest = 0;
async function clear(notice) {
  const mine = ++latest;
  forget();
  for (let wait = 0; wait < 20 && python.isBusy && python.isReady; wait++) await pause(50);
  if (mine !== latest) return false;
  if (python.isBusy && python.isReady) stop();
  forget(notice);
  showError({});
  byId("printed").replaceChildren();
  return true;
}

const pause = (time) => new Promise((resolve) => setTimeout(resolve, time));

async function run() {
  const text = editor.getValue();
  if (!(await clear())) return;
  const mine = latest;
  await python.ask("ready");
  if (mine !== latest) return;
  const result = await python.ask("run", text);
  if (mine !== latest) return;
  [state, source] = [result, text];
  showFields();
  if (!state) return forget("Name a scalar variable cost, and its graph appears here.");
  byId("notice").textContent = state.hints.join(" ");
  if (tab === "training" && !state.trains) choose("picture");
  showStatus();
  await refresh();
}

async function train() {
  if (isOutdated()) await run();
  if (!state?.trains || isOutdated()) return;
  const mine = state, token = (training = Symbol());
  choose("training");
  byId("right").scrollIntoView({ block: "nearest" }); // on a phone, it is below the program
  showStatus();
  try {
    for (let frame = 0; frame < FRAMES && training === token; frame++) {
      const paced = pause(FRAME_TIME), result = await python.ask("training", STEPS_PER_FRAME);
      if (state !== mine) return;
      outdate();
      painters.training(result);
      byId("training").classList.remove("stale");
      await paced;
    }
  } finally {
    if (training === token) training = null;
  }
  if (state !== mine || training) return; // a later loop has taken over
  const { fields } = await python.ask("state");
  if (state !== mine) return;
  updateFields(fields);
  await refresh();
}

function pauseTraining() {
  training = null;
  showStatus();
}

function stop() {
  python.stop({ isStop: true });
  python.start();
}

async function open() {
  [earlier, curve] = [[], newCurve(1)]; // another program's costs are nothing to compare with
  if (openAddress().mayRun) return activity(run);
  await clear("This program has not run. Read it, and then press Run.");
  byId("fields").replaceChildren();
  showStatus();
}

byId("run").onclick = () => activity(run);
byId("train").onclick = () => (training ? pauseTraining() : activity(train));
editor.on("change", pauseTraining);
byId("stop").onclick = stop;
byId("share").onclick = () => {
  byId("link").value = link();
  byId("sharing").showModal();
  byId("link").select();
};
byId("copy").hidden = !navigator.clipboard;
byId("copy").onclick = () => navigator.clipboard.writeText(byId("link").value);
byId("graph").onclick = () => byId("zoom").click();
byId("zoom").onclick = () => {
  byId("zoom").textContent = byId("picture").classList.toggle("whole") ? "Enlarge" : "Show all";
};
byId("jump").onclick = () => byId("formulas").scrollIntoView();
byId("wipe").onclick = () => ((earlier = []), showCurves());
byId("wide").onclick = () => {
  const isWide = document.body.classList.toggle("wide");
  byId("wide").textContent = `${isWide ? "Show" : "Hide"} the program`;
};
for (const button of tabs) {
  button.onclick = () => (choose(button.id.replace("tab-", "")), activity(refresh));
}
addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || !(event.ctrlKey || event.metaKey)) return;
  event.preventDefault();
  activity(run);
});
addEventListener("hashchange", open);
python.start();
open();
