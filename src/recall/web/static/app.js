// Keeps the page in step with the address.

import { showControls, suggestFilters } from "./controls.js";
import { isNarrow } from "./dom.js";
import { graphView } from "./graph.js";
import { listenToKeys } from "./keys.js";
import { decisionsView, tasksView } from "./lists.js";
import { Pane } from "./panes.js";
import { focusReader, markCited, readerView } from "./reader.js";
import { searchView } from "./results.js";
import { NO_NOTE, address, go, renewLinks, state } from "./state.js";
import { statusView } from "./status.js";
import { timelineView } from "./timeline.js";

const VIEWS = {
  search: searchView,
  timeline: timelineView,
  graph: graphView,
  status: statusView,
  decisions: decisionsView,
  tasks: tasksView,
};

const byId = (id) => document.getElementById(id);
const list = new Pane(byId("view"), byId("pane"));
const reader = new Pane(byId("reader"), byId("reader"));
let opener; // the link outside the reader that last opened a note

// `renew` names the panes to ask for again, even if they show this state already: the notes may have changed.
// `places` says where each pane is to be scrolled, and what in it is to have the focus.
async function draw({ renew = [], places = {} } = {}) {
  const { note, lines, link, words, ...rest } = state();
  const name = Object.hasOwn(VIEWS, rest.view) ? rest.view : "search";
  showControls(name, rest);
  showReader(Boolean(note));
  await Promise.all([
    drawList(name, rest, renew.includes(list), places.list),
    note && drawReader(note, link, renew.includes(reader), places.reader),
  ]);
  renewLinks();
  for (const card of list.content.querySelectorAll(".card")) {
    const { note: its, lines: itsLines } = JSON.parse(card.dataset.go);
    card.classList.toggle("open", its === state().note && (name === "search" || itsLines === (state().lines ?? "")));
  }
}

async function drawList(name, now, isDue, place) {
  const key = JSON.stringify([now, name === "graph" && reader.content.hidden]);
  if (isDue || !list.shows(key)) {
    const outcome = await list.fill(key, () => VIEWS[name](now));
    if (outcome === "overtaken") return;
    // It stands outside the list, which a narrow window hides behind an open note.
    const verdicts = [...list.content.querySelectorAll(".verdict, .moved")];
    byId("verdict").replaceChildren(...verdicts.map(copyOfVerdict));
    place ??= { top: 0 };
  }
  goTo(list, place);
}

function copyOfVerdict(verdict) {
  const copy = verdict.cloneNode(true);
  copy.classList.replace("moved", "verdict");
  verdict.classList.replace("verdict", "moved");
  return copy;
}

async function drawReader(note, link, isDue, place) {
  if (isDue || link || !reader.shows(note)) {
    if ((await reader.fill(link ? undefined : note, () => readerView(note, link))) === "overtaken") return;
    const arrived = reader.content.querySelector("[data-arrived]")?.dataset;
    if (link && arrived) history.replaceState(history.state, "", address({ link: "", ...JSON.parse(arrived.arrived) }));
  }
  markCited(reader.content, state());
  if (document.activeElement === reader.content) focusReader(reader.content);
  goTo(reader, place);
}

function goTo(pane, place) {
  if (!place) return;
  pane.top = place.top;
  pane.focus(place.focused);
}

function showReader(isOpen) {
  const { content } = reader;
  const hadFocus = content.contains(document.activeElement);
  const wasInList = list.scroller.contains(document.activeElement);
  const { top } = list;
  content.hidden = !isOpen;
  if (isOpen && wasInList && isNarrow()) content.focus();
  if (isOpen) return;
  reader.clear();
  list.top = top;
  const back = opener?.isConnected ? opener : (list.content.querySelector(".card.open") ?? byId("q"));
  if (hadFocus) back.focus({ preventScroll: true });
}

const placeIn = (pane) => ({ top: pane.top, focused: pane.focused() });
const places = () => ({ list: placeIn(list), reader: placeIn(reader) });

addEventListener("leaving", () => history.replaceState({ ...history.state, places: places() }, ""));
addEventListener("popstate", () => draw({ places: history.state?.places }));
addEventListener("went", ({ detail: changes }) => {
  const changesList = Object.keys(changes).some((name) => !Object.hasOwn(NO_NOTE, name));
  const staysPut = !changesList || changes.top;
  draw({
    renew: [changesList && list, (changesList || changes.note) && reader],
    places: { list: { top: staysPut ? list.top : 0 }, reader: changesList ? { top: reader.top } : undefined },
  });
});

// The person may be coming back from their editor. An answer is too slow to ask for again unbidden.
addEventListener("focus", () => {
  const stay = (pane) => ({ get top() { return pane.top; } });
  draw({ renew: [!state().ask && list, reader], places: { list: stay(list), reader: stay(reader) } });
});

addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-go]");
  if (!clicked || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const selection = getSelection();
  if (event.detail && !selection.isCollapsed && clicked.contains(selection.anchorNode)) return; // it was a drag to select
  const changes = JSON.parse(clicked.dataset.go);
  const isInReader = reader.content.contains(clicked);
  if (!isInReader) opener = clicked;
  go("view" in changes && isNarrow() ? { ...NO_NOTE, ...changes } : changes);
  if (isInReader && "lines" in changes) reader.content.focus({ preventScroll: true });
});

listenToKeys(list.content, reader.content);
await draw({ places: history.state?.places }); // on a new corpus this builds the index, which the suggestions need
await suggestFilters();
