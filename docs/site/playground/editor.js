// The program's text, and where it comes from: a sample or a link, which the address names.
import { samples } from "./contents.js";
import { Edits } from "./edits.js";

const byId = (id) => document.getElementById(id);
const chooser = byId("samples"), reset = byId("reset"), earlier = byId("earlier");
export const editor = CodeMirror.fromTextArea(byId("source"), {
  mode: "python",
  lineNumbers: true,
  indentUnit: 4,
  screenReaderLabel: "The program. Escape leaves the editor.",
  extraKeys: { Tab: "indentMore", "Shift-Tab": "indentLess", Esc: () => byId("run").focus() },
});
let edits;

// Show what the address names. Only a sample as we wrote it may run unasked.
export function openAddress() {
  const address = new URLSearchParams(location.hash.slice(1)), linked = address.get("program");
  const sample = samples.find(({ name }) => name === address.get("sample")) ?? samples[0];
  edits?.setAside(editor.getValue());
  if (linked === null) {
    edits = new Edits(`sample ${sample.name}`, sample.source);
    chooser.selectedIndex = samples.indexOf(sample);
    editor.setValue(edits.last);
  } else {
    edits = new Edits(`program ${linked}`, CodeMirror.splitLines(linked).join("\n"));
    chooser.options[samples.length] = new Option("From a link", new URLSearchParams({ program: linked }));
    chooser.selectedIndex = samples.length;
    editor.setValue(edits.original);
  }
  editor.clearHistory();
  return { mayRun: linked === null && editor.getValue() === edits.original };
}

// The list labels each earlier edit with its time, and its first line that the editor now lacks.
function showEdits() {
  const present = editor.getValue(), lines = new Set(present.split("\n"));
  const options = edits.all.filter(({ text }) => text !== present).map(({ text, time }) => {
    const when = new Date(time).toLocaleString([], { dateStyle: "short", timeStyle: "short" });
    const line = text.split("\n").find((line) => !lines.has(line)) ?? "";
    return new Option(`${when}  ${line.slice(0, 50)}`, text);
  });
  earlier.replaceChildren(new Option("Bring back my edits", ""), ...options);
  earlier.hidden = !options.length;
  reset.hidden = present === edits.original;
  const edited = edits.isRefused(present) ? "Edited, but the browser will not keep it" : "Edited";
  byId("edited").textContent = reset.hidden ? "Not edited" : edited;
}

function replaceText(text) {
  edits.setAside(editor.getValue());
  editor.setValue(text);
}

export function link() {
  return new URL(`#${new URLSearchParams({ program: editor.getValue() })}`, location).href;
}

let marked = null;
export function markLine(number) {
  if (marked) editor.removeLineClass(marked, "background", "faulty");
  marked = number ? editor.addLineClass(number - 1, "background", "faulty") : null;
  if (marked) editor.scrollIntoView({ line: marked.lineNo(), ch: 0 }, 40);
}

chooser.append(...samples.map(({ name, title }) => new Option(title, `sample=${name}`)));
chooser.onchange = () => (location.hash = chooser.value);
reset.onclick = () => replaceText(edits.original);
earlier.onchange = () => replaceText(earlier.value);
editor.on("change", () => {
  edits.keep(editor.getValue());
  showEdits();
});
addEventListener("storage", showEdits); // another tab has made an edit
addEventListener("pagehide", () => edits.setAside(editor.getValue()));
new ResizeObserver(() => editor.refresh()).observe(byId("program"));
