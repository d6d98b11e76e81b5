"use strict";

// Goes through the steps of an explanation. While `predicts` is set, the current step is shown as
// a question, and neither its value, nor later steps, nor the result is in the page.
class Stepper {
  static LINKS = { value: "is", conversion: "becomes", unification: "unify to", splat: "stands for", failure: "fails" };
  static MAX_INDENT = 12;

  // `onStep` is told of the current step. With `onRule`, a rule's name is a button that calls it.
  constructor(container, { onStep, onRule }) {
    Object.assign(this, { onStep, onRule, steps: [], current: 0, predicts: false });
    container.classList.add("stepper");
    container.append(
      element("div", {},
        element("div", { class: "controls" },
          element("button", { id: "back", title: "Left arrow", onclick: () => this.go(this.current - 1) }, "Back"),
          element("input", {
            id: "slider", type: "range", min: 0, "aria-label": "Step",
            oninput: event => this.go(Number(event.target.value)),
          }),
          element("button", { id: "next", class: "primary", title: "Right arrow", onclick: () => this.go(this.current + 1) }, "Next")),
        element("p", { class: "caption" }, "Source", element("span", { id: "place" })),
        element("pre", { id: "source" }),
        element("div", { id: "now", "aria-live": "polite" }),
        element("div", { id: "rule" }),
        element("div", { id: "outcome" }, element("p", { class: "caption" }, "Result"), element("pre", { id: "result" }))),
      element("div", {},
        element("p", { class: "caption" }, "Steps", element("span", { id: "position" })),
        element("ol", { id: "steps" })));
  }

  load({ steps, result }, { predicts = false, atEnd = false } = {}) {
    Object.assign(this, { steps, result, predicts });
    byId("steps").replaceChildren();
    byId("slider").max = this.last;
    this.go(atEnd ? this.last : 0);
  }

  // In predicting there is one position more, at which the last question is answered.
  get last() {
    return this.predicts ? this.steps.length : this.steps.length - 1;
  }

  // A step such as the start of a round has nothing to predict, and is shown with the one before.
  nearestStop(position) {
    const isStop = index => !this.predicts || index === this.last || this.steps[index].kind in Stepper.LINKS;
    if (position < this.current) while (position > 0 && !isStop(position)) position--;
    while (!isStop(position)) position++;
    return position;
  }

  handleKey(event) {
    const target = { ArrowLeft: this.current - 1, ArrowRight: this.current + 1, Home: 0, End: this.last }[event.key];
    if (target === undefined || event.altKey || event.metaKey || event.ctrlKey) return;
    event.preventDefault();
    this.go(target);
  }

  go(position) {
    if (!this.steps.length) return;
    this.current = this.nearestStop(Math.max(0, Math.min(this.last, position)));
    const isQuestion = this.predicts && this.current < this.last;
    const step = this.steps[Math.min(this.current, this.steps.length - 1)];
    this.showRows();
    this.showSource(step);
    byId("now").className = isQuestion ? "" : step.kind;
    byId("now").replaceChildren(...(isQuestion ? Stepper.question(step) : Stepper.sentence(step)));
    this.showRule(this.predicts ? this.steps[this.current - 1] : step, isQuestion);

    const hasResult = this.result !== undefined && !isQuestion;
    byId("outcome").hidden = !hasResult;
    byId("result").textContent = hasResult ? this.result : "";
    byId("position").textContent = `${this.predicts ? this.current : this.current + 1} of ${this.steps.length}`;
    byId("slider").value = this.current;
    // A button that is disabled outright would lose the keyboard's focus.
    byId("back").setAttribute("aria-disabled", this.current === this.nearestStop(0));
    byId("next").setAttribute("aria-disabled", this.current === this.last);
    this.onStep(step);
  }

  showRows() {
    const list = byId("steps");
    const count = this.predicts ? this.current : this.steps.length;
    let shown = list.children.length;
    for (; shown > count; shown--) list.lastChild.remove();
    for (; shown < count; shown++) list.append(this.row(shown));

    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = list.children[this.predicts ? this.current - 1 : this.current];
    row?.setAttribute("aria-current", "step");
    if (row) Stepper.reveal(list, row);
  }

  row(index) {
    const step = this.steps[index];
    const onclick = () => this.go(this.predicts ? index + 1 : index);
    const row = element("li", { class: step.kind, onclick }, ...Stepper.sentence(step));
    row.style.paddingLeft = `${8 + 14 * Math.min(step.depth, Stepper.MAX_INDENT)}px`;
    return row;
  }

  showSource(step) {
    const [before, lit, after] = step.excerpt || ["", "", ""];
    const mark = element("mark", {}, lit);
    byId("source").replaceChildren(before, mark, after);
    Stepper.reveal(byId("source"), mark);
    byId("place").textContent = step.range ? `${step.range.filename}:${step.range.start.line}` : "";
  }

  showRule(step, isEarlier) {
    const rule = step?.rule;
    const name = this.onRule ? element("button", { onclick: () => this.onRule(rule) }, rule) : rule;
    byId("rule").replaceChildren(...(rule ? [isEarlier ? "Rule of the last step: " : "Rule: ", name] : []));
  }

  static spans(parts) {
    return Object.entries(parts).filter(([, text]) => text)
      .flatMap(([name, text]) => [element("span", { class: name }, text), " "]);
  }

  static sentence({ kind, text, value, type, note }) {
    return Stepper.spans({ text, link: Stepper.LINKS[kind], value, type, note });
  }

  // That a step fails is part of its answer.
  static question({ kind, text }) {
    return Stepper.spans({ text, link: Stepper.LINKS[kind === "failure" ? "value" : kind], riddle: "?" });
  }

  static reveal(pane, child) {
    pane.scrollTop = child.offsetTop - pane.clientHeight / 2;
  }
}
