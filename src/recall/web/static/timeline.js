// Notes, and the entries of running logs, over time: a chart of every month, then the notes.

import { el, kindBadge, kindColour, message } from "./dom.js";
import { card, notices } from "./results.js";
import { FILTERS, link, pick, request } from "./state.js";

const PAGE = 200;
const MOST_LANES = 10;

function grouped(items, keyOf) {
  const groups = new Map();
  for (const item of items) groups.set(keyOf(item), [...(groups.get(keyOf(item)) ?? []), item]);
  return [...groups];
}

const monthName = (month, form = { year: "numeric", month: "long" }) =>
  new Date(`${month}-15`).toLocaleDateString(undefined, form);
const monthLink = (month, changes = {}) => link({ since: month, until: month, top: "", ...changes });
const total = (counts) => counts.reduce((sum, { notes }) => sum + notes, 0);

function lanes(counts) {
  const [first, last] = [counts[0].month, counts.at(-1).month];
  const span = Date.parse(last) - Date.parse(first);
  const most = counts.reduce((largest, { notes }) => Math.max(largest, notes), 1);
  const dot = ({ month, kind, notes }) =>
    el("a", {
      class: "dot",
      tabindex: -1,
      "aria-hidden": "true",
      title: `${monthName(month)}: ${notes}`,
      css: { left: `${span ? ((Date.parse(month) - Date.parse(first)) / span) * 100 : 50}%`, "--share": Math.sqrt(notes / most) },
      ...monthLink(month, { kind }),
    });
  const kinds = grouped(counts, ({ kind }) => kind).sort((a, b) => total(b[1]) - total(a[1]));
  return el(
    "div",
    { class: "lanes" },
    kinds.slice(0, MOST_LANES).map(([kind, months]) => [
      el("a", link({ kind }), kindBadge(kind)),
      el("div", { class: "lane", css: kindColour(kind) }, months.map(dot)),
    ]),
    el("div", { class: "axis" }, [...new Set([first, last])].map((month) => el("span", {}, monthName(month)))),
  );
}

function calendar(counts, { since, until }) {
  const chip = ([month, own]) =>
    el(
      "a",
      { ...monthLink(month), "aria-current": since === month && until === month, "aria-label": monthName(month) },
      monthName(month, { month: "short" }),
      el("small", {}, total(own)),
    );
  const years = grouped(counts, ({ month }) => month.slice(0, 4)).reverse();
  const row = ([year, own]) => el("div", { class: "chips" }, el("strong", {}, year), grouped(own, ({ month }) => month).map(chip));
  return el("div", { class: "calendar" }, years.map(row));
}

export async function timelineView(now) {
  const count = Number(now.top) || PAGE;
  const found = await request("recent", { ...pick(FILTERS), top: count, entries: 1 });
  // The chart keeps every month, so that another can be chosen.
  const counts = await request("months", pick(FILTERS.filter((name) => name !== "since" && name !== "until")));
  return [
    notices(found),
    counts.length > 0 && [lanes(counts), calendar(counts, now)],
    !found.items.length && message("No notes."),
    grouped(found.items, (item) => item.date.slice(0, 7)).map(([month, items]) => [
      el("h2", {}, monthName(month)),
      el("div", { class: "compact" }, items.map(card)),
    ]),
    found.items.length === count && el("p", { class: "message" }, el("a", { id: "more", ...link({ top: count + PAGE }) }, "Older notes")),
  ];
}
