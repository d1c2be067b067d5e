// The keyboard.

import { askNow, searchNow } from "./controls.js";
import { focusReader } from "./reader.js";
import { NO_NOTE, go, state } from "./state.js";

export function listenToKeys(list, reader) {
  const query = document.getElementById("q");
  const tabs = document.querySelectorAll("nav a");
  const cards = () => [...list.querySelectorAll(".card")];

  function moveBy(step) {
    const all = [query, ...cards()];
    const focused = all.indexOf(document.activeElement);
    const from = focused >= 0 ? focused : all.findIndex((card) => card.classList.contains("open"));
    all[Math.min(Math.max(Math.max(from, 0) + step, 0), all.length - 1)].focus();
  }

  async function openFirst() {
    if (!state().ask || state().view || query.value !== state().q) searchNow({ isTyped: true }); // an answer stays
    while (list.hasAttribute("aria-busy")) await new Promise((resolve) => setTimeout(resolve, 20));
    if (document.querySelector(".verdict") || !query.value.trim()) return; // a weak hit is not opened unasked
    cards()[0]?.focus();
    cards()[0]?.click();
  }

  function actionFor({ key, target, shiftKey }) {
    const isTyping = target.matches("input:not([type=checkbox]), select");
    const isInList = target === query || (!isTyping && !reader.contains(target));
    const step = { ArrowDown: 1, ArrowUp: -1, ...(isTyping ? {} : { j: 1, k: -1 }) }[key];
    if (step && isInList && cards().length) return () => moveBy(step);
    if (key === "Enter" && target === query) return shiftKey ? askNow : openFirst;
    if (key === "Escape" && state().note) return () => go(NO_NOTE);
    if (key === "Escape" && isTyping) return () => list.focus();
    if (isTyping) return undefined;
    if (key === "/") return () => (query.focus(), query.select());
    if (key === "ArrowRight" && !reader.hidden) return () => focusReader(reader);
    if (key === "ArrowLeft") return () => moveBy(0);
    const tab = tabs[Number(key) - 1];
    return tab && (() => (tab.focus(), tab.click()));
  }

  addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = actionFor(event);
    if (!action) return;
    event.preventDefault();
    action();
  });
}
