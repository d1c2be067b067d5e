// The search box, the filters, the tabs and the theme.

import { afterClick, el, isNarrow } from "./dom.js";
import { FILTERS, NO_FILTERS, NO_NOTE, go, request } from "./state.js";

const TYPING_PAUSE_MS = 90;
const MOST_TAGS = 300;
const [query, filters, clear] = ["q", "filters", "clear"].map((id) => document.getElementById(id));
let typingTimer;

export function showControls(view, now) {
  document.body.dataset.view = view;
  document.title = now.q ? `${now.q} · recall` : "recall";
  if (!typingTimer) query.value = now.q ?? "";
  offerKinds([now.kind]);
  for (const field of filters.querySelectorAll("[name]")) {
    if (field.type === "checkbox") field.checked = Boolean(now[field.name]);
    else if (!field.dataset.isEdited) field.value = now[field.name] ?? "";
  }
  clear.hidden = !FILTERS.some((name) => now[name]);
  for (const tab of document.querySelectorAll("nav a")) tab.setAttribute("aria-current", tab.dataset.view === view);
}

function offerKinds(kinds) {
  const { kind: select } = filters.elements;
  const offered = [...select.options].map((option) => option.value);
  select.append(...kinds.filter((kind) => kind && !offered.includes(kind)).map((kind) => el("option", {}, kind)));
}

export async function suggestFilters() {
  const [{ kinds }, tags] = await Promise.all([request("status"), request("tags")]);
  offerKinds(Object.keys(kinds));
  const options = tags.slice(0, MOST_TAGS).map(({ name }) => el("option", { value: name }));
  document.getElementById("tags").replaceChildren(...options);
}

export function searchNow({ ask = "", isTyped = false } = {}) {
  clearTimeout(typingTimer);
  typingTimer = undefined;
  go({ q: query.value, view: "", top: "", ask, ...(isNarrow() ? NO_NOTE : {}) }, { isTyped });
}

export function askNow() {
  if (query.value.trim()) searchNow({ ask: "1" });
  else query.focus();
}

query.addEventListener("input", (event) => {
  clearTimeout(typingTimer);
  typingTimer = setTimeout(() => event.isComposing || searchNow({ isTyped: true }), TYPING_PAUSE_MS);
});
query.addEventListener("compositionend", () => searchNow({ isTyped: true }));
document.getElementById("ask").addEventListener("click", askNow);

filters.addEventListener("input", ({ target }) => (target.dataset.isEdited = "1"));
filters.addEventListener("change", async ({ target }) => {
  await afterClick();
  delete target.dataset.isEdited;
  go({ [target.name]: target.type === "checkbox" ? target.checked && "1" : target.value.trim(), top: "" });
});
filters.addEventListener("submit", (event) => event.preventDefault());
clear.addEventListener("click", () => {
  filters.elements.kind.focus();
  go(NO_FILTERS);
});

for (const tab of document.querySelectorAll("nav a")) {
  tab.dataset.go = JSON.stringify({ view: tab.dataset.view === "search" ? "" : tab.dataset.view, top: "" });
}
addEventListener("went", ({ detail }) => "view" in detail && !("q" in detail) && suggestFilters().catch(() => {}));

const root = document.documentElement;
root.dataset.theme = localStorage.getItem("theme") ?? "";
document.getElementById("theme").addEventListener("click", () => {
  const isDark = root.dataset.theme ? root.dataset.theme === "dark" : matchMedia("(prefers-color-scheme: dark)").matches;
  root.dataset.theme = isDark ? "light" : "dark";
  localStorage.setItem("theme", root.dataset.theme);
});
