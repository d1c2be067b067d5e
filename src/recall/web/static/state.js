// The address is the whole state, so reload, back and bookmarks work.

export const FILTERS = ["kind", "tag", "project", "since", "until", "hidden"];

export const state = () => Object.fromEntries(new URLSearchParams(location.search));

export function address(changes) {
  const entries = Object.entries({ ...state(), ...changes }).filter(([, value]) => value);
  return `/?${new URLSearchParams(entries)}`;
}

export function go(changes, { replace = false } = {}) {
  history[replace ? "replaceState" : "pushState"](null, "", address(changes));
  dispatchEvent(new Event("popstate"));
}

// Attributes for a link that changes the state, and that still opens in a new tab when asked to.
export function link(changes) {
  return {
    href: address(changes),
    onclick(event) {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      go(changes);
    },
  };
}

export const pick = (names) => Object.fromEntries(Object.entries(state()).filter(([name]) => names.includes(name)));

export async function ask(route, parameters = {}) {
  const query = new URLSearchParams({ ...parameters, token: state().token });
  const response = await fetch(`/api/${route}?${query}`).catch(() => {
    throw new Error("recall is not answering. Start `recall web` again and open the address that it prints.");
  });
  const isJson = response.headers.get("content-type") === "application/json";
  const body = isJson ? await response.json() : { error: await response.text() };
  if (!response.ok) throw new Error(body.error);
  return body;
}
