// The decisions and the tasks that notes mark.

import { dateOf, el, message } from "./dom.js";
import { atItsLines, fileLabel, notices, snippet, withCopyButton } from "./results.js";
import { FILTERS, go, link, pick, request, state } from "./state.js";

const PAGE = 50;

function field(name, label) {
  const onchange = ({ target }) => go({ [name]: target.value.trim(), top: "" });
  const onkeydown = (event) => event.key === "Enter" && !event.isComposing && onchange(event); // for text carried over a redraw
  return el("input", { id: name, value: state()[name] ?? "", placeholder: label, "aria-label": label, onchange, onkeydown });
}

function doneSwitch() {
  const onchange = ({ target }) => go({ done: target.checked && "1", top: "" });
  return el("label", {}, el("input", { id: "done", type: "checkbox", checked: "done" in state(), onchange }), " Finished");
}

function entry(item) {
  const facts = [item.owner, item.due && `due ${item.due}`, item.status !== "active" && item.status];
  const place = [item.title, !item.page && item.section.replaceAll(" > ", " › ")];
  const card = el(
    "a",
    { class: "card", draggable: "false", ...atItsLines(item) },
    snippet({ snippet: item.text }),
    el(
      "div",
      { class: "meta" },
      facts.filter(Boolean).map((fact) => el("span", { class: "flag" }, fact)),
      el("span", {}, place.filter(Boolean).join(" › ")),
      fileLabel(item),
    ),
  );
  return withCopyButton(card, item);
}

async function listView(route, { top }, controls, ifNone) {
  const count = Number(top) || PAGE;
  const found = await request(route, { ...pick(["topic", "owner", "done", ...FILTERS]), top: count });
  const hasMore = found.notices.some(({ code }) => code === "more");
  const dated = (item, place) => [item.date !== found.items[place - 1]?.date && el("h2", {}, dateOf(item)), entry(item)];
  return [
    el("div", { class: "finder" }, field("topic", "Topic"), controls),
    notices(found),
    found.items.length ? found.items.map(dated) : message(ifNone),
    hasMore && el("p", { class: "message" }, el("a", { id: "more", ...link({ top: count + PAGE }) }, "Older ones")),
  ];
}

export const decisionsView = (now) =>
  listView("decisions", now, [], "No decisions. They are marked by `Decision:`, or a heading Decisions.");

export const tasksView = (now) =>
  listView("tasks", now, [field("owner", "Owner"), doneSwitch()], "No tasks. They are marked by `- [ ]`, `TODO`, or a heading Action items.");
