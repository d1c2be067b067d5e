// Notes, and the entries of running logs, over time: a lane for each kind, then the notes month by month.

import { el, kindBadge, kindColour, message } from "./dom.js";
import { card, notices, opening } from "./results.js";
import { FILTERS, link, pick, request } from "./state.js";

const PAGE = 200;
const MOST_LANES = 10;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}

function lanes(items) {
  const days = items.map((item) => Date.parse(item.date));
  const [first, last] = [Math.min(...days), Math.max(...days)];
  const place = (date) => (last === first ? 50 : ((Date.parse(date) - first) / (last - first)) * 100);
  const dot = (item) =>
    el("a", {
      class: "dot",
      tabindex: -1,
      "aria-hidden": "true",
      title: `${item.date} ${item.title}`,
      css: { left: `${place(item.date)}%` },
      ...opening(item),
    });
  const kinds = grouped(items, (item) => item.kind).sort((a, b) => b[1].length - a[1].length);
  const ticks = (last === first ? [0] : [0, 0.5, 1]).map((share) => new Date(first + (last - first) * share));
  return el(
    "div",
    { class: "lanes" },
    kinds.slice(0, MOST_LANES).map(([kind, notes]) => [
      el("a", link({ kind }), kindBadge(kind)),
      el("div", { class: "lane", css: kindColour(kind) }, notes.map(dot)),
    ]),
    el("div", { class: "axis" }, ticks.map((tick) => el("span", {}, tick.toISOString().slice(0, 10)))),
  );
}

export async function timelineView({ top }) {
  const count = Number(top) || PAGE;
  const found = await request("recent", { ...pick(FILTERS), top: count, entries: 1 });
  if (!found.items.length) return [notices(found), message("No notes.")];
  const monthName = (month) =>
    new Date(`${month}-15`).toLocaleDateString(undefined, { year: "numeric", month: "long" });
  return [
    notices(found),
    lanes(found.items),
    grouped(found.items, (item) => item.date.slice(0, 7)).map(([month, items]) => [
      el("h2", {}, monthName(month)),
      el("div", { class: "compact" }, items.map(card)),
    ]),
    found.items.length === count && el("p", { class: "message" }, el("a", link({ top: count + PAGE }), "Older notes")),
  ];
}
