// Python and Graphviz run here, away from the page, which can therefore stop them at any time.
import { Graphviz } from "./vendor/graphviz/index.js";
import { loadPyodide } from "./vendor/pyodide/pyodide.mjs";
import { bytes, wheels } from "./contents.js";

const here = (path) => new URL(path, import.meta.url).href;

// Pyodide reports no progress, so count the bytes of all that it and we fetch.
const plainFetch = fetch;
let loaded = 0;
self.fetch = async (...request) => {
  const response = await plainFetch(...request);
  if (!response.ok) throw new Error(`${response.url} gave status ${response.status}`);
  const write = (chunk) => postMessage({ loaded: (loaded += chunk.length), bytes });
  response.clone().body.pipeTo(new WritableStream({ write }));
  return response;
};

async function start() {
  const read = async (path) => (await fetch(here(path))).arrayBuffer();
  const [pyodide, graphviz, source, ...archives] = await Promise.all([
    loadPyodide({ indexURL: here("vendor/pyodide/") }),
    Graphviz.load(),
    ...["session.py", ...wheels].map(read),
  ]);
  self.fetch = plainFetch;
  const extractDir = pyodide.runPython("import site; site.getsitepackages()[0]");
  for (const archive of archives) pyodide.unpackArchive(archive, "wheel", { extractDir });
  pyodide.FS.writeFile(`${extractDir}/session.py`, new Uint8Array(source));
  pyodide.setStdin({ error: true });
  return pyodide.pyimport("session").Session(
    (dot) => graphviz.dot(dot),
    (printed) => postMessage({ printed }),
  );
}

const started = start();
started.then(() => postMessage({ ready: true }), (error) => postMessage({ broken: String(error) }));
onmessage = async ({ data }) => {
  try {
    postMessage({ reply: JSON.parse((await started).answer(JSON.stringify(data))) });
  } catch (error) {
    postMessage({ broken: String(error) });
  }
};
onunhandledrejection = ({ reason }) => postMessage({ broken: String(reason) });
