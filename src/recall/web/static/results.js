// The search view, and the cards that other views share.

import { copyButton, dateOf, el, fileName, kindBadge, message } from "./dom.js";
import { FILTERS, link, noteLink, pick, request } from "./state.js";

const ROUTES = { fulltext: "Words", vector: "Meaning", entity: "Graph", rerank: "Rerank" };
const MARKUP = /\*\*|\[\[|\]\]|`+|!?\[(?=[^[\]]*\]\()|\]\([^()\s]*\)|\(\([0-9a-f-]{36}\)\)|(?<=^|\n)\s*(?:- )?(?:#{1,6}|>) /g;
// What a reader of the note never sees: comments, and a table's rule and empty rows.
const UNSEEN = /<!--[^]*?(?:-->|$)|(?<=^|\n)\|[-:| ]*(?=\n|$)|(?<=^|\n)\| ?|<\/?(?:br|p|div|span|table|t[rdh]|tbody|thead)\b[^<>]*>|&nbsp;|\\(?=[_*#[\]<>-])/g;
// A snippet is set as one paragraph, so a dot shows where an item or a heading began or ended.
const BREAK = /(?<=\S)\n(?=\s*(?:[-*+]|#{1,6}) )|(?<=(?:^|\n)\s*(?:- )?#{1,6} [^\n]{1,200})\n/g;
const BULLET = /(?<=(?:^|\n)[ \t]*)[-*+] /g;
const PAGE = 20;
const USUAL_STATUSES = ["active", "accepted", "approved"];

// The markup is found in the whole text, since a highlight may lie inside a link.
export function snippet({ snippet: text, highlights = [], title }) {
  // A distilled item opens with its title, and its evidence follows.
  const repeated = title && text.startsWith(`${title}\n`) ? title.length : 0;
  const hidden = new Set(Array(repeated).keys());
  for (const { index, 0: markup } of [MARKUP, UNSEEN, BULLET].flatMap((pattern) => [...text.matchAll(pattern)])) {
    for (let place = index; place < index + markup.length; place++) hidden.add(place);
  }
  let place = 0;
  const breaks = new Set([...text.matchAll(BREAK)].map(({ index }) => index));
  const letters = [...text].map((letter) => {
    const at = (place += letter.length) - 1;
    if (breaks.has(at)) return " · ";
    return hidden.has(at) ? "" : letter;
  });
  const between = (start, end) => letters.slice(start, end).join("");
  const pieces = [];
  let done = 0;
  for (const [start, end] of highlights) {
    pieces.push(between(done, start), between(start, end) && el("mark", {}, between(start, end)));
    done = end;
  }
  return el("p", { class: "snippet" }, pieces, between(done));
}

function scoreBar({ score, score_breakdown: shares }) {
  const parts = Object.entries(shares).filter(([, share]) => share > 0);
  const title = parts.map(([route, share]) => `${ROUTES[route]} ${share.toFixed(2)}`).join(" + ");
  const segments = parts.map(([route, share]) => el("i", { class: route, css: { width: `${share * 100}%` } }));
  return el("span", { class: "score", title }, el("span", { class: "bar" }, segments), score.toFixed(2));
}

// An answer is cited at its own line, as the command cites it.
const citedLine = (item) => item.answer_line ?? item.line;
const citation = (item) => (item.page ? item.citation : `${item.path}:${citedLine(item)}`);

export function atItsLines(item) {
  if (!item.answer) return noteLink(item.ref, `${item.line}-${item.end_line ?? item.line}`);
  return noteLink(item.ref, `${item.answer_line}-${item.answer_line + item.answer.split("\n").length - 1}`, item.answer);
}

export const fileLabel = (item) =>
  el("span", { class: "file" }, fileName(item.ref), item.page ? `#page=${item.page}` : `:${citedLine(item)}`);
export const withCopyButton = (card, item) => el("div", { class: "hit" }, card, copyButton(citation(item)));
export const opening = (item) => ("score" in item || item.number || item.date_source === "heading" || item.section ? atItsLines(item) : noteLink(item.ref));

export function card(item) {
  const flags = [
    item.weak && "weak",
    item.replaces && `replaces ${item.replaces.map(fileName).join(", ")}`,
    item.amended_by && "amended",
    !USUAL_STATUSES.includes(item.status) && item.status,
    item.decay_state !== "alive" && item.decay_state,
  ];
  const { agent, said_in: saidIn } = item.frontmatter;
  const origins = [item.kind === "session" && agent, item.scope, saidIn && `said in ${saidIn}`];
  const made = el(
    "a",
    { class: `card${item.weak ? " weak" : ""}`, draggable: "false", ...opening(item) },
    el("div", { class: "card-head" }, el("h3", {}, item.number ? `[${item.number}] ${item.title}` : item.title), "score" in item && scoreBar(item)),
    snippet(item),
    el(
      "div",
      { class: "meta" },
      kindBadge(item.kind),
      dateOf(item),
      origins.filter(Boolean).map((origin) => el("span", {}, String(origin))),
      item.section && item.section !== item.date && !item.page && el("span", {}, item.section.replaceAll(" > ", " › ")),
      fileLabel(item),
      [...new Set(flags)].filter(Boolean).map((flag) => el("span", { class: "flag" }, flag)),
    ),
  );
  return withCopyButton(made, item);
}

export function notices({ notices: all, hidden }) {
  const counts = Object.entries(hidden).map(([reason, count]) => `${count} ${reason}`);
  const shown = all.filter(({ code }) => !/^(hidden_|weak|no_results|model_chosen|unread_language|more)/.test(code));
  return [
    shown.map((notice) => message(notice.message, "warn")),
    counts.length > 0 &&
      el("p", { class: "message" }, `Hidden: ${counts.join(", ")}. `, el("a", link({ hidden: "1" }), "Show")),
  ];
}

function verdict(found, lead) {
  const said = (code) => found.notices.find((notice) => notice.code === code)?.message;
  const unknown = (said("weak") ?? said("no_results"))?.match(/Found in no note: .*?\.(?= Try)/)?.[0];
  const advice = Object.keys(pick(FILTERS)).length ? "Try other words or fewer filters." : "Try other words.";
  const words = [`${lead}: this may not be in your notes.`, unknown, advice].filter(Boolean).join(" ");
  return message(said("unread_language") ?? words, "warn verdict");
}

function searchVerdict(found) {
  const [best] = found.items;
  return (!best || best.weak) && verdict(found, best ? "No strong match" : "No match");
}

// The model's words are set as text. Only a mark such as [1] becomes a link, to that quotation.
function reply(quotations) {
  const pieces = quotations[0].reply.split(/(\[\d+\])/).map((piece, place) => {
    const cited = place % 2 && quotations[Number(piece.slice(1, -1)) - 1];
    return cited ? el("a", { ...atItsLines(cited), title: cited.title }, piece) : piece;
  });
  return el("figure", { class: "answer" }, el("p", { class: "reply" }, pieces));
}

function answer(found) {
  const [best] = found.items;
  if (best?.answers === null) return searchVerdict(found) || message("Not sure of the answer. The likeliest passage is first.", "warn");
  if (!best?.answer) return [verdict(found, "No answer found"), best && el("h2", {}, "The nearest notes")];
  const title = el("a", atItsLines(best), best.title);
  const source = el("figcaption", { class: "meta" }, title, dateOf(best), fileLabel(best), copyButton(citation(best)));
  return el("figure", { class: "answer" }, el("blockquote", {}, snippet({ snippet: best.answer })), source);
}

async function latestNotes() {
  const found = await request("recent", { ...pick(FILTERS), top: 12 });
  const cards = found.items.length ? found.items.map(card) : message("No notes.");
  return [notices(found), el("h2", {}, "Latest notes"), cards];
}

function hitCount({ items, matching }) {
  const shown = `${items.length} ${items.length === 1 ? "note" : "notes"}`;
  const words = matching > items.length ? `The best ${shown} of ${matching.toLocaleString()} with these words` : shown;
  return items.length > 0 && el("span", { class: "hit-count" }, words);
}

export async function searchView({ q, ask, top }) {
  if (!q?.trim()) return latestNotes();
  if (ask) {
    const { sent_to: destination, download_bytes: bytes } = await request("llm");
    const download = bytes ? ` The first question downloads about ${Math.round(bytes / 1e6)} MB of models.` : "";
    const waiting = destination ? `Asking ${destination}…` : `Reading your notes…${download}`;
    document.getElementById("verdict").replaceChildren(message(waiting, "waiting"));
  }
  const count = Number(top) || PAGE;
  const found = await request(ask ? "ask" : "search", { ...pick(["q", "mode", ...FILTERS]), ...(ask ? {} : { top: count + 1 }) });
  const hasMore = found.items.splice(count).length > 0;
  if (found.items[0]?.reply) {
    const numbered = found.items.map(({ score, ...item }, place) => card({ ...item, number: place + 1 }));
    return [notices(found), reply(found.items), numbered];
  }
  const routes = Object.keys(found.items[0]?.score_breakdown ?? {});
  const legend = routes.map((route) => el("span", {}, el("i", { class: route }), ROUTES[route]));
  return [
    notices(found),
    ask ? answer(found) : searchVerdict(found),
    el("div", { class: "legend" }, !ask && hitCount(found), legend),
    found.items.map(card),
    hasMore && el("p", { class: "message" }, el("a", { id: "more", ...link({ top: count + PAGE }) }, "More notes")),
  ];
}
