// One note, rendered, with its cited lines marked.

import { el, fileName, kindBadge, message } from "./dom.js";
import { ask, go, link } from "./state.js";

const SHOWN_ELSEWHERE = ["title", "date", "kind", "type", "tags", "supersedes"];
const noteLink = (path) => el("a", { ...link({ note: path, lines: "" }), title: path }, fileName(path));

function valueText(value) {
  if (Array.isArray(value)) return value.map(valueText).join(", ");
  if (value && typeof value === "object") return Object.entries(value).map((entry) => entry.map(valueText).join(" ")).join(", ");
  return String(value ?? "").replace(/\[\[|\]\]/g, "");
}

function body(note) {
  const rendered = el("div", {
    class: "prose",
    onclick(event) {
      const reference = event.target.closest("a[data-ref]")?.dataset.ref;
      if (reference === undefined) return;
      event.preventDefault();
      const isRelative = /\.(md|markdown|mdx)$/i.test(reference) && !reference.startsWith("/");
      if (reference) go({ note: isRelative ? note.path.replace(/[^/]*$/, "") + reference : reference, lines: "" });
    },
  });
  rendered.innerHTML = note.html; // the server escapes all that the note says, and the page's policy allows no inline script
  if (rendered.firstElementChild?.matches("h1") && rendered.firstElementChild.textContent === note.title) {
    rendered.firstElementChild.remove();
  }
  return rendered;
}

const closeButton = () =>
  el("button", { class: "close", "aria-label": "Close the note", onclick: () => go({ note: "", lines: "" }) }, "×");

export async function readerView({ note: reference }) {
  let note;
  try {
    note = await ask("note", { ref: reference });
  } catch (error) {
    const mentions = link({ view: "graph", entity: fileName(reference), note: "" });
    return [closeButton(), message(error.message, "warn"), el("a", mentions, "See the notes that mention it")];
  }
  const properties = Object.entries(note.frontmatter).filter(
    ([key, value]) => !SHOWN_ELSEWHERE.includes(key.toLowerCase()) && valueText(value),
  );
  return [
    closeButton(),
    el("h1", {}, note.title),
    el(
      "div",
      { class: "meta" },
      kindBadge(note.kind),
      el("time", {}, note.date_source === "mtime" ? `modified ${note.date}` : note.date),
      note.tags.map((tag) => el("a", link({ view: "timeline", tag }), `#${tag}`)),
    ),
    el("p", { class: "file" }, note.path),
    note.superseded_by && el("p", { class: "message warn" }, "Replaced by ", noteLink(note.superseded_by)),
    note.replaces.map((path) => el("p", { class: "message" }, "Replaces ", noteLink(path))),
    properties.length > 0 &&
      el(
        "dl",
        { "data-line": 1, "data-end": note.body_line - 1 },
        properties.map(([key, value]) => [el("dt", {}, key), el("dd", {}, valueText(value))]),
      ),
    body(note),
    note.backlinks.length > 0 && [
      el("h2", {}, "Linked from"),
      el("ul", { class: "backlinks" }, note.backlinks.map((path) => el("li", {}, noteLink(path)))),
    ],
  ];
}

export function markCited(reader, lines) {
  const [first, last] = (lines ?? "").split("-").map(Number);
  const blocks = [...reader.querySelectorAll("[data-line]")];
  const touched = blocks.filter(({ dataset }) => Number(dataset.line) <= last && Number(dataset.end) >= first);
  const innermost = touched.filter((block) => !touched.some((other) => other !== block && block.contains(other)));
  for (const block of blocks) block.classList.toggle("cited", innermost.includes(block));
  if (innermost.length) innermost[0].scrollIntoView({ block: "center" });
  else reader.scrollTop = 0;
}
