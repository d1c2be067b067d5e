// Keeps the page in step with the address.

import { showControls, suggestFilters } from "./controls.js";
import { isNarrow } from "./dom.js";
import { graphView } from "./graph.js";
import { listenToKeys } from "./keys.js";
import { Pane } from "./panes.js";
import { markCited, readerView } from "./reader.js";
import { searchView } from "./results.js";
import { NO_NOTE, address, go, renewLinks, state } from "./state.js";
import { statusView } from "./status.js";
import { timelineView } from "./timeline.js";

const VIEWS = { search: searchView, timeline: timelineView, graph: graphView, status: statusView };

const byId = (id) => document.getElementById(id);
const list = new Pane(byId("view"), byId("pane"));
const reader = new Pane(byId("reader"), byId("reader"));
let opener; // the link outside the reader that last opened a note

// `renew` names the panes to ask for again, even if they show this state already: the notes may have changed.
async function draw({ renew = [], scroll = {} } = {}) {
  const { note, lines, link, ...rest } = state();
  const name = Object.hasOwn(VIEWS, rest.view) ? rest.view : "search";
  showControls(name, rest);
  showReader(Boolean(note));
  await Promise.all([
    drawList(name, rest, renew.includes(list), scroll.list),
    note && drawReader(note, link, renew.includes(reader), scroll.reader),
  ]);
  renewLinks();
  for (const card of list.content.querySelectorAll(".card")) {
    const { note: its, lines: itsLines } = JSON.parse(card.dataset.go);
    card.classList.toggle("open", its === state().note && (name !== "timeline" || itsLines === (state().lines ?? "")));
  }
}

async function drawList(name, now, isDue, scrollTop) {
  const key = JSON.stringify([now, name === "graph" && reader.content.hidden]);
  if (isDue || !list.shows(key)) {
    if (!(await list.fill(key, () => VIEWS[name](now)))) return;
    // It stands outside the list, which a narrow window hides behind an open note.
    byId("verdict").replaceChildren(...list.content.querySelectorAll(".verdict"));
    scrollTop ??= 0;
  }
  if (scrollTop !== undefined) list.scroller.scrollTop = scrollTop;
}

async function drawReader(note, link, isDue, scrollTop) {
  if (isDue || link || !reader.shows(note)) {
    if (!(await reader.fill(link ? undefined : note, () => readerView(note, link)))) return;
    const arrived = reader.content.querySelector("[data-arrived]")?.dataset;
    if (link && arrived) history.replaceState(history.state, "", address({ link: "", ...JSON.parse(arrived.arrived) }));
  }
  markCited(reader.content, state().lines);
  if (scrollTop !== undefined) reader.scroller.scrollTop = scrollTop;
}

function showReader(isOpen) {
  const { content } = reader;
  const hadFocus = content.contains(document.activeElement);
  const wasInList = list.scroller.contains(document.activeElement);
  content.hidden = !isOpen;
  if (isOpen && wasInList && isNarrow()) content.focus();
  if (isOpen) return;
  reader.clear();
  if (hadFocus) (opener?.isConnected ? opener : (list.content.querySelector(".card.open") ?? byId("q"))).focus();
}

const scrollPositions = () => ({ list: list.scroller.scrollTop, reader: reader.scroller.scrollTop });

addEventListener("leaving", () => history.replaceState({ ...history.state, scroll: scrollPositions() }, ""));
addEventListener("popstate", () => draw({ scroll: history.state?.scroll }));
addEventListener("went", ({ detail: changes }) => {
  const changesList = Object.keys(changes).some((name) => !Object.hasOwn(NO_NOTE, name));
  const staysPut = !changesList || changes.top;
  draw({
    renew: [changesList && list, (changesList || changes.note) && reader],
    scroll: { list: staysPut ? list.scroller.scrollTop : 0, reader: changesList ? reader.scroller.scrollTop : undefined },
  });
});

// The person may be coming back from their editor. An answer is too slow to ask for again unbidden.
addEventListener("focus", () => draw({ renew: [!state().ask && list, reader], scroll: scrollPositions() }));

addEventListener("click", (event) => {
  const clicked = event.target.closest("[data-go]");
  if (!clicked || event.button || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  const changes = JSON.parse(clicked.dataset.go);
  if (!reader.content.contains(clicked)) opener = clicked;
  else if ("lines" in changes) reader.content.focus({ preventScroll: true });
  go("view" in changes && isNarrow() ? { ...NO_NOTE, ...changes } : changes);
});

listenToKeys(list.content, reader.content);
await draw({ scroll: history.state?.scroll }); // on a new corpus this builds the index, which the suggestions need
await suggestFilters();
