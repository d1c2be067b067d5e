// Keeps the page in step with the address, and handles the keyboard.

import { el, message } from "./dom.js";
import { graphView } from "./graph.js";
import { markCited, readerView } from "./reader.js";
import { searchView } from "./results.js";
import { address, ask, go, state } from "./state.js";
import { statusView } from "./status.js";
import { timelineView } from "./timeline.js";

const VIEWS = { search: searchView, timeline: timelineView, graph: graphView, status: statusView };
const TYPING_PAUSE_MS = 90;
const [query, filters, view, reader] = ["q", "filters", "view", "reader"].map((id) => document.getElementById(id));
const drawn = new Map(); // each container, and the state that it shows or is loading

// Fills a container unless it shows that state already. An answer that was overtaken by a later one is dropped.
async function fill(container, key, build) {
  if (drawn.get(container) === key) return false;
  drawn.set(container, key);
  container.setAttribute("aria-busy", "true");
  const content = await build().catch((error) => message(error.message, "warn"));
  if (drawn.get(container) !== key) return false;
  container.replaceChildren(el("div", {}, content));
  container.removeAttribute("aria-busy");
  return true;
}

const viewName = (now) => (Object.hasOwn(VIEWS, now.view) ? now.view : "search");
const showView = (name) => go({ view: name === "search" ? "" : name });

function showControls(now) {
  document.body.dataset.view = viewName(now);
  document.title = now.q ? `${now.q} · recall` : "recall";
  if (!typingTimer) query.value = now.q ?? "";
  for (const field of filters.elements) {
    if (field.type === "checkbox") field.checked = Boolean(now[field.name]);
    else field.value = now[field.name] ?? "";
  }
  for (const tab of document.querySelectorAll("nav a")) {
    tab.href = address({ view: tab.dataset.view });
    tab.setAttribute("aria-current", tab.dataset.view === viewName(now));
  }
}

async function draw() {
  const { note, lines, ...rest } = state();
  showControls(rest);
  reader.hidden = !note;
  if (!note) drawn.delete(reader);
  const key = JSON.stringify([rest, viewName(rest) === "graph" && reader.hidden]);
  await Promise.all([
    fill(view, key, () => VIEWS[viewName(rest)](rest)),
    note && fill(reader, JSON.stringify([note, lines]), () => readerView({ note })).then((isNew) => isNew && markCited(reader, lines)),
  ]);
  for (const card of cards()) card.classList.toggle("open", card.dataset.note === state().note);
}

const cards = () => [...view.querySelectorAll(".card")];

function moveBy(step) {
  const all = [query, ...cards()];
  const focused = all.indexOf(document.activeElement);
  const from = focused >= 0 ? focused : all.findIndex((card) => card.classList.contains("open"));
  all[Math.min(Math.max(Math.max(from, 0) + step, 0), all.length - 1)].focus();
}

let typingTimer;

function searchNow() {
  clearTimeout(typingTimer);
  typingTimer = undefined;
  const now = state();
  go({ q: query.value, view: "" }, { replace: viewName(now) === "search" && !now.note });
}

query.addEventListener("input", (event) => {
  clearTimeout(typingTimer);
  if (!event.isComposing) typingTimer = setTimeout(searchNow, TYPING_PAUSE_MS);
});
query.addEventListener("compositionend", searchNow);

async function openFirst() {
  if (typingTimer) searchNow();
  while (view.hasAttribute("aria-busy")) await new Promise((resolve) => setTimeout(resolve, 20));
  cards()[0]?.focus();
  cards()[0]?.click();
}

addEventListener("keydown", (event) => {
  if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
  const isTyping = event.target.matches("input, select");
  const isInList = event.target === query || (!isTyping && !reader.contains(event.target));
  const step = { ArrowDown: 1, ArrowUp: -1, ...(isTyping ? {} : { j: 1, k: -1 }) }[event.key];
  const name = Object.keys(VIEWS)[Number(event.key) - 1];
  if (step && isInList && cards().length) moveBy(step);
  else if (event.key === "Enter" && event.target === query) openFirst();
  else if (event.key === "Escape") state().note ? go({ note: "", lines: "" }) : event.target.blur();
  else if (isTyping) return;
  else if (event.key === "/") query.focus(), query.select();
  else if (event.key === "ArrowRight" && !reader.hidden) reader.focus();
  else if (event.key === "ArrowLeft") moveBy(0);
  else if (name) showView(name);
  else return;
  event.preventDefault();
});

filters.addEventListener("change", ({ target }) => {
  go({ [target.name]: target.type === "checkbox" ? target.checked && "1" : target.value.trim() });
});
filters.addEventListener("submit", (event) => event.preventDefault());
for (const tab of document.querySelectorAll("nav a")) {
  tab.addEventListener("click", (event) => {
    event.preventDefault();
    showView(tab.dataset.view);
  });
}

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});

addEventListener("popstate", draw);
await draw(); // on a new corpus this builds the index, which the list of kinds needs
const { kinds } = await ask("status");
filters.elements.kind.append(...Object.keys(kinds).map((kind) => el("option", { value: kind }, kind)));
filters.elements.kind.value = state().kind ?? "";
