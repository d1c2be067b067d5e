// One note, rendered, with its cited lines marked, its outline and its neighbours.

import { copyButton, dateOf, el, fileName, kindBadge, message } from "./dom.js";
import { atItsLines, snippet } from "./results.js";
import { NO_FILTERS, NO_NOTE, go, link, noteLink, renewLinks, request, routeAddress } from "./state.js";

const SHOWN_ELSEWHERE = ["title", "date", "kind", "type", "tags", "supersedes", "recall_digest", "recall_id", "sentence_id", "evidence"];
const LEAST_HEADINGS = 3;

// The server escapes all that the note says, and the page's policy allows no inline script.
function fromServer(tag, attributes, html, note) {
  const node = el(tag, attributes);
  node.innerHTML = html;
  for (const anchor of node.querySelectorAll("a[data-link]")) {
    const { link: target, ref } = anchor.dataset;
    if (anchor.textContent === target && Object.hasOwn(note.blocks, target)) anchor.textContent = note.blocks[target];
    if (note.missing_links.includes(target)) {
      anchor.replaceWith(el("span", { class: "missing", title: `No note is called ${ref}` }, [...anchor.childNodes]));
    } else {
      anchor.dataset.go = JSON.stringify({ ...NO_NOTE, note: note.ref, link: target });
    }
  }
  for (const label of node.querySelectorAll("[data-image]")) {
    const src = routeAddress("image", { ref: note.ref, link: label.dataset.image });
    const image = el("img", { src, alt: label.textContent, onerror: () => image.replaceWith(label) });
    label.replaceWith(image);
  }
  return node;
}

function body(note) {
  const rendered = fromServer("div", { class: "prose" }, note.html, note);
  if (rendered.firstElementChild?.matches("h1") && rendered.firstElementChild.textContent === note.title) {
    rendered.firstElementChild.remove();
  }
  return rendered;
}

function properties(note) {
  const shown = note.properties.filter(
    ([key, html]) => html && (!SHOWN_ELSEWHERE.includes(key.toLowerCase()) || html.includes("data-link")),
  );
  const rows = shown.map(([key, html]) => [el("dt", {}, key), fromServer("dd", {}, html, note)]);
  return rows.length > 0 && el("dl", { "data-line": 1, "data-end": note.body_line - 1 }, rows);
}

function outline(note) {
  const headings = note.outline.filter(({ level, text }) => level > 1 || text !== note.title);
  if (headings.length < LEAST_HEADINGS) return false;
  const top = headings.reduce((least, { level }) => Math.min(least, level), 6);
  const entry = ({ level, text, line }) =>
    el("li", { css: { "--depth": level - top } }, el("a", link({ lines: `${line}-${line}`, words: "" }), text));
  return el("details", { class: "outline" }, el("summary", {}, "Outline"), el("ul", {}, headings.map(entry)));
}

function succession(note) {
  const named = (path) => el("a", { ...noteLink(path), title: path }, note.titles[path] ?? fileName(path));
  return [
    note.superseded_by && el("p", { class: "message warn" }, "Replaced by ", named(note.superseded_by)),
    note.amended_by.map((path) => el("p", { class: "message warn" }, "Amended by ", named(path))),
    note.replaces.map((path) => el("p", { class: "message" }, "Replaces ", named(path))),
    note.replaces_more > 0 && message(`and ${note.replaces_more} more`),
  ];
}

function neighbours(heading, name, items, linkTo) {
  const entry = (item) => el("li", {}, el("a", linkTo(item), item.title), snippet(item));
  return items.length ? [el("h2", {}, heading), el("ul", { class: name }, items.map(entry))] : [];
}

// They come after the note is on the screen.
function related(note) {
  const section = el("div");
  request("related", { ref: note.ref }).then(
    ({ items }) => {
      section.append(...neighbours("Related", "related", items, (item) => noteLink(item.ref)));
      renewLinks();
    },
    (error) => section.append(message(error.message)),
  );
  return section;
}

const closeButton = () => el("button", { class: "close", "aria-label": "Close the note", onclick: () => go(NO_NOTE) }, "×");

// With `followed`, the note is the one that this link in it leads to.
export async function readerView(reference, followed) {
  let note;
  try {
    note = await request("note", { ref: reference, ...(followed ? { link: followed } : {}) });
  } catch (error) {
    const name = followed ? followed.split(/[|#]/)[0] : fileName(reference);
    const mentions = el("a", link({ view: "graph", entity: name, ...NO_NOTE }), "See the notes that mention it");
    return [closeButton(), message(error.message, "warn"), mentions];
  }
  const lines = note.linked_line ? `${note.linked_line}-${note.linked_line}` : "";
  return [
    closeButton(),
    el("h1", { "data-arrived": JSON.stringify({ note: note.ref, lines }) }, note.title),
    el(
      "div",
      { class: "meta" },
      kindBadge(note.kind),
      dateOf(note),
      note.status !== "active" && el("span", {}, note.status),
      note.tags.map((tag) => el("a", link({ ...NO_FILTERS, view: "timeline", tag }), `#${tag}`)),
    ),
    el("p", { class: "file" }, note.path, " ", copyButton(note.path)),
    succession(note),
    properties(note),
    outline(note),
    body(note),
    neighbours("Linked from", "backlinks", note.linked_from, atItsLines),
    related(note),
  ];
}

// Tab then goes on from the cited place, and not from the top.
export function focusReader(reader) {
  const cited = reader.querySelector(".cited");
  cited?.setAttribute("tabindex", -1);
  (cited ?? reader).focus({ preventScroll: true });
}

export function markCited(reader, { lines = "", words = "" }) {
  const content = reader.firstElementChild;
  if (!content || content.dataset.cited === lines + words) return;
  content.dataset.cited = lines + words;
  const [first, last] = lines.split("-").map(Number);
  const blocks = [...reader.querySelectorAll("[data-line]")];
  const touched = blocks.filter(({ dataset }) => Number(dataset.line) <= last && Number(dataset.end) >= first);
  // An item's own words stand on its first line, above its sub-items.
  const isCited = (block) =>
    (block.matches("li") && Number(block.dataset.line) >= first && block.querySelector("li")) ||
    !touched.some((other) => other !== block && block.contains(other));
  const cited = touched.filter(isCited);
  for (const block of blocks) block.classList.toggle("cited", cited.includes(block));
  for (const mark of reader.querySelectorAll(".prose mark")) mark.replaceWith(...mark.childNodes);
  const shown = markWords(cited, words) ?? cited[0];
  if (shown) shown.scrollIntoView({ block: "start" });
  else reader.scrollTop = 0;
}

// The words come from the note's source, so only letters and digits are compared. Returns the first mark.
function markWords(blocks, words) {
  const isLetter = (letter) => /[\p{L}\p{N}]/u.test(letter);
  const wanted = words.replaceAll(/\]\([^()\s]*\)|\[\[[^[\]|]*\|/g, "").split("").filter(isLetter).join("");
  const letters = [];
  for (const block of blocks.filter((each) => !blocks.some((other) => other !== each && other.contains(each)))) {
    const walker = document.createTreeWalker(block, NodeFilter.SHOW_TEXT);
    for (let node = walker.nextNode(); node; node = walker.nextNode()) {
      node.data.split("").forEach((letter, offset) => isLetter(letter) && letters.push({ node, offset, letter }));
    }
  }
  const start = wanted ? letters.map(({ letter }) => letter).join("").indexOf(wanted) : -1;
  if (start < 0) return undefined;
  const found = letters.slice(start, start + wanted.length);
  const marks = [...new Set(found.map(({ node }) => node))].map((node) => {
    const range = new Range();
    range.setStart(node, node === found[0].node ? found[0].offset : 0);
    range.setEnd(node, node === found.at(-1).node ? found.at(-1).offset + 1 : node.length);
    const mark = el("mark");
    range.surroundContents(mark);
    return mark;
  });
  return marks[0];
}
