// Fills the list and the reader, and looks after their scroll positions and the focus.

import { el, message } from "./dom.js";

export class Pane {
  #key;
  #turn = 0;

  constructor(content, scroller) {
    Object.assign(this, { content, scroller });
  }

  shows(key) {
    return this.#key === key;
  }

  clear() {
    this.#key = undefined;
    this.#turn++;
    this.content.replaceChildren();
    this.content.removeAttribute("aria-busy");
  }

  // False if a later call overtook this one.
  async fill(key, build) {
    const turn = ++this.#turn;
    this.#key = key;
    this.content.setAttribute("aria-busy", "true");
    const children = await build().catch((error) => message(error.message, "warn"));
    if (turn !== this.#turn) return false;

    const focused = this.content.contains(document.activeElement) && document.activeElement;
    const top = this.scroller.scrollTop;
    this.content.replaceChildren(el("div", {}, children));
    this.content.removeAttribute("aria-busy");
    this.scroller.scrollTop = top;
    if (focused) (this.#twinOf(focused) ?? this.content).focus({ preventScroll: true });
    return true;
  }

  #twinOf({ id, dataset }) {
    const isTwin = (each) => (id ? each.id === id : dataset.go && each.dataset.go === dataset.go);
    return [...this.content.querySelectorAll("[id], [data-go]")].find(isTwin);
  }
}
