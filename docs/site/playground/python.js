// The page's end of the worker. Requests are answered in the order in which they were made.
export class Python {
  #waiting = [];
  #worker = null;
  isReady = false;

  // `listener` hears of progress and of printed text.
  constructor(listener) {
    this.listener = listener;
  }

  start() {
    // A worker made from a blob is bound by the page's policy, which allows no other host.
    const source = `import ${JSON.stringify(new URL("worker.js", import.meta.url))};`;
    const url = URL.createObjectURL(new Blob([source], { type: "text/javascript" }));
    const broken = (cause) => this.stop({ text: `Python has stopped: ${cause}\nRun starts it again.` });
    this.#worker = new Worker(url, { type: "module" });
    this.#worker.onerror = (event) => broken(event.message ?? "its files could not be loaded.");
    this.#worker.onmessage = ({ data }) => {
      if (data.broken) return broken(data.broken);
      if (data.reply) return this.#waiting.shift()?.(data.reply);
      this.isReady ||= Boolean(data.ready);
      this.listener(data);
    };
  }

  // Gives what the method `name` of session.py returns, or throws its { text, line }.
  async ask(name, ...parameters) {
    if (!this.#worker) this.start();
    this.#worker.postMessage([name, ...parameters]);
    const { result, error } = await new Promise((resolve) => this.#waiting.push(resolve));
    if (error) throw error;
    return result;
  }

  get isBusy() {
    return this.#waiting.length > 0;
  }

  // Only ending the worker stops an endless loop. Whoever is waiting gets `error`.
  stop(error) {
    this.#worker?.terminate();
    this.#worker = null;
    this.isReady = false;
    for (const resolve of this.#waiting.splice(0)) resolve({ error });
    this.listener({ stopped: error });
  }
}
