// The edits that the browser keeps. A `program` is the name of a sample or of a link.
//
// Each text is stored under a key of its own, so two tabs never write over each other. While the
// reader types, the new text replaces the one before it, but only if this page stored that one.

// One of the browser's stores. What it refuses to keep lasts as long as the page.
class Store {
  refused = new Map();

  constructor(name) {
    this.name = name;
  }

  #use(action) {
    try {
      return action(window[this.name]);
    } catch {
      return null;
    }
  }

  keys() {
    return [...(this.#use(Object.keys) ?? []), ...this.refused.keys()];
  }

  get(key) {
    return this.refused.get(key) ?? this.#use((store) => store.getItem(key));
  }

  set(key, text) {
    this.refused.set(key, text);
    this.#use((store) => {
      store.setItem(key, text);
      this.refused.delete(key);
    });
  }

  remove(key) {
    this.refused.delete(key);
    this.#use((store) => store.removeItem(key));
  }
}

const inBrowser = new Store("localStorage"), inTab = new Store("sessionStorage");

export class Edits {
  #typed = null; // the key of the text that the next keystroke replaces

  constructor(program, original) {
    this.original = original;
    this.lastKey = `minitheano ${program}`;
    this.prefix = `minitheano edit of ${JSON.stringify(program)} `;
    this.#add(inBrowser.get(this.lastKey) ?? original); // which may be stored nowhere else
  }

  // What this tab last showed or, in a new tab, what any tab did.
  get last() {
    return inTab.get(this.lastKey) ?? inBrowser.get(this.lastKey) ?? this.original;
  }

  // Every text that is kept, the newest first.
  get all() {
    const keys = inBrowser.keys().filter((key) => key.startsWith(this.prefix));
    const edits = keys.map((key) => ({ text: key.slice(this.prefix.length), time: Number(inBrowser.get(key)) }));
    return edits.sort((a, b) => b.time - a.time);
  }

  isRefused(text) {
    return inBrowser.refused.has(this.prefix + text);
  }

  keep(text) {
    if (this.#typed) inBrowser.remove(this.#typed);
    this.#typed = this.#add(text);
    inTab.set(this.lastKey, text);
    inBrowser.set(this.lastKey, text);
  }

  // The present text stays on offer, whatever follows it.
  setAside(text) {
    this.#add(text);
    this.#typed = null;
  }

  // Gives the text's key, if the text is new.
  #add(text) {
    const key = this.prefix + text;
    if (text === this.original || !text.trim() || inBrowser.get(key) !== null) return null;
    inBrowser.set(key, String(Date.now()));
    return key;
  }
}
