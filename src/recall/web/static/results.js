// The search view, and the cards that the timeline shares.

import { el, fileName, kindBadge, message } from "./dom.js";
import { FILTERS, ask, link, pick } from "./state.js";

const ROUTES = { fulltext: "Words", vector: "Meaning", entity: "Graph", rerank: "Rerank" };

function plain(markdown) {
  return markdown.replace(/\*\*|\[\[|\]\]|`|(?<=^|\n)\s*(?:#{1,6}|>) /g, "").replace(/\n\s*/g, "\n");
}

function snippet({ snippet: text, highlights }) {
  const letters = [...text]; // the offsets count code points
  const pieces = [];
  let done = 0;
  for (const [start, end] of highlights) {
    pieces.push(plain(letters.slice(done, start).join("")), el("mark", {}, letters.slice(start, end).join("")));
    done = end;
  }
  return el("p", { class: "snippet" }, pieces, plain(letters.slice(done).join("")));
}

function scoreBar({ score, score_breakdown: shares }) {
  const parts = Object.entries(shares).filter(([, share]) => share > 0);
  const title = parts.map(([route, share]) => `${ROUTES[route]} ${share.toFixed(2)}`).join(" + ");
  const segments = parts.map(([route, share]) => el("i", { class: route, css: { width: `${share * 100}%` } }));
  return el("span", { class: "score", title }, el("span", { class: "bar" }, segments), score.toFixed(2));
}

export const opening = (item) => link({ note: item.ref, lines: "score" in item ? `${item.line}-${item.end_line}` : "" });

export function card(item) {
  const flags = [
    item.weak && "weak",
    item.replaces && `replaces ${item.replaces.map(fileName).join(", ")}`,
    ["superseded", "deprecated"].includes(item.status) && item.status,
    item.decay_state !== "alive" && item.decay_state,
  ];
  return el(
    "a",
    { class: `card${item.weak ? " weak" : ""}`, "data-note": item.ref, ...opening(item) },
    el("div", { class: "card-head" }, el("h3", {}, item.title), "score" in item && scoreBar(item)),
    snippet(item),
    el(
      "div",
      { class: "meta" },
      kindBadge(item.kind),
      el("time", {}, item.date_source === "mtime" ? `modified ${item.date}` : item.date),
      item.section && el("span", {}, item.section.replaceAll(" > ", " › ")),
      el("span", { class: "file", title: item.citation }, `${fileName(item.ref)}:${item.line}`),
      flags.filter(Boolean).map((flag) => el("span", { class: "flag" }, flag)),
    ),
  );
}

export function notices({ notices: all, hidden }) {
  const counts = Object.entries(hidden).map(([reason, count]) => `${count} ${reason}`);
  const shown = all.filter(({ code }) => !/^(hidden_|weak|no_results|model_chosen)/.test(code));
  return [
    shown.map((notice) => message(notice.message, "warn")),
    counts.length > 0 &&
      el("p", { class: "message" }, `Hidden: ${counts.join(", ")}. `, el("a", link({ hidden: "1" }), "Show")),
  ];
}

export async function searchView({ q }) {
  if (!q?.trim()) {
    const found = await ask("recent", { ...pick(FILTERS), top: 12 });
    return [notices(found), el("h2", {}, "Latest notes"), found.items.map(card), !found.items.length && message("No notes.")];
  }
  const found = await ask("search", pick(["q", "mode", ...FILTERS]));
  const isWeak = !found.items.length || found.items[0].weak;
  const verdict = `${found.items.length ? "No strong match" : "No match"}: this may not be in your notes.`;
  const routes = Object.keys(found.items[0]?.score_breakdown ?? {});
  const legend = routes.map((route) => el("span", {}, el("i", { class: route }), ROUTES[route]));
  return [
    isWeak && message(`${verdict} Try other words or fewer filters.`, "warn"),
    notices(found),
    el("div", { class: "legend" }, legend),
    found.items.map(card),
  ];
}
