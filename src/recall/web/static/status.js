// What is indexed.

import { el, kindBadge, kindColour, message } from "./dom.js";
import { NO_FILTERS, link, request } from "./state.js";

export async function statusView() {
  const status = await request("status");
  const findings = await request("findings");
  const figure = (value, label) => el("div", {}, el("strong", {}, value.toLocaleString()), label);
  const most = Math.max(...Object.values(status.kinds));
  const rows = [
    ...status.sources.map((source) => ["Source", `${source.path} (${source.missing ? "missing" : source.notes})`]),
    ["Memory folder", status.memory ?? "None"],
    ["Config", status.config ?? "None: a folder is the corpus"],
    ["Index", status.index],
    ["Model", status.model],
    ["Languages", Object.keys(status.languages).join(", ")],
  ];
  return [
    [...new Set([...status.advice, ...findings])].map((advice) => message(advice, "warn")),
    el(
      "div",
      { class: "figures" },
      figure(status.notes, "notes"),
      figure(status.passages, "passages"),
      figure(status.pending, "still to embed"),
      figure(`${(status.index_bytes / 1e6).toFixed(1)} MB`, "index"),
    ),
    el("h2", {}, "Notes by kind"),
    el(
      "div",
      { class: "lanes" },
      Object.entries(status.kinds).map(([kind, count]) => [
        el("a", link({ ...NO_FILTERS, view: "timeline", kind, top: "" }), kindBadge(kind)),
        el("div", { class: "count" }, el("i", { css: { ...kindColour(kind), width: `${(count / most) * 85}%` } }), count),
      ]),
    ),
    el("h2", {}, "Where things are"),
    el("dl", {}, rows.map(([name, value]) => [el("dt", {}, name), el("dd", {}, value)])),
  ];
}
