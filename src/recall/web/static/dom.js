// Builds elements. Strings always become text nodes, so nothing from a note is ever read as HTML.

const SVG_TAGS = new Set(["svg", "svg-a", "g", "circle", "rect", "line", "text", "title", "marker", "path"]);

export function el(tag, attributes = {}, ...children) {
  const node = SVG_TAGS.has(tag)
    ? document.createElementNS("http://www.w3.org/2000/svg", tag.replace("svg-", ""))
    : document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (name === "css") for (const [key, each] of Object.entries(value)) node.style.setProperty(key, each);
    else if (value !== false && value != null) node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child || child === 0));
  return node;
}

const HUES = { decision: 28, session: 215, minutes: 275, diary: 340, wiki: 160, web: 190, note: 95 };

export function kindColour(kind) {
  const hashed = [...kind].reduce((sum, letter) => (sum * 31 + letter.codePointAt(0)) % 360, 7);
  return { "--hue": Object.hasOwn(HUES, kind) ? HUES[kind] : hashed };
}

export const kindBadge = (kind) => el("span", { class: "kind", css: kindColour(kind) }, kind);
export const fileName = (path) => path.split("/").pop();
export const shortened = (text, most) => (text.length > most ? `${text.slice(0, most - 1)}…` : text);
export const isNarrow = () => matchMedia("(max-width: 860px)").matches;

export function message(text, tone = "") {
  const pieces = text.split("`").map((piece, position) => (position % 2 ? el("code", {}, piece) : piece));
  return el("p", { class: `message ${tone}`, role: "status" }, pieces);
}

export function dateOf({ date, date_end: end, date_source: source }) {
  const label = { mtime: "modified ", git: "committed " }[source] ?? "";
  return el("time", {}, end ? `${date} to ${end}` : label + date);
}

export function copyButton(citation) {
  async function onclick({ currentTarget: button }) {
    const copied = navigator.clipboard.writeText(citation);
    button.textContent = await copied.then(() => "Copied", () => "Not allowed");
    setTimeout(() => (button.textContent = "Copy"), 1500);
  }
  return el("button", { class: "copy", type: "button", title: citation, "aria-label": "Copy the citation", onclick }, "Copy");
}

// What moves or is replaced between the press and the release does not get the click.
let clickEnded = Promise.resolve();
addEventListener("pointerdown", ({ button, target }) => {
  if (button || target.closest("select")) return; // a menu swallows the release
  clickEnded = new Promise((resolve) => {
    for (const name of ["pointerup", "pointercancel"]) addEventListener(name, () => setTimeout(resolve), { once: true });
  });
});
export const afterClick = () => clickEnded;
