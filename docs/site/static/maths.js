// Typesets the page's mathematics with the playground's copy of KaTeX.
import katex from "../playground/vendor/katex/katex.mjs";

const href = new URL("../playground/vendor/katex/katex.min.css", import.meta.url);
document.head.append(Object.assign(document.createElement("link"), { rel: "stylesheet", href }));
for (const part of document.querySelectorAll(".math")) {
  const latex = part.textContent.trim().slice(2, -2); // Sphinx puts it between \( \) or \[ \]
  katex.render(latex.replace(/\\(begin|end)\{split\}/g, ""), part, {
    displayMode: part.tagName === "DIV",
    throwOnError: false,
    strict: false,
  });
}
