// Fills the list and the reader, and looks after their scroll positions and the focus.

import { afterClick, el, message } from "./dom.js";

const FOCUSABLE = "a, button, input, summary";
const identity = ({ id, dataset, textContent }) => id || dataset.go || textContent;

// The person may have typed on while the new content was loading.
function carryTyping(from, to) {
  if (from.type !== "text" || from.value === from.defaultValue) return;
  to.value = from.value;
  to.setSelectionRange(from.selectionStart, from.selectionEnd);
}

export class Pane {
  #key;
  #turn = 0;
  #built; // the markup that it was last filled with
  #top = 0; // a narrow window hides the list, and a hidden element forgets its place

  constructor(content, scroller) {
    Object.assign(this, { content, scroller });
  }

  get top() {
    if (this.scroller.offsetParent) this.#top = this.scroller.scrollTop;
    return this.#top;
  }

  set top(value) {
    this.#top = this.scroller.scrollTop = value;
  }

  shows(key) {
    return this.#key === key;
  }

  clear() {
    this.#key = this.#built = undefined;
    this.#turn++;
    this.content.replaceChildren();
    this.content.removeAttribute("aria-busy");
  }

  // Returns "overtaken" by a later call, "same" or "new".
  async fill(key, build) {
    const turn = ++this.#turn;
    const hadKey = key !== undefined && this.shows(key);
    this.#key = key;
    this.content.setAttribute("aria-busy", "true");
    const children = el("div", {}, await build().catch((error) => message(error.message, "warn")));
    await afterClick();
    if (turn !== this.#turn) return "overtaken";
    this.content.removeAttribute("aria-busy");

    // What has not changed is left alone, with its selection and its open outline.
    const built = children.outerHTML.replaceAll(/ href="[^"]*"/g, "");
    if (hadKey && built === this.#built) return "same";
    this.#built = built;
    const [focused, top] = [this.focused(), this.top];
    const control = document.activeElement;
    const hadFocus = this.content.contains(control);
    this.content.replaceChildren(children);
    this.top = top;
    if (hadFocus && this.focus(focused)) carryTyping(control, document.activeElement);
    else if (hadFocus) this.content.focus({ preventScroll: true });
    return "new";
  }

  // Describes the control that has the focus, so that its like can be found in new content.
  focused() {
    const control = document.activeElement;
    if (!this.content.contains(control) || !control.matches(FOCUSABLE)) return undefined;
    return { name: identity(control), place: this.#called(identity(control)).indexOf(control) };
  }

  focus(described) {
    const control = described && this.#called(described.name)[described.place];
    control?.focus({ preventScroll: true });
    return Boolean(control);
  }

  #called(name) {
    return [...this.content.querySelectorAll(FOCUSABLE)].filter((each) => identity(each) === name);
  }
}
