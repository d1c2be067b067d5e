// The entity graph. An entity takes the centre when clicked, and a note opens in the reader.

import { el, message, shortened } from "./dom.js";
import { go, link, noteLink, request } from "./state.js";

const LABEL_LETTERS = 26;
const NODE_RADIUS = 12;
const LETTER_WIDTH = 6.6;
const PLAIN_RELATIONS = ["mentions", "links to", "appears with"];
let submissions = 0;

// The centre, its fellow entities on an inner ring and the notes on an outer one. Then labels push one another apart.
function layOut(nodes, width, height) {
  for (const [type, radius] of [["entity", 0.24], ["note", 0.43]]) {
    const ring = nodes.slice(1).filter((node) => node.type === type);
    ring.forEach((node, position) => {
      const angle = ((position + (type === "note" ? 0.5 : 0)) / ring.length) * 2 * Math.PI - Math.PI / 2;
      Object.assign(node, { x: Math.cos(angle) * radius * width, y: Math.sin(angle) * radius * height });
    });
  }
  Object.assign(nodes[0], { x: 0, y: 0 });
  const within = (value, limit) => Math.max(-limit, Math.min(limit, value));
  for (let round = 0; round < 150; round++) {
    for (const node of nodes.slice(1)) {
      for (const other of nodes) {
        const [across, down] = [node.x - other.x, node.y - other.y];
        if (node !== other && Math.abs(across) < (node.width + other.width) / 2 + 8 && Math.abs(down) < 54) {
          node.x += Math.sign(across);
          node.y += (Math.sign(down) || 1) * 1.5;
        }
      }
      node.x = within(node.x, (width - node.width) / 2 - 8);
      node.y = within(node.y, height / 2 - 42);
    }
  }
}

// A line stops short of its node, so that an arrow shows.
function endBefore(from, to) {
  const share = 1 - NODE_RADIUS / Math.max(Math.hypot(to.x - from.x, to.y - from.y), NODE_RADIUS);
  return { x2: from.x + (to.x - from.x) * share, y2: from.y + (to.y - from.y) * share };
}

const arrow = () =>
  el(
    "marker",
    { id: "arrow", viewBox: "0 0 10 10", refX: 9, refY: 5, markerWidth: 9, markerHeight: 9, orient: "auto" },
    el("path", { d: "M0 0L10 5L0 10z" }),
  );

function drawEdge(edge, from, to) {
  const isStated = !PLAIN_RELATIONS.includes(edge.relation);
  const weight = { "stroke-width": Math.min(1 + Math.log2(edge.weight), 4) };
  return el(
    "g",
    { class: `edge${isStated ? " stated" : ""}${edge.relation === "mentions" ? " loose" : ""}` },
    el("line", { x1: from.x, y1: from.y, ...endBefore(from, to), ...weight, "marker-end": isStated && "url(#arrow)" }),
    el("title", {}, `${from.name} ${edge.relation} ${to.name}`),
    isStated && el("text", { x: (from.x + to.x) / 2, y: (from.y + to.y) / 2 }, shortened(edge.relation, 20)),
  );
}

function drawNode(node, isCentre) {
  const opens = node.type === "note" || (isCentre && node.path);
  return el(
    "svg-a",
    {
      class: `node ${node.type}${isCentre ? " centre" : ""}`,
      transform: `translate(${node.x} ${node.y})`,
      ...(opens ? noteLink(node.path) : link({ entity: node.name })),
    },
    el("title", {}, node.name),
    node.type === "note"
      ? el("rect", { x: -6, y: -7, width: 12, height: 14, rx: 2 })
      : el("circle", { r: isCentre ? 13 : 8 }),
    el("text", { y: isCentre ? 30 : 23 }, shortened(node.name, LABEL_LETTERS)),
    node.date && el("text", { class: "date", y: 36 }, node.date),
  );
}

function draw({ nodes, edges }) {
  const width = Math.max(Math.min(document.getElementById("view").clientWidth, 1100), 480);
  const height = Math.max(innerHeight - 320, 420, (nodes.length * 19000) / width);
  for (const node of nodes) node.width = Math.min(node.name.length, LABEL_LETTERS) * LETTER_WIDTH;
  layOut(nodes, width, height);
  const byId = new Map(nodes.map((node) => [node.id, node]));
  return el(
    "svg",
    { class: "graph", viewBox: `${-width / 2} ${-height / 2} ${width} ${height}`, "aria-label": "Entity graph" },
    arrow(),
    edges.map((edge) => drawEdge(edge, byId.get(edge.source), byId.get(edge.target))),
    nodes.map((node, position) => drawNode(node, position === 0)),
  );
}

function nameBox(problem) {
  const names = el("datalist", { id: "names" });
  const box = el("input", { id: "name", list: "names", placeholder: "Find a name", "aria-label": "Find a name" });
  const completions = (typed) => request("names", { q: typed }).catch(() => []);
  function take() {
    const typed = box.value.trim();
    box.value = "";
    return typed;
  }
  box.addEventListener("input", async ({ inputType }) => {
    const isChosen = !inputType || inputType === "insertReplacementText"; // from the list
    if (isChosen && [...names.options].some(({ value }) => value === box.value)) return go({ entity: take() });
    const typed = box.value;
    const found = await completions(typed);
    if (box.value === typed) names.replaceChildren(...found.map((value) => el("option", { value })));
  });
  async function onsubmit(event) {
    event.preventDefault();
    const typed = take();
    if (!typed) return;
    const turn = ++submissions;
    const found = await completions(typed);
    if (turn !== submissions) return; // a later name has overtaken it
    go({ entity: found.find((name) => name.toLowerCase() === typed.toLowerCase()) ?? found[0] ?? typed });
  }
  return el("form", { class: "finder", autocomplete: "off", onsubmit }, box, names, problem && message(problem, "warn"));
}

export async function graphView({ entity }) {
  const commonest = await request("entities", { top: 24 });
  const name = entity ?? commonest[0]?.name;
  if (!name) return message("No entities yet. They come from links, tags and names that recur in your notes.");
  const graph = await request("graph", { name }).catch((error) => ({ problem: error.message }));
  const chip = (each) =>
    el("a", { ...link({ entity: each.name }), "aria-current": each.name === name }, each.name, el("small", {}, each.notes));
  return [
    nameBox(graph.problem),
    el("div", { class: "chips" }, commonest.map(chip)),
    graph.notes > graph.notes_drawn && message(`The newest ${graph.notes_drawn} of ${graph.notes} notes about ${name}.`),
    graph.nodes && (graph.nodes.length ? draw(graph) : message(`No note mentions ${name}.`)),
  ];
}
