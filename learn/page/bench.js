"use strict";

const EXPRESSION = "expression";
const TYPING_PAUSE_MS = 200;
const VIEWS = { steps: "Steps", tokens: "Tokens", tree: "Tree", plan: "Plan", graph: "Graph" };

function showNotice(text = "") {
  byId("notice").textContent = text;
  byId("notice").hidden = !text;
}

// Throws an error whose message is for the student.
async function fetchJson(path, options) {
  const response = await fetch(path, options).catch(() => {
    throw new Error("hclrun learn has stopped, so nothing is saved. Start it again, and open the address that it prints.");
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

// Fills a tab list. As in any such list, Tab leaves it and the arrow keys move within it.
function showTabs(list, labels, chosen, choose) {
  const names = Object.keys(labels);
  const hadFocus = list.contains(document.activeElement);
  list.replaceChildren(...names.map((name, index) => element("button", {
    role: "tab", "aria-selected": name === chosen, tabindex: name === chosen ? 0 : -1, "data-name": name,
    onclick: () => choose(name),
    onkeydown: ({ key }) => {
      const step = { ArrowLeft: -1, ArrowRight: 1 }[key];
      if (step) choose(names.at((index + step) % names.length));
    },
  }, labels[name])));
  if (hadFocus) list.querySelector("[aria-selected=true]")?.focus();
}

// The editors, and the views that follow them. It shows one place at a time: the playground, a
// lesson's examples or an exercise. A place is { id, start, given, files, hints, isExercise }.
class Bench {
  // `onChecked` gets the place and the server's reply, and `onRule` the name of a rule.
  constructor({ onChecked, onRule }) {
    Object.assign(this, { onChecked, view: "steps", answer: {}, requests: Promise.resolve() });
    this.fileEditor = new Editor(byId("file-editor"), {
      label: "File", onInput: text => this.edit(this.file, text), onFocus: () => this.inspect(this.file),
    });
    this.expressionEditor = new Editor(byId("expression-editor"), {
      label: "Expression", placeholder: "upper(\"hello\")",
      onInput: text => this.edit(EXPRESSION, text), onFocus: () => this.inspect(EXPRESSION),
    });
    this.graph = new Graph(byId("drawing"));
    this.stepper = new Stepper(byId("stepper"), { onStep: step => this.graph.light(step.declaration), onRule });

    byId("stepper").addEventListener("keydown", event => this.stepper.handleKey(event));
    byId("predict").onchange = () => this.loadSteps();
    byId("all").onchange = () => this.run();
    byId("check").onclick = () => this.run({ check: true });
    byId("hint").onclick = () => this.showHints(this.hintsShown + 1);
    byId("reset").onclick = () => this.reset();
    byId("add-file").onclick = () => this.addFile();
    byId("remove-file").onclick = () => this.removeFile();
    byId("input").addEventListener("keydown", event => {
      if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) this.run({ check: this.place.isExercise });
    });
    addEventListener("pagehide", () => this.isUnsaved && this.post(this.request(), { keepalive: true }));
  }

  open(place) {
    if (this.isUnsaved) this.run();
    this.place = place;
    this.answer = {};
    byId("actions").hidden = !place.isExercise;
    byId("add-file").hidden = place.isExercise;
    byId("verdict").replaceChildren();
    this.showHints(0);
    this.showWork();
  }

  showWork() {
    const { files } = this.place;
    this.expressionEditor.setText(files[EXPRESSION] ?? "");
    this.showFile(this.fileNames()[0]);
    this.inspected = files[EXPRESSION] || !this.file ? EXPRESSION : this.file;
    this.showAnswer({});
  }

  fileNames() {
    return Object.keys({ ...this.place.files, ...this.place.given }).filter(name => name !== EXPRESSION);
  }

  showFile(name) {
    const { files, given, start } = this.place;
    const isGiven = file => Object.hasOwn(given, file);
    const labels = Object.fromEntries(this.fileNames().map(file => [file, isGiven(file) ? `${file} (given)` : file]));
    this.file = name;
    showTabs(byId("files"), labels, name, file => this.showFile(file));
    byId("file-editor").hidden = !name;
    byId("remove-file").hidden = !name || isGiven(name) || Object.hasOwn(start, name);
    this.fileEditor.setText(name ? (isGiven(name) ? given : files)[name] : "", isGiven(name));
    this.fileEditor.area.setAttribute("aria-label", labels[name] ?? "File");
    this.inspected = name ?? EXPRESSION;
    this.run();
  }

  focus() {
    const { start } = this.place;
    const isInFile = this.file && (this.place.isExercise ? Object.hasOwn(start, this.file) : true);
    (isInFile ? this.fileEditor : this.expressionEditor).area.focus();
  }

  editorOf(name) {
    return name === EXPRESSION ? this.expressionEditor : name === this.file ? this.fileEditor : undefined;
  }

  edit(name, text) {
    this.place.files[name] = text;
    this.isUnsaved = true;
    byId("verdict").replaceChildren();
    byId("output").setAttribute("aria-busy", true);
    clearTimeout(this.timer);
    this.timer = setTimeout(() => this.run(), TYPING_PAUSE_MS);
  }

  tryExpression(text) {
    this.expressionEditor.setText(text);
    this.edit(EXPRESSION, text);
    this.expressionEditor.area.focus();
  }

  addFile() {
    const name = prompt("The file's name, such as more.prov, motd.tftpl or web/main.prov:")?.trim();
    if (!name) return;
    if (!/^\w[\w.-]*(\/\w[\w.-]*)*$/.test(name) || name === EXPRESSION || name === "__proto__") {
      showNotice("A file's name is made of letters, digits, dots and dashes, with slashes between folders.");
      return;
    }
    if (!this.fileNames().includes(name)) this.edit(name, "");
    this.showFile(name);
    this.fileEditor.area.focus();
  }

  removeFile() {
    if (this.place.files[this.file] && !confirm(`Remove ${this.file}?`)) return;
    delete this.place.files[this.file];
    this.isUnsaved = true;
    this.showWork();
    this.focus();
  }

  reset() {
    if (!confirm("Throw away what you have typed here?")) return;
    this.place.files = { ...this.place.start };
    this.isUnsaved = true;
    byId("verdict").replaceChildren();
    this.showWork();
  }

  showHints(count) {
    const { hints } = this.place;
    this.hintsShown = Math.min(count, hints.length);
    byId("hints").replaceChildren(...hints.slice(0, count).map(hint => hint.cloneNode(true)));
    byId("hint").hidden = !hints.length;
    byId("hint").textContent = count && count < hints.length ? "Another hint" : "Hint";
    byId("hint").setAttribute("aria-disabled", count >= hints.length);
  }

  request(check = false) {
    const { id, files } = this.place;
    return { id, files: { ...files }, focus: this.file ?? "", all: byId("all").checked, save: this.isUnsaved, check };
  }

  post(request, options) {
    return fetchJson("run", { method: "POST", body: JSON.stringify(request), ...options });
  }

  // Requests go one at a time, so that the last to be saved is the last that was typed. One that a
  // later request has overtaken is not sent.
  run({ check = false } = {}) {
    const { place } = this;
    const request = this.request(check);
    request.save ||= place.waiting?.save ?? false;
    place.waiting = this.latest = request;
    this.isUnsaved = false;
    clearTimeout(this.timer);
    byId("output").setAttribute("aria-busy", true);

    this.requests = this.requests.then(async () => {
      if (place.waiting !== request && !check) return;
      if (place.waiting === request) place.waiting = undefined;
      const reply = await this.post(request).catch(error => ({ warning: error.message }));
      showNotice(reply.warning);
      if (check) this.onChecked(place, reply);
      if (this.latest !== request || this.isUnsaved) return;
      this.showAnswer(reply.answer ?? { problems: reply.failure ? [{ is_error: true, text: reply.failure }] : [] });
      byId("output").setAttribute("aria-busy", false);
    }).catch(error => showNotice(error.message));
  }

  showAnswer(answer) {
    const stepsBefore = JSON.stringify(this.answer.explanation);
    this.answer = answer;
    const problems = answer.problems ?? [];
    for (const name of [EXPRESSION, this.file].filter(Boolean)) {
      const tokens = answer.syntax?.[name]?.tokens ?? [];
      const editor = this.editorOf(name);
      editor.mark("tokens", tokens.map(token => ({ range: token.range, name: tokenColor(token) })));
      editor.mark("problems", problems.filter(({ range }) => range?.filename === name)
        .map(({ range, is_error }) => ({ range, name: is_error ? "wrong" : "doubtful" })));
    }
    byId("problems").replaceChildren(...problems.map(problem => this.problemView(problem)));
    byId("view-plan").replaceChildren(...(answer.plan ?? "").split("\n").map(line =>
      element("span", { class: /^\s*\+/.test(line) ? "added" : /^\s*#/.test(line) ? "heading" : "" }, line, "\n")));
    // Looking at another file does not take the student back to the first step.
    if (JSON.stringify(answer.explanation) !== stepsBefore) this.loadSteps();
    this.showView(this.view);
    this.graph.show(answer.graph ?? []);
  }

  problemView({ is_error, text, range }) {
    const [heading, ...rest] = text.trim().split("\n");
    const goThere = () => {
      if (this.fileNames().includes(range.filename)) this.showFile(range.filename);
      this.editorOf(range.filename)?.moveTo(range.start);
    };
    return element("div", { class: is_error ? "problem" : "problem warning" },
      range ? element("button", { title: "Go there", onclick: goThere }, heading) : element("strong", {}, heading),
      element("pre", {}, rest.join("\n").replace(/^\n/, "")));
  }

  loadSteps() {
    const predicts = byId("predict").checked;
    this.light();
    this.stepper.load(this.answer.explanation ?? { steps: [] }, { predicts, atEnd: !predicts });
  }

  light(range, name) {
    for (const editor of [this.fileEditor, this.expressionEditor]) {
      editor.mark("lit", range && editor === this.editorOf(name) ? [{ range, name: "lit" }] : []);
    }
  }

  // The tokens and the tree are those of the editor that was last used.
  inspect(name) {
    this.inspected = name;
    this.showView(this.view);
  }

  // Why the view has nothing to show; or nothing.
  whyEmpty(view) {
    const { explanation, syntax, plan, graph, problems } = this.answer;
    const hasContent = { steps: explanation?.steps.length, plan, graph: graph?.length }[view] ??
      (["tokens", "tree"].includes(view) && syntax?.[this.inspected]);
    if (hasContent) return "";
    if (!problems) return "…";
    if (problems.some(problem => problem.is_error)) return "Mend the error, and this will follow.";
    if (view === "steps") return "Type an expression to step through it.";
    return ["plan", "graph"].includes(view) ? "There is no configuration yet." : "Nothing is typed yet.";
  }

  showView(view) {
    const reason = this.whyEmpty(view);
    this.view = view;
    showTabs(byId("views"), VIEWS, view, name => this.showView(name));
    for (const name of Object.keys(VIEWS)) byId(`view-${name}`).hidden = name !== view || Boolean(reason);
    byId("empty").textContent = reason;
    byId("empty").hidden = !reason;

    const render = { tokens: tokensView, tree: treeView }[view];
    if (!render || reason) return;
    const name = this.inspected;
    byId(`view-${view}`).replaceChildren(
      element("p", { class: "legend" }, name === EXPRESSION ? "Of the expression" : `Of ${name}`),
      render(this.answer.syntax[name][view], range => this.light(range, name)));
  }
}
