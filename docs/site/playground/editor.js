// The program's text, and where it comes from: a sample or a link, which the address names.
// The browser keeps the edits to each, so that neither a reload nor another choice loses them.
import { samples } from "./contents.js";

const byId = (id) => document.getElementById(id);
const chooser = byId("samples"), reset = byId("reset");
export const editor = CodeMirror.fromTextArea(byId("source"), {
  mode: "python",
  lineNumbers: true,
  indentUnit: 4,
  screenReaderLabel: "The program. Escape leaves the editor.",
  extraKeys: { Tab: "indentMore", "Shift-Tab": "indentLess", Esc: () => byId("run").focus() },
});
let original, key;

// A browser may refuse storage. The edits then last as long as the page.
const edits = new Map();
function recalled() {
  try {
    return edits.get(key) ?? localStorage.getItem(key);
  } catch {
    return null;
  }
}
function keep() {
  const text = editor.getValue();
  reset.hidden = text === original;
  edits.set(key, text);
  try {
    if (text === original) localStorage.removeItem(key);
    else localStorage.setItem(key, text);
  } catch {}
}

// Show what the address names. Only a sample as we wrote it may run unasked.
export function openAddress() {
  const address = new URLSearchParams(location.hash.slice(1)), linked = address.get("program");
  const sample = samples.find(({ name }) => name === address.get("sample")) ?? samples[0];
  original = linked ?? sample.source;
  key = `minitheano ${linked === null ? "sample " + sample.name : "program " + linked}`;
  if (linked !== null) {
    chooser.options[samples.length] = new Option("From a link", new URLSearchParams({ program: linked }));
  }
  chooser.selectedIndex = linked === null ? samples.indexOf(sample) : samples.length;
  editor.setValue(recalled() ?? original);
  editor.clearHistory();
  return { mayRun: linked === null && editor.getValue() === original };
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
reset.onclick = () => editor.setValue(original); // which Ctrl+Z undoes
editor.on("change", keep);
new ResizeObserver(() => editor.refresh()).observe(byId("program"));
