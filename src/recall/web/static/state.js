// The address is the whole state, so reload, back, bookmarks and new tabs work.

export const FILTERS = ["kind", "tag", "project", "path", "since", "until", "hidden"];
export const NO_NOTE = { note: "", lines: "", link: "", words: "" };
export const NO_FILTERS = Object.fromEntries(FILTERS.map((name) => [name, ""]));

export const state = () => Object.fromEntries(new URLSearchParams(location.search));

export function address(changes) {
  const entries = Object.entries({ ...state(), ...changes }).filter(([, value]) => value);
  return `/?${new URLSearchParams(entries)}`;
}

// A run of keystrokes is one step in the history, and so is a state that is asked for twice.
export function go(changes, { isTyped = false } = {}) {
  const target = address(changes);
  const isSameStep = target === address({}) || (isTyped && history.state?.isTyped);
  dispatchEvent(new Event("leaving"));
  history[isSameStep ? "replaceState" : "pushState"]({ isTyped }, "", target);
  dispatchEvent(new CustomEvent("went", { detail: changes }));
}

// Attributes for a link that changes the state. It is a real link, so it can be opened in a new tab.
export const link = (changes) => ({ href: address(changes), "data-go": JSON.stringify(changes) });

export const noteLink = (note, lines = "", words = "") => link({ ...NO_NOTE, note, lines, words });

export function renewLinks() {
  for (const each of document.querySelectorAll("[data-go]")) {
    each.setAttribute("href", address(JSON.parse(each.dataset.go)));
  }
}

export const pick = (names) => Object.fromEntries(Object.entries(state()).filter(([name]) => names.includes(name)));

export const routeAddress = (route, parameters) =>
  `/api/${route}?${new URLSearchParams({ ...parameters, token: state().token })}`;

export async function request(route, parameters = {}) {
  const response = await fetch(routeAddress(route, parameters)).catch(() => {
    throw new Error("recall is not answering. Start `recall web` again and open the address that it prints.");
  });
  const isJson = response.headers.get("content-type") === "application/json";
  const body = isJson ? await response.json() : { error: await response.text() };
  if (!response.ok) throw new Error(body.error);
  return body;
}
